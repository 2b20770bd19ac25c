from collections import Counter

import pytest

from judging.models import Output, Qrel
from judging.services.results.tables import answers_table
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


def test_each_block_goes_to_one_group_in_an_order_of_each_subjects_own():
    plan = plan_of(make_draft("relevance", make_campaign(documents=12, topics=4)))
    assert Counter(seat.group for seat in plan.seats) == {1: 3, 2: 3, 3: 3, 4: 3}
    orders = {}
    for seat, visit, trial in plan.showings():
        orders.setdefault((trial.topic, trial.systems), {}).setdefault(seat, []).append(visit.trial)
    assert len(orders) == 16
    for by_seat in orders.values():
        assert len({plan.seats[seat].group for seat in by_seat}) == 1
        assert len({tuple(order) for order in by_seat.values()}) == 3
        assert {len(set(order)) for order in by_seat.values()} == {12}


def test_a_summary_made_for_the_topic_is_preferred():
    campaign = make_campaign()
    Output.objects.create(
        system=campaign.systems.get(key=SYSTEMS[0]),
        document=campaign.documents.get(key="d1"),
        topic=campaign.topics.get(key="t2"),
        text="For the second topic.",
    )
    trials = plan_of(make_draft("relevance", campaign)).trials
    shown = {(t.topic, t.document, *t.systems): t.items[0].text for t in trials}
    assert shown["t2", "d1", SYSTEMS[0]] == "For the second topic."
    assert shown["t1", "d1", SYSTEMS[0]].startswith("Version 1")


def test_exactly_the_named_sets_texts_are_shown():
    campaign = make_campaign()
    topic, document = campaign.topics.get(key="t2"), campaign.documents.get(key="d4")
    Qrel.objects.create(set_name="chosen", topic=topic, document=document, grade="A")
    trials = plan_of(make_draft("relevance", campaign, set="chosen")).trials
    assert {(t.topic, t.document, t.secret["grade"]) for t in trials} == {("t2", "d4", "A")}


def test_a_topic_with_no_a_text_and_a_missing_output_are_both_named():
    campaign = make_campaign()
    Qrel.objects.filter(topic__key="t2", grade="A").update(grade="B")
    Output.objects.filter(system__key=SYSTEMS[3], document__key="d2").delete()
    with pytest.raises(InputError) as refusal:
        plan_of(make_draft("relevance", campaign))
    no_a, missing = map(str, refusal.value.problems)
    assert "“t2” has no A text" in no_a
    assert "“sys-nightjar” lacks 2 of the outputs that the study shows: d2 (t1), d2 (t2)" in missing


def test_several_conditions_must_be_narrowed_to_one():
    campaign = make_campaign()
    for condition in ("10%", "20%"):
        campaign.documents.first().limits.create(condition=condition, unit="sentence", limit=1)
    with pytest.raises(InputError, match="one condition, but there are several: 10%, 20%"):
        plan_of(make_draft("relevance", campaign))
    narrowed = plan_of(make_draft("relevance", campaign, "narrow", conditions=["20%"]))
    assert {trial.condition for trial in narrowed.trials} == {"20%"}


def test_an_answer_is_exported_with_its_grade_length_and_block_size():
    study = make_study("relevance", documents=["d1", "d2"])
    Judge(study.participants.first()).finish(relevant="1", seconds="2.5")
    table = answers_table(study)
    columns = ["document", "grade", "value", "seconds", "length", "block_size"]
    assert set(table[columns].itertuples(index=False, name=None)) == {
        ("d1", "A", 1, 2.5, 34, 2),
        ("d2", "B", 1, 2.5, 34, 2),
    }
