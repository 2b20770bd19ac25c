import json

import pandas as pd
import pytest
from django.urls import reverse

from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.finding import find_study
from judging.services.studies.freezing import open_study
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import Judge, make_draft, make_organizer, make_study

pytestmark = pytest.mark.django_db

ONE = {"participants": 1, "systems": ["sys-kestrel"], "documents": ["d1"]}
# The source is "Story 1 begins here. It goes on.\nThen story 1 ends."
BEGINS = {"start": 8, "end": 14, "text": "begins"}


def only_judge(**settings):
    return Judge(make_study("sentences", **ONE, **settings).participants.get()).show()


def label(judge, *labels, **more):
    return judge.answer(**{f"label-{n}": each for n, each in enumerate(labels, 1)}, **more)


def imported(hantei, folder, language, source, output, settings=""):
    folder.mkdir()
    (folder / "campaign.toml").write_text(
        f'language = "{language}"\n[studies.s]\nprotocol = "sentences"\n'
        f"participants = 1\n{settings}"
    )
    (folder / "documents.jsonl").write_text(json.dumps({"document": "d", "text": source}))
    row = {"system": "a", "document": "d", "text": output}
    (folder / "outputs.jsonl").write_text(json.dumps(row))
    hantei("import_campaign", folder)
    return open_study(find_study(f"{folder.name}/s"))


def test_labels_and_evidence_are_exported_and_shown_again():
    judge = label(only_judge(), "supported", "no-claim", evidence=json.dumps([[BEGINS], []]))
    rows = answers_table(judge.participant.study)
    assert rows[["sentence", "label", "start", "end", "text"]].to_numpy().tolist() == [
        [1, "supported", 0, 21, "Version 1 of story 1."],
        [2, "no-claim", 22, 34, "It is brief."],
    ]
    assert (rows.value[0], pd.isna(rows.value[1])) == (1, True)
    assert list(map(json.loads, rows.evidence)) == [[BEGINS], []]
    assert json.loads(judge.show(1).fields["evidence"]) == [[BEGINS], []]
    assert "1: begins</textarea>" in judge.html


@pytest.mark.parametrize(
    "evidence",
    [[[BEGINS]], [[BEGINS | {"end": 15}], []], [[{"start": 0, "end": 999}], []], [1, 2], {}, "x"],
)
def test_evidence_that_does_not_fit_is_refused(evidence):
    judge = label(only_judge(), "supported", "supported", evidence=json.dumps(evidence))
    assert judge.outcome == "invalid"


def test_required_evidence_can_be_quoted_without_a_script():
    judge = only_judge(evidence="required")
    assert "Sentence 2: A sentence with" in label(judge, "unsupported", "supported").html
    for quotes, cause in [
        ("2: no such words", "Sentence 2: “no such"),
        ("3: begins", "Begin each"),
    ]:
        assert cause in label(judge, "unsupported", "supported", quotes=quotes).html
        assert f"{quotes}</textarea>" in judge.html
    assert label(judge, "unsupported", "supported", quotes="\r\n2： begins").outcome == "saved"
    assert json.loads(answers_table(judge.participant.study).evidence[1]) == [BEGINS]


@pytest.mark.parametrize(
    ("language", "output", "settings", "sentences"),
    [
        (
            "ja",
            "　𠮷田さんが来た。😀彼は「行く。」と言った。",
            "",
            ["𠮷田さんが来た。😀", "彼は「行く。」と言った。"],
        ),
        ("zh", "今天下雨。\r\n他没来！你呢？", "", ["今天下雨。", "他没来！", "你呢？"]),
        (
            "ja",
            "## 1. 要点\r\n\r\n1. **雨だ。**傘が要る。\r\n---\r\n"
            "```py\r\nx = 1. \r\n\r\ny = 2\r\n```",
            'format = "markdown"',
            ["## 1. 要点", "1. **雨だ。**", "傘が要る。", "```py\r\nx = 1. \r\n\r\ny = 2\r\n```"],
        ),
    ],
)
def test_offsets_fit_the_texts_as_they_were_given(
    language, output, settings, sentences, hantei, tmp_path
):
    source = "𠮷野の\r\n雨。\r\n晴れ。"
    study = imported(hantei, tmp_path / "given", language, source, output, settings)
    marked = [[{"start": 4, "end": 9, "text": "雨。\n晴れ"}]] * len(sentences)
    judge = Judge(study.participants.get()).show()
    label(judge, *["supported"] * len(sentences), evidence=json.dumps(marked))
    rows = answers_table(study)
    assert list(rows.text) == sentences
    assert [output[row.start : row.end] for row in rows.itertuples()] == sentences
    [excerpt] = json.loads(rows.evidence[0])
    assert source[excerpt["start"] : excerpt["end"]] == excerpt["text"] == "雨。\r\n晴れ"


def test_an_empty_output_can_only_make_no_claim(hantei, tmp_path):
    study = imported(hantei, tmp_path / "given", "en", "So.", "", "no_claim = false")
    judge = Judge(study.participants.get()).show()
    assert label(judge, "supported").outcome == "invalid"
    assert label(judge, "no-claim").outcome == "saved"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"labels": ["Yes"]}, "from 2 to 8"),
        ({"labels": ["Yes", "yes"]}, "the same"),
        ({"labels": ["Yes", "No"], "counting": 2}, "must not count"),
        ({"controls": {"degraded": 1}}, "Degraded copies need"),
    ],
)
def test_impossible_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        plan_of(make_draft("sentences", **settings))


@pytest.mark.slow
def test_labels_of_ones_own_reach_practice_the_report_and_the_organizer(client, tmp_path):
    item = {"source": "Rain.", "texts": ["Rain. Snow."], "explanation": "Why."}
    item["expect"] = {"part": 2, "value": "Made up"}
    labels = ["Stated", "Implied", "Wrong", "Made up"]
    draft = make_draft("sentences", labels=labels, counting=2, controls={"practice": [item]})
    study = simulate_study(draft)
    rows = answers_table(study)
    assert set(zip(rows.label, rows.value, strict=True)) == set(
        zip(labels, (1, 1, 0, 0), strict=True)
    )
    export_study(study, tmp_path, tables_only=True)
    assert "of which “Stated” and “Implied” counted" in (tmp_path / "methods.txt").read_text()
    client.force_login(make_organizer("mine", draft.campaign))
    assert "Made up" in client.get(reverse("admin:judging_study_answers", args=[study.pk])).text

    judge = Judge(open_study(draft).participants.first()).show()
    html = label(judge, "Stated", "Wrong").html
    assert all(words in html for words in ("Not the expected", "Snow.", "Wrong", "Made up"))
