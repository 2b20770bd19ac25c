"""Error spans with parts turned off or reworded, side by side, and by whole documents."""

import json
from collections import Counter

import pandas as pd
import pytest

from judging.admin.studies.form import study_form
from judging.models import Document
from judging.protocols.builtin.spans import screens
from judging.services.controls.records import study_records
from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table, plan_table
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.outlines import outline_of
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.declared_files import assert_as_declared
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_study, output_text

pytestmark = pytest.mark.django_db

WHOLE = {"whole_document": True}


def in_documents(*sizes, systems=SYSTEMS):
    """A campaign whose documents d1… are the segments of parents of these sizes."""
    campaign = make_campaign(documents=sum(sizes), systems=systems)
    parents = [f"p{number}" for number, size in enumerate(sizes, 1) for _segment in range(size)]
    for position, parent in enumerate(parents, 1):
        Document.objects.filter(position=position).update(parent=parent)
    return campaign


def first_judge(campaign=None, **settings):
    return Judge(
        make_study("spans", campaign, participants=1, **settings).participants.get()
    ).show()


def test_settings_that_are_left_alone_are_not_stored():
    draft = make_draft("spans", size=1, whole_document=False, preset="")
    assert draft.settings.keys() == {
        *("systems", "conditions", "topics", "documents", "sample", "participants"),
        *("judges_per_item", "scheme", "categories", "context"),
    }
    data = {"key": "k", "language": "en", "seed": 1, "participants": 3, "judges_per_item": 1}
    data |= {"context": 5, "scheme": "esa", "size": "1", "score": "unknown"}
    form = study_form(draft, data)
    assert form.is_valid()
    assert form.draft().settings == draft.settings
    data |= {"preset": "faithfulness", "score": "true", "score_labels": "False\r\nTrue"}
    form = study_form(draft, data)
    assert form.is_valid()
    frozen = plan_of(form.draft()).settings
    assert (frozen["score"], frozen["severities"], frozen["evidence"]) == (True, False, True)
    assert frozen["score_labels"] == ["False", "True"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"preset": "truth"}, "Write faithfulness"),
        ({"score": "no"}, "true or false"),
        ({"score": False, "score_labels": ["a", "b"]}, "Set score to true"),
        ({"preset": "faithfulness", "severity_labels": ["a", "b"]}, "Set severities to true"),
        ({"severity_labels": ["a", "a"]}, "two different labels"),
        ({"severity_labels": ["a", "b", "c"]}, "two different labels"),
        ({"size": 5}, "less than or equal to 4"),
    ],
)
def test_wrong_settings_are_named(given, message):
    with pytest.raises(InputError, match=message):
        make_draft("spans", **given)


def test_the_page_and_instructions_use_the_organizers_words():
    words = {"severity_labels": ["<Slip>", "Blunder"], "omission_label": "Gap"}
    judge = first_judge(score_question="How true?", score_labels=["False", "True"], **words)
    for shown in ("&lt;Slip&gt;", "Blunder", "Add: Gap", "How true?", ">False<"):
        assert shown in judge.html
    instructions = judge.participant.study.frozen["instructions"]
    assert all(each in instructions for each in ("Blunder", "Add: Gap", "0 (False)", "How true?"))
    assert "minor" not in (judge.html + instructions).replace('"minor"', "").lower()


def test_faithfulness_counts_errors_and_keeps_notes_and_evidence():
    judge = first_judge(preset="faithfulness")
    evidence = [{"start": 0, "end": 5, "text": "Story"}]
    mark = {"start": 0, "end": 7, "category": "Not in the source", "evidence": evidence}
    assert judge.answer(marks=json.dumps([mark | {"note": " Who\nsays? "}])).outcome == "saved"
    [row] = answers_table(judge.participant.study).itertuples()
    assert (row.criterion, row.value, row.prefilled) == ("errors", 1, "")
    assert json.loads(row.spans) == [
        mark | {"severity": "error", "text": "Version", "note": "Who says?"}
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "mark"),
    [
        ({"omissions": False}, {"start": None, "end": None}),
        ({}, {"note": "Unasked"}),
        ({}, {"evidence": [{"start": 0, "end": 5}]}),
        ({"evidence": True}, {"evidence": [{"start": 0, "end": 5, "text": "Other"}]}),
        ({"notes": True}, {"note": "x" * 1001}),
        ({}, {"output": 1}),
    ],
)
def test_what_a_study_does_not_take_is_refused(settings, mark):
    judge, fitting = first_judge(**settings), {"start": 0, "end": 7, "severity": "minor"}
    assert judge.answer(score="5", marks=json.dumps([fitting | mark])).outcome == "invalid"
    assert judge.answer(score="5", marks=json.dumps([fitting])).outcome == "saved"


def test_without_a_script_an_error_names_its_text_and_quotes_its_evidence():
    judge = first_judge(in_documents(2, systems=SYSTEMS[:2]), size=2, evidence=True, **WHOLE)
    row = {"quote-0": "brief", "severity-0": "major", "evidence-0": "It goes on || Story 2"}
    scores = {f"score-{place}": str(place) for place in range(4)}
    assert "which text it is in, such as 1A" in judge.answer(**row, **scores).html
    assert judge.answer(**row, **scores, **{"output-0": "2b"}).outcome == "saved"
    table = answers_table(judge.participant.study)
    assert table[["document", "slot", "value", "weighted_errors"]].to_numpy().tolist() == [
        *(["d1", "A", 0, 0], ["d1", "B", 1, 0], ["d2", "A", 2, 0], ["d2", "B", 3, 5])
    ]
    evidence = json.loads(table.spans[3])[0]["evidence"]
    assert [each["text"] for each in evidence] == ["Story 2", "It goes on"]
    assert 'value="Story 2 || It goes on"' in judge.show(1).html


@pytest.mark.slow
@pytest.mark.parametrize("settings", [WHOLE, {"size": 2}, {"size": 2, **WHOLE}])
def test_every_output_is_judged_once_in_a_column_that_lasts_the_document(settings):
    study = make_study("spans", in_documents(3, 1, 2, 4), participants=2, **settings)
    plan = plan_table(study)
    assert len(plan) == len(plan.drop_duplicates(["system", "document"])) == 10 * 4
    columns = plan.drop_duplicates(["parent", "system", "participant", "slot"])
    assert len(columns) == 4 * 4
    places = Counter(zip(columns.system, columns.slot, strict=True))
    assert set(places.values()) == {4 // settings.get("size", 1)}
    on_a_screen = plan.groupby(["trial", "parent"]).document.nunique()
    assert set(on_a_screen) == ({1, 2, 3, 4} if "whole_document" in settings else {1})
    assert not outline_of(study).failures

    judge = Judge(study.participants.first()).show()
    assert not any(name in judge.html for name in SYSTEMS)
    shown = plan[(plan.participant == "P01") & (plan.position == 1)]
    texts = [
        output_text(SYSTEMS.index(row.system) + 1, row.document[1:]) for row in shown.itertuples()
    ]
    assert sorted(texts, key=judge.html.index) == texts


def test_side_by_side_a_column_shows_its_own_systems_neighbours():
    judge = first_judge(in_documents(3, systems=SYSTEMS[:2]), size=2).answer()
    assignment = judge.assignment
    numbers = [
        SYSTEMS.index(i.system) + 1 for i in assignment.trial.planned().arranged(assignment.order)
    ]
    texts = [output_text(system, document) for document in (1, 2, 3) for system in numbers]
    assert sorted(texts, key=judge.html.index) == texts


def test_a_long_document_goes_to_one_judge_in_parts(monkeypatch):
    monkeypatch.setattr(screens, "MOST_OUTPUTS", 4)
    campaign = in_documents(5, 2, systems=SYSTEMS[:2])
    plan = plan_table(make_study("spans", campaign, participants=2, size=2, **WHOLE))
    long = plan[plan.parent == "p1"]
    assert long.groupby("position").document.agg(set).tolist() == [
        *({"d1", "d2"}, {"d3", "d4"}, {"d5"})
    ]
    assert len(long.drop_duplicates(["participant", "system", "slot"])) == 2


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 2])
def test_checks_are_whole_documents_and_a_known_answer_is_about_its_segment(size):
    systems = list(SYSTEMS[:size])
    known = {"document": "d14", "systems": systems, "expect": {"max": 10}}
    practice = known | {"document": "d1", "explanation": "Poor."}
    controls = {"known": [known], "practice": [practice], "degraded": 1, "repeats": 1}
    campaign = in_documents(3, 3, 3, 3, 3, systems=SYSTEMS[:2])
    judge = first_judge(campaign, size=size, controls=controls, **WHOLE)
    judge.answer()
    while judge.show().fields.get("assignment"):
        assignment = judge.assignment
        trial, order = assignment.trial.planned(), assignment.order
        assert len(set(trial.documents)) > 1
        assert [index % size for index in order] == order[:size] * (len(order) // size)
        scores = {
            f"score-{place}": "5"
            if trial.documents[index] == "d14" or "degraded" in trial.systems[index]
            else "90"
            for place, index in enumerate(order)
        }
        assert judge.answer(**scores).outcome == "saved"
    [record] = study_records(judge.participant.study)
    marks = {check.trial.role: check.mark.passed for check in record.checks[1:]}
    assert marks == {"known": True, "degraded": True, "repeat": True}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"preset": "faithfulness"}, "Each error counts 1"),
        ({"size": 2, "score": False, **WHOLE}, "stood side by side"),
    ],
)
def test_the_exported_answers_alone_give_the_same_results(settings, said, hantei, tmp_path):
    draft = make_draft("spans", in_documents(2, 2, 2, 2), judges_per_item=2, **settings)
    export_study(simulate_study(draft), tmp_path / "study")
    assert_as_declared(tmp_path / "study")
    answers = tmp_path / "study" / "answers.csv"
    (alone := tmp_path / "answers.csv").write_bytes(answers.read_bytes())
    hantei("analyze", alone, "--protocol", "spans", "--tables-only", "--out", tmp_path / "alone")
    for name in ("results", "comparisons", "agreement", "spans"):
        first, second = (tmp_path / each / f"{name}.csv" for each in ("study", "alone"))
        assert first.read_text() == second.read_text()
    table, results = pd.read_csv(answers), pd.read_csv(first.with_name("results.csv"))
    by_system = table.groupby("system").value
    results = results.set_index("system").sort_index()
    assert results.weighted_errors.tolist() == pytest.approx(by_system.mean().tolist())
    clean = by_system.agg(lambda errors: (errors == 0).mean())
    assert results.error_free.tolist() == pytest.approx(clean.tolist())
    assert set(results.documents) == {4}
    assert said in (tmp_path / "study" / "report.html").read_text()
