import pytest

from judging.design import Showing, assign_judges, audit_ranking, ranking_trials, screen_places
from metrics.errors import InputError


def audit(text):
    """Audits showings written as judge, trial, unit and the systems' letters in screen order."""
    showings = [Showing(*each.split()) for each in text.split("/")]
    return {check.name: check for check in audit_ranking(showings)}


def drawn_plan(units, anchors, systems, size, participants, each, trials_per_document=None):
    trials = ranking_trials(units, anchors, systems, size, 1, trials_per_document)
    documents, lineups = zip(*trials, strict=True)
    work = assign_judges(documents, participants, each, 1, lineups=lineups)
    judges, shown = zip(*((j, t) for j, load in enumerate(work) for t in load), strict=True)
    orders = screen_places([lineups[trial] for trial in shown], 1, judges=judges)
    return [
        Showing(judge, trial, documents[trial], [lineups[trial][index] for index in order])
        for judge, trial, order in zip(judges, shown, orders, strict=True)
    ]


def test_a_round_robin_seen_both_ways_passes_everything():
    checks = audit("p 1 d ab / p 2 d bc / p 3 d ca / q 1 d ba / q 2 d cb / q 3 d ac")
    assert {name: (check.holds, check.required) for name, check in checks.items()} == {
        "lineups": (True, True),
        "judges_per_item": (True, True),
        "loads": (True, True),
        "places": (True, True),
        "coverage": (True, True),
        "turns": (True, False),
        "pairs": (True, False),
        "places_by_judge": (True, False),
        "systems_by_judge": (True, False),
        "overlap": (True, False),
    }
    assert checks["loads"].detail == "Every count is 3."
    assert checks["places"].detail == "The balance is exact."


@pytest.mark.parametrize(
    ("name", "plan", "detail"),
    [
        ("lineups", "p 1 d aa", "Screens that do not: 1."),
        ("lineups", "p 1 d ab / q 1 d ac", "Screens that do not: 1."),
        ("lineups", "p 1 d ab / q 1 e ab", "Screens that do not: 1."),
        ("judges_per_item", "p 1 d ab / q 1 d ba / p 2 e ab", "from 1 to 2."),
        ("judges_per_item", "p 1 d ab / p 1 d ba", "Repeated showings: 1."),
        ("loads", "p 1 d ab / p 2 e ba / p 3 f ab / q 4 g ba", "from 1 to 3."),
        ("places", "p 1 d ab / q 2 e ab", "from 0 to 2."),
        ("coverage", "p 1 d ab / p 2 d ca / p 3 e ba", "Outputs never shown: 1."),
        ("turns", "p 1 d ab / p 2 e ba / p 3 f ab / p 4 d ca", "from 1 to 3."),
        ("pairs", "p 1 d ab / p 2 e ba / p 3 f ab / p 4 d cd", "from 0 to 3."),
        ("places_by_judge", "p 1 d ab / p 2 e ab / q 1 d ba / q 2 e ba", "from 0 to 2."),
        ("systems_by_judge", "p 1 d a / p 2 e a / p 3 f a / q 4 d b", "from 0 to 3."),
        (
            "overlap",
            "p 1 d a / q 1 d a / p 2 e a / q 2 e a / p 3 f a / q 3 f a / r 4 g a / s 4 g a",
            "from 0 to 3.",
        ),
    ],
)
def test_each_check_can_fail(name, plan, detail):
    check = audit(plan)[name]
    assert not check.holds
    assert check.detail.endswith(detail)


def test_a_lost_trial_fails_the_required_coverage():
    coverage = audit("p 1 d ab / p 2 d ca / p 3 e ba")["coverage"]
    assert (coverage.holds, coverage.required) == (False, True)


def test_coverage_is_not_required_of_a_study_that_asks_for_too_few_trials():
    checks = audit_ranking(drawn_plan(12, 0, 9, 3, 3, 1, trials_per_document=2))
    coverage = next(check for check in checks if check.name == "coverage")
    assert (coverage.holds, coverage.required) == (False, False)
    assert coverage.detail == "Outputs never shown: 36."


@pytest.mark.parametrize(
    "shape", [(30, 3, 10, 4, 3, 1), (12, 3, 1, 4, 3, 3), (20, 0, 7, 4, 5, 2), (1, 0, 2, 2, 1, 1)]
)
def test_drawn_plans_pass_every_check(shape):
    assert [check for check in audit_ranking(drawn_plan(*shape)) if not check.holds] == []


def test_overlap_is_left_out_for_crowds_on_one_trial():
    checks = audit_ranking([Showing(judge, 1, "d", "a") for judge in range(101)])
    assert "overlap" not in {check.name for check in checks}


def test_refuses_an_empty_plan():
    with pytest.raises(InputError, match="empty"):
        audit_ranking([])


def test_systems_that_are_all_in_every_trial_meet_in_every_trial():
    assert audit("p 1 d abcd / p 2 e dcba / p 3 f badc")["pairs"].detail == "Every count is 3."


def test_nothing_is_said_of_pairs_or_judges_that_cannot_meet():
    assert audit("p 1 d ab / q 2 d ca").keys().isdisjoint({"pairs", "overlap"})
