import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.admin.studies.form import study_form
from judging.corpus import Corpus, Document, OutputKey
from judging.models import Output
from judging.protocols import get_protocol
from judging.protocols.builtin.spans.categories import STANDARD_CATEGORIES
from judging.protocols.plan import Item, Trial
from judging.protocols.settings import clean_settings
from judging.services.studies.drafts import check_study_table, study_table
from metrics.errors import InputError
from metrics.text import Passage
from tests.factories import Judge, make_campaign, make_draft, make_study

SPANS = get_protocol("spans")
TEXT = "𠮷 ab\nab"


def settings(**given):
    return clean_settings(SPANS.settings_form, given)


def form(data, text=TEXT, categories=()):
    return SPANS.form(data, {"categories": categories}, Trial("d", (Item("s", text),)), [0])


def mark(start, end, severity="minor", **more):
    return {"start": start, "end": end, "severity": severity, "category": ""} | more


def plan(segments, text="Segment", **given):
    def written(words):
        return Passage(words, ((0, len(words)),))

    keys = [str(n) for n in range(segments)]
    documents = {key: Document(written(f"{text} {key}"), "parent") for key in keys}
    outputs = {OutputKey(s, key): written(f"{s} {key}") for s in "xy" for key in keys}
    corpus = Corpus("en", "en", documents, ["x", "y"], outputs)
    return SPANS.plan(corpus, settings(participants=2, **given), 1)


def test_a_segment_has_a_window_of_its_own_systems_neighbours():
    trials = plan(9, context=2, documents=["1", "7"]).trials
    around = [
        [[n["output"] for n in t.context[side]] for side in ("before", "after")] for t in trials
    ]
    assert around[1:3] == [[["y 0"], ["y 2", "y 3"]], [["x 5", "x 6"], ["x 8"]]]
    assert trials[2].context["segment"] == {"number": 8, "count": 9}


def test_the_window_is_bounded_in_segments_and_in_characters():
    def widest(planned):
        return max(len(t.context["before"] + t.context["after"]) for t in planned.trials)

    assert widest(plan(200)) == 10
    assert widest(plan(12, text="x" * 2500)) == 4


def test_a_judge_reads_one_systems_document_in_order():
    planned = plan(4)
    for seat in planned.seats:
        trials = [planned.trials[visit.trial] for visit in seat.visits]
        assert [trial.document for trial in trials] == ["0", "1", "2", "3"]
        assert len({trial.systems for trial in trials}) == 1


@pytest.mark.parametrize(
    "tree",
    [{"A": ["b", {"c": ["d"]}], "E": []}, ["A/b", "A / c / d", "E"], "A/b\r\n\r\nA／c/d\r\nE"],
)
def test_a_tree_is_tables_paths_or_lines(tree):
    assert settings(scheme="MQM", categories=tree)["categories"] == ["A/b", "A/c/d", "E"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"categories": ["A"]}, "Only MQM"),
        ({"scheme": "da"}, "esa or mqm"),
        ({"scheme": "mqm", "categories": ["A", "A"]}, "twice"),
        ({"scheme": "mqm", "categories": ["A//b"]}, "cannot be a category"),
        ({"scheme": "mqm", "categories": {"A": 3}}, "list of categories"),
        ({"scheme": "mqm", "categories": [str(n) for n in range(101)]}, "at most 100"),
    ],
)
def test_wrong_settings_are_named(given, message):
    with pytest.raises(InputError, match=message):
        settings(**given)


@pytest.mark.django_db
def test_the_organizer_edits_the_standard_tree_in_the_form():
    draft = make_draft("spans")
    shown = str(study_form(draft)["categories"])
    assert "\n".join(STANDARD_CATEGORIES) in shown
    data = {"key": "k", "language": "en", "seed": 1, "participants": 3, "judges_per_item": 1}
    data |= {"context": 5, "scheme": "esa", "categories": "\r\n".join(STANDARD_CATEGORIES)}
    assert study_form(draft, data).is_valid()
    edited = study_form(draft, data | {"scheme": "mqm", "categories": "Tone/Rude\r\nOther"})
    assert edited.is_valid()
    table = study_table(edited.draft())
    assert check_study_table(table)["settings"]["categories"] == ["Tone/Rude", "Other"]
    assert plan(1, scheme="mqm").settings["categories"] == STANDARD_CATEGORIES


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([mark(5, 8)], "does not fit"),
        ([mark(3, 5, text="ab")], "does not fit"),
        ([mark(-1, 2)], "does not fit"),
        ([mark(2, 2)], "does not fit"),
        ([mark(0.5, True)], "does not fit"),
        ([mark(None, 2)], "does not fit"),
        ({"start": 0}, "does not fit"),
        ([mark(0, 1, "critical")], "minor or major"),
        ([mark(0, 1, category="Other")], "category"),
        ([mark(0, 1), mark(0, 1, "major")], "twice"),
        ([mark(None, None)] * 101, "too much"),
    ],
)
def test_the_server_checks_every_mark(marks, message):
    assert message in form({"score": "5", "marks": json.dumps(marks)}).non_field_errors()[0]


def test_overlapping_marks_are_stored_in_text_order():
    marks = [mark(None, None), mark(3, 7, text="b\nab"), mark(0, 4)]
    answer = form({"score": "0", "marks": json.dumps(marks)})
    assert answer.is_valid()
    assert answer.payload() == {"score": 0, "spans": [mark(0, 4), mark(3, 7), mark(None, None)]}


@pytest.mark.parametrize(("quote", "message"), [("ab", "occurs 2 times"), ("x", "not in the text")])
def test_a_quote_must_name_one_place(quote, message):
    answer = form({"score": "5", "quote-0": quote, "severity-0": "minor"})
    assert message in answer.non_field_errors()[0]
    assert answer.quoted_rows()[0].quote == quote


@given(st.text("a𠮷. \n", min_size=1, max_size=12), st.data())
def test_without_a_script_a_stored_mark_is_saved_again_unchanged(text, data):
    ends = [place for place, character in enumerate(text + "a") if character.strip()]
    start, last = sorted(data.draw(st.sampled_from(ends)) for _ in "ab")
    payload = {"score": 1, "spans": [mark(start, last + 1, "major")]}
    shown = form(None, text + "a")
    shown.restore(payload)
    posted = {f"{name}-0": value for name, value in shown.quoted_rows()[0]._asdict().items()}
    again = form({"score": "1", **posted}, text + "a")
    assert again.is_valid()
    assert again.payload() == payload


@pytest.mark.django_db
def test_an_empty_output_can_have_an_omission():
    campaign = make_campaign()
    Output.objects.update(text="")
    judge = Judge(make_study("spans", campaign, scheme="mqm").participants.first())
    marks = json.dumps([mark(None, None, category="Accuracy/Omission")])
    assert judge.answer(score="0", marks=marks).outcome == "saved"
    assert judge.answer().outcome == "saved"
