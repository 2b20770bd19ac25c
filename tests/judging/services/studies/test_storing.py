"""Each text is stored once, and what is read back is what was planned."""

from dataclasses import replace

import pytest

from judging.models.texts import TextNumbers, TextReader
from judging.protocols.plan import About, Item, Trial
from judging.services.answering import queries
from judging.services.results.tables import answers_table
from judging.services.studies.counts import counts_of
from judging.services.studies.freezing import open_study
from judging.services.studies.plans import plan_of
from judging.services.studies.storing import rewrite_trials
from tests.factories import Judge, make_campaign, make_draft, make_study, output_text

pytestmark = pytest.mark.django_db

AWKWARD = 'He said "█" \\ é\r\n😀 {"a":""}'


def stored_texts(study):
    return list(study.texts.values_list("text", flat=True))


def segments():
    """Four segments of one document, by two systems."""
    campaign = make_campaign(systems=["one", "two"])
    campaign.documents.update(parent="whole", fields={"domain": "news"})
    campaign.systems.get(key="two").outputs.filter(document__key="d2").update(text=AWKWARD)
    return campaign


@pytest.mark.parametrize(
    "context",
    [
        {},
        {"headline": ""},
        {"a": [], "b": {}, "c": None, "d": 0, "e": False, "f": 1.5, "g": [[0, 3], [4, 9]]},
        {"b": {"x": "1", "y": "2"}, "a": {"y": "1", "x": "2"}, "c": [{"x": "2", "y": "1"}, "1"]},
        {"": [AWKWARD, {"text": "", "level": 2, "choices": ["", "{}"]}]},
    ],
)
def test_any_context_comes_back_as_it_was(context):
    trial, numbers = Trial("d", (Item("a", "{}"), Item("b", "")), context=context), TextNumbers()
    own = numbers.of(trial)
    reader = TextReader(0, {number: text for text, number in numbers.items()})
    assert reader.items(trial.systems, own) == trial.items
    assert repr(reader.context(trial.systems, own)) == repr(context)


def test_sources_and_neighbours_are_stored_once_and_read_back_by_every_route():
    draft = make_draft("spans", segments(), participants=2)
    planned = plan_of(draft)
    study = open_study(draft)
    texts = stored_texts(study)
    assert len(texts) == len(set(texts))
    assert [sum(part in text for text in texts) for part in ("Story 1 begins", AWKWARD)] == [1, 1]
    assert plan_of(study) == planned
    assert planned.documents["d1"] == About(50, {"domain": "news"})
    assert [each.planned() for each in study.trials.order_by("number")] == planned.trials
    for judge, seat in zip(study.participants.all(), planned.seats, strict=True):
        shown = [queries.assignment_at(judge, n).trial.planned() for n in range(1, judge.total + 1)]
        assert shown == [planned.trials[visit.trial] for visit in seat.visits]


def test_a_text_stays_until_no_trial_shows_it():
    text = output_text(1, 1)
    campaign = make_campaign(documents=1, systems=["one", "two"])
    campaign.systems.get(key="two").outputs.update(text=text)
    study = make_study("rating", campaign, participants=1)
    first, second = study.trials.order_by("number")

    def hide(row):
        hidden = replace(row.planned(), items=(Item(row.systems[0], "█"),))
        rewrite_trials(study, {row.pk: hidden})
        return [trial.items[0].text for trial in plan_of(study).trials]

    assert hide(first) == ["█", text]
    assert hide(second) == ["█", "█"]
    assert text not in stored_texts(study)
    assert plan_of(study).trials[0].context["source"]["text"].startswith("Story 1 begins")


def test_the_answers_table_reads_only_the_trials_that_were_answered(monkeypatch):
    study = make_study("rating", make_campaign(documents=6), participants=1)
    Judge(study.participants.get()).answer()
    read, items = [], TextReader.items
    monkeypatch.setattr(TextReader, "items", lambda *given: read.append(1) or items(*given))
    assert set(answers_table(study)["position"]) == {1}
    assert len(read) == 1


@pytest.mark.parametrize(("judges", "most"), [(1, 2), (2, 1)])
def test_a_draft_and_the_opened_study_have_the_same_counts(judges, most):
    draft = make_draft("spans", segments(), participants=judges)
    assert counts_of(draft) == (2, most, 1)
    assert counts_of(open_study(draft)) == (2, most, 1)
