"""The pages on which judges extract, write and mark, and what becomes of their summaries."""

import io
import math
import unicodedata
from collections import Counter

import pandas as pd
import pytest
from playwright.sync_api import expect

from judging.models import Campaign, Document, Output
from judging.services.results.tables import answers_table
from metrics.text import get_language
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import (
    begin,
    link,
    rank,
    save,
    texts,
    wait_for_finish,
    wait_for_trial,
)
from tests.factories import make_campaign, make_organizer, make_study

pytestmark = pytest.mark.django_db(transaction=True)

DRAG = """async ([start, end]) => {
    const { rangeOf } = await import("/static/judging/judge/offsets.js");
    const text = document.querySelector(".marking");
    const boxes = [...rangeOf(text, { start, end }).getClientRects()];
    const [first, last] = [boxes[0], boxes.at(-1)];
    return [[first.left + 1, first.top + 8], [last.right - 1, last.top + 8]];
}"""


def drag(page, start, end):
    origin, goal = page.evaluate(DRAG, [start, end])
    page.mouse.move(*origin)
    page.mouse.down()
    page.mouse.move(*goal, steps=2)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_count(page, count):
    expect(page.locator(".tally output")).to_have_text(str(count))


def reload(page, number=1):
    page.reload()
    wait_for_trial(page, number)


def mean_cosine(pairs, background):
    words = get_language("ja").content_words
    frequency = Counter(word for text in background for word in set(words(text)))

    def vector(text):
        weights = {
            word: count * math.log(len(background) / (frequency[word] or 1))
            for word, count in Counter(words(text)).items()
        }
        return pd.Series(weights) / math.hypot(*weights.values())

    return sum((vector(a) * vector(b)).sum() for a, b in pairs) / len(pairs)


def test_extraction_by_keyboard_and_by_touch(new_page, assert_accessible):
    study = make_study("extraction", rate=0.5, sample=2, participants=1)
    page = begin(new_page(has_touch=True), study.participants.get())
    expect_count(page, 0)
    press(page, "Space", "Enter")
    expect(page.locator(".actions .error")).to_have_text("Pick exactly 2 sentences.")
    press(page, "ArrowDown", "Space", "End", "Space")
    expect(page.get_by_text("Over the limit")).to_be_visible()
    assert_accessible(page)
    press(page, "Enter", "Home", "Space")
    reload(page)
    expect_count(page, 2)
    expect(page.locator(".result .line").first).to_have_text("It goes on.")
    press(page, "Enter")

    wait_for_trial(page, 2)
    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_text("begins here").tap()
    page.get_by_text("ends.").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    save(page)
    wait_for_finish(page)
    assert answers_table(study).value.tolist() == [0, 1, 1, 1, 0, 1]


def test_the_live_count_is_the_servers_with_an_ime_and_after_a_reload(page, assert_accessible):
    study = make_study("writing", rate=0.3, sample=2, participants=1)
    begin(page, study.participants.get())
    area, ime = page.locator("#text"), page.context.new_cdp_session(page)
    typed = "\u3000𠮷👨\u200d👩\u200d👧\nか\u3099e\u0301"
    area.focus()
    page.keyboard.insert_text(typed)
    expect_count(page, 9)

    reading = "とうきょうとちじ"
    ime.send("Input.imeSetComposition", {"text": reading, "selectionStart": 8, "selectionEnd": 8})
    expect_count(page, 17)
    expect(page.get_by_text("Over the limit")).to_be_hidden()
    ime.send("Input.insertText", {"text": "東京都知事"})
    expect_count(page, 14)
    page.keyboard.insert_text("です")
    expect(page.get_by_text("Over the limit")).to_be_visible()
    press(page, "Control+Enter")
    expect(page.locator(".actions .error")).to_contain_text("up to 15 characters")
    assert_accessible(page)

    press(page, "Backspace")
    reload(page)
    expect(area).to_have_value(f"{typed}東京都知事で")
    expect_count(page, 15)
    press(page, "Control+Enter")
    wait_for_trial(page, 2)
    expect(area).to_have_value("")
    page.get_by_role("button", name="Back").click()
    expect(area).to_have_value(f"{typed}東京都知事で")
    [row] = answers_table(study).itertuples()
    assert (row.text, row.value) == (f"{typed}東京都知事で", 15)


def test_parts_by_mouse_by_keyboard_and_without_scripts(new_page, assert_accessible):
    campaign = make_campaign(documents=1)
    text = "𠮷 the mayor 😀, who is new, spoke.\nNobody came to the cafe\u0301."
    Document.objects.update(text=text, sentence_spans=[[0, 33], [34, len(text)]])
    settings = {"kind": "parts", "rate": 0.6, "participants": 2, "judges_per_item": 2}
    study = make_study("writing", campaign, **settings)
    scripted, plain = study.participants.all()
    page = begin(new_page(), scripted)
    press(page, "Shift+ArrowRight", "Enter")
    for part in ["mayor", "or 😀", "who", "spoke.", "Nobody came", "cafe\u0301."]:
        drag(page, text.index(part), text.index(part) + len(part))
    expect(page.get_by_text("Over the limit")).to_be_visible()
    assert_accessible(page)
    page.locator("mark", has_text="who").click()
    reload(page)
    summary = "𠮷 mayor 😀 spoke.\nNobody came cafe\u0301."
    assert page.locator(".result .prose").text_content() == summary
    expect_count(page, 33)
    save(page)
    wait_for_finish(page)

    page = new_page(java_script_enabled=False)
    page.goto(link(plain))
    page.locator("[value=begin]").click()
    page.locator("#copied").fill("the mayor\nspoke.")
    save(page)
    wait_for_finish(page)
    answers = answers_table(study)[["text", "value"]].to_numpy().tolist()
    assert answers == [[summary, 33], ["the mayor spoke.", 16]]


def test_tscs_ranking_and_cosine_with_both_kinds_of_human_summary(
    page, hantei, real_data, assert_accessible
):
    hantei("import_campaign", real_data / "news-ja")
    campaign = Campaign.objects.get()
    documents = {each.text: each for each in campaign.documents.all()[:2]}
    scope = {"documents": [each.key for each in documents.values()], "participants": 1}
    make_organizer("mine", campaign)
    sign_in(page, "mine")

    made = {}
    for kind in ("free", "parts"):
        study = make_study("writing", campaign, f"human-{kind}", kind=kind, rate=0.2, **scope)
        begin(page, study.participants.get())
        for number in (1, 2):
            wait_for_trial(page, number)
            document = documents[page.locator(".source .prose").text_content()]
            size = len(unicodedata.normalize("NFC", document.text).replace("\n", ""))
            expect(page.locator(".demand")).to_contain_text(str(math.floor(size / 5 + 0.5)))
            if kind == "free":
                text = f"要するに、{document.text[3:30]}という話だ。".replace("\n", "")
                page.locator("#text").fill(text)
            else:
                start, end = document.sentence_spans[0]
                drag(page, start, start + 9)
                drag(page, end - 12, end)
                text = document.text[start : start + 9] + document.text[end - 12 : end]
            made[study.key, document.key] = text
            save(page)
        wait_for_finish(page)
        page.goto(f"/admin/judging/study/{study.pk}/answers/")
        expect(page.locator(".made > .prose", has_text=text)).to_be_visible()
        page.get_by_role("link", name="Make outputs").click()
        page.get_by_role("button", name="Make outputs").click()
        expect(page.get_by_text("Outputs added: 2.")).to_be_visible()
    assert_accessible(page)

    anchors = ["human-free", "human-parts", "tf"]
    ranking = make_study("ranking", campaign, "tsc", anchors=anchors, systems=["gpt"], **scope)
    begin(page, ranking.participants.get())
    order = [*anchors[:2], "gpt", "tf"]
    for number in (1, 2):
        wait_for_trial(page, number)
        document = documents[page.locator(".source .prose").text_content()]
        outputs = Output.objects.filter(document=document, system__key__in=order)
        systems = dict(outputs.values_list("text", "system__key"))
        assert [systems[made[name, document.key]] for name in anchors[:2]] == anchors[:2]
        ranks = [order.index(systems[text]) + 1 for text in texts(page)]
        rank(page, ranks, ranks)
        save(page)
    wait_for_finish(page)
    means = answers_table(ranking).groupby("system").value.mean()
    assert means[order].tolist() == [1, 2, 3, 4]

    printed = hantei("score", "--campaign", campaign, "--metric", "cosine").out
    scores = pd.read_csv(io.StringIO(printed)).set_index(["system", "metric"]).value
    for name in anchors[:2]:
        pairs = [
            (made[name, each.key], each.outputs.get(system__key="gpt").text)
            for each in documents.values()
        ]
        expected = mean_cosine(pairs, campaign.documents.values_list("text", flat=True))
        assert scores["gpt", f"cosine:reference={name}"] == pytest.approx(expected)
        assert expected > 0
