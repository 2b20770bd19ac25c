"""Whole stretches of real studies, checked against the export and the imported files."""

import itertools
import random

import pandas as pd
import pytest
from playwright.sync_api import expect

from judging.services.studies.finding import find_study
from judging.services.studies.freezing import open_study
from tests.browser.judging_page import begin, rank, save, texts, wait_for_finish, wait_for_trial


@pytest.fixture
def opened(hantei, real_data, live_server):
    def open_real(name):
        hantei("import_campaign", real_data / name.split("/")[0])
        return open_study(find_study(name))

    return open_real


def exported(hantei, study, folder):
    hantei("export_study", study, "--tables-only", "--out", folder)
    return pd.read_csv(folder / "answers.csv")


def test_a_block_of_fifty_japanese_texts(page, opened, hantei, real_data, tmp_path):
    study = opened("livedoor-ja/task-b")
    begin(page, study.participants.first())
    topic, chance, given = page.locator("#answer .topic h2").inner_text(), random.Random(1), []
    for number in range(1, 51):
        wait_for_trial(page, number)
        expect(page.locator("#answer .topic h2")).to_be_in_viewport()
        value = chance.randrange(2)
        given.append((*texts(page), value))
        if number % 5:
            page.keyboard.press("jf"[value])
        else:
            page.get_by_role("button", name=["適合しない", "適合する"][value]).click()
    expect(page.get_by_role("heading", name="ブロックが終わりました")).to_be_visible()

    answers = exported(hantei, study, tmp_path)
    assert answers.value.tolist() == [value for _, value in given]
    assert set(answers.time_source) == {"browser"}
    assert (answers.seconds < answers.server_seconds).all()
    folder = real_data / "livedoor-ja"
    topics = pd.read_csv(folder / "topics.csv").set_index("title").topic
    qrels = pd.read_csv(folder / "qrels.csv").set_index("topic").loc[topics[topic]]
    assert dict(answers[["document", "grade"]].to_numpy()) == dict(qrels.to_numpy())
    sources = pd.read_csv(folder / "documents.csv").set_index("document").text
    for (shown, _), document in zip(given, answers.document, strict=True):
        assert shown.strip()[-4:].split("\n")[-1] in sources[document]
    assert pd.read_csv(tmp_path / "results.csv").dropna(subset="f").blocks.tolist() == [1, 1]


@pytest.mark.parametrize(("campaign", "language"), [("news-ja", "ja"), ("news-zh", "zh")])
def test_a_judges_whole_ranking_work(page, opened, hantei, real_data, tmp_path, campaign, language):
    study = opened(f"{campaign}/ranking")
    judge = study.participants.first()
    begin(page, judge)
    expect(page.locator(f".prose[lang={language}]")).to_have_count(5)
    chance, given = random.Random(2), {}
    orders = ["".join(order) for order in itertools.permutations("1234")]
    for number in range(1, judge.total + 1):
        wait_for_trial(page, number)
        rankings = dict(zip(["readability", "content"], chance.sample(orders, 2), strict=True))
        shown = texts(page)
        for criterion, ranks in rankings.items():
            for letter, text, value in zip("ABCD", shown, ranks, strict=True):
                given[number, criterion, letter] = (text, int(value))
        if number % 6:
            page.keyboard.type("".join(rankings.values()) + "\n")
        else:
            rank(page, *rankings.values())
            save(page)
    wait_for_finish(page)

    answers = exported(hantei, study, tmp_path)
    assert len(answers) == len(given)
    outputs = pd.read_csv(real_data / campaign / "outputs.csv").set_index(["system", "document"])
    for row in answers.itertuples():
        text, value = given[row.position, row.criterion, row.slot]
        assert row.value == value
        if row.system != "tf":
            assert text == outputs.text[row.system, row.document]
