from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from judging.protocols.builtin.ranking import RankingForm, competition_ranks
from judging.protocols.builtin.verdicts import PairForm
from judging.protocols.criteria import Criterion, Type
from judging.protocols.plan import Slot
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import SYSTEMS, make_campaign, make_draft


def form_for(ranks, texts="wxyz", ties=False):
    settings = {"ties": ties}
    criteria = [Criterion("c", Type.RANK, "?", "C", low=1, high=len(texts))]
    slots = [Slot(letter, text) for letter, text in zip("ABCD", texts, strict=False)]
    if len(slots) == 2:
        return PairForm({"choice-0": ranks}, settings, slots, {}, criteria)
    data = {f"rank-0-{letter}": rank for letter, rank in zip("ABCD", ranks, strict=False)}
    return RankingForm(data, settings, slots, {}, criteria)


@pytest.mark.parametrize(
    ("ranks", "texts", "ties", "stored"),
    [
        ("2143", "wxyz", False, [2, 1, 4, 3]),
        ("1223", "wxyz", True, [1, 2, 2, 4]),
        ("2222", "wxyz", True, [1, 1, 1, 1]),
        ("1224", "wxxz", False, [1, 2, 2, 4]),
        ("1234", "wxxz", False, [1, 2, 3, 4]),
        ("left", "wx", False, [1, 2]),
        ("right", "wx", True, [2, 1]),
        ("tie", "wx", True, [1, 1]),
        ("tie", "ww", False, [1, 1]),
    ],
)
def test_ranks_are_stored_as_competition_ranks(ranks, texts, ties, stored):
    form = form_for(ranks, texts, ties)
    assert form.is_valid()
    assert form.payload() == {"ranks": {"c": stored}}


@pytest.mark.parametrize(
    ("ranks", "texts"),
    [("2222", "wxyz"), ("1124", "wxxz"), ("123", "wxyz"), ("1235", "wxyz"), ("tie", "wx")],
)
def test_what_is_no_permutation_is_refused(ranks, texts):
    assert form_for(ranks, texts).non_field_errors()


@given(st.lists(st.integers(1, 5), min_size=2, max_size=8))
def test_competition_ranks_agree_with_scipy(values):
    assert competition_ranks(values) == list(rankdata(values, method="min"))


@pytest.mark.django_db
def test_tscs_design_has_300_trials_with_even_places():
    systems = [f"s{n}" for n in range(10)]
    anchors = ["free", "parts", "tf"]
    campaign = make_campaign(documents=30, systems=anchors + systems)
    plan = plan_of(make_draft("ranking", campaign, anchors=anchors, participants=10))
    assert len(plan.trials) == 300
    assert all(set(anchors) < set(trial.systems) for trial in plan.trials)
    assert len({(trial.document, trial.systems[-1]) for trial in plan.trials}) == 300
    assert {len(seat.visits) for seat in plan.seats} == {30}
    places = Counter(
        (item.system, place)
        for _, visit, trial in plan.showings()
        for place, item in enumerate(trial.arranged(visit.order))
    )
    assert {places[anchor, place] for anchor in anchors for place in range(4)} == {75}
    assert {places[system, place] for system in systems for place in range(4)} == {7, 8}


@pytest.mark.django_db
def test_each_condition_gets_its_own_trials():
    campaign = make_campaign(documents=2)
    for document in campaign.documents.all():
        document.limits.create(condition="short", unit="character", limit=7)
        document.limits.create(condition="long", unit="sentence", limit=1)
    plan = plan_of(make_draft("ranking", campaign))
    shown = {(t.document, t.condition): dict(t.items)[SYSTEMS[0]] for t in plan.trials}
    assert shown == {
        ("d1", "short"): "Version",
        ("d1", "long"): "Version 1 of story 1.",
        ("d2", "short"): "Version",
        ("d2", "long"): "Version 1 of story 2.",
    }


@pytest.mark.django_db
def test_named_topics_are_shown_with_their_documents():
    plan = plan_of(make_draft("ranking", topics=["t2"]))
    assert {trial.context["topic"]["title"] for trial in plan.trials} == {"Subject 2"}


@pytest.mark.django_db
def test_an_unworkable_study_is_refused_with_every_cause():
    campaign = make_campaign()
    campaign.systems.get(key=SYSTEMS[1]).outputs.filter(document__key="d3").delete()
    draft = make_draft("ranking", campaign, judges_per_item=4, size=5, anchors=["sys-kestral"])
    with pytest.raises(InputError) as refusal:
        plan_of(draft)
    assert [str(problem) for problem in refusal.value.problems] == [
        "Each item needs 4 different judges, but the study has only 3. "
        "Add judges, or ask for fewer judges for each item.",
        "“sys-kestral” is listed under anchors, but the campaign does not have it. "
        "Did you mean “sys-kestrel”?",
        "A screen shows 5 outputs, but the study has only 4 systems. "
        "Put fewer outputs on a screen, or add systems.",
        "System “sys-lapwing” lacks 1 of the outputs that the study shows: d3. "
        "The study lists no systems, so it takes them all. To leave this one out, list under "
        "systems those that lack nothing: sys-kestrel, sys-merlin, sys-nightjar. To keep it, "
        "supply the outputs, or list under documents only those that it has: d1, d2, d4.",
    ]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"participants": 5}, "work for only 4 of the 5"),
        ({"anchors": list(SYSTEMS[:3]), "size": 3}, "leave no place"),
        ({"sample": 5}, "only 4"),
    ],
)
def test_impossible_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        plan_of(make_draft("ranking", **settings))
