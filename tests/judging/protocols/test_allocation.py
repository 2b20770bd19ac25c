import random
from collections import Counter
from dataclasses import replace
from itertools import groupby

import pytest

from judging.protocols.allocation import Panel
from judging.protocols.plan import Item, Plan, Trial, Visit
from metrics.errors import InputError


def planned(panel, trials, participants, each=1, seed=1):
    settings = {"participants": participants, "judges_per_item": each}
    return Plan(settings, trials, panel.seats(trials, settings, seed))


def orders(plan):
    return [[plan.trials[visit.trial] for visit in seat.visits] for seat in plan.seats]


def audit(panel, plan):
    return {check.name: check.holds for check in panel.audit(plan)}


def outputs(documents, systems):
    return [Trial(f"d{n}", (Item(system, ""),)) for n in range(documents) for system in systems]


def segments(sizes, systems):
    return [
        Trial(f"d{parent}-{n:02}", (Item(system, ""),), parent=f"d{parent}")
        for parent, size in enumerate(sizes)
        for n in range(size)
        for system in systems
    ]


def test_single_outputs_are_spread_over_judges_and_kept_apart():
    plan = planned(Panel(), outputs(12, "abcd"), participants=4, each=2)
    for order in orders(plan):
        assert Counter(trial.systems[0] for trial in order) == dict.fromkeys("abcd", 6)
        documents = [trial.document for trial in order]
        assert set(Counter(documents).values()) == {2}
        assert len(set(documents[:12])) == 12
    assert audit(Panel(), plan) == dict.fromkeys(
        [
            "judges_per_item",
            "loads",
            "coverage",
            "systems_by_judge",
            "documents_by_judge",
            "documents_apart",
            "overlap",
        ],
        True,
    )


def test_the_audit_of_bare_documents_says_nothing_of_systems():
    plan = planned(Panel(), outputs(7, [""]), participants=3)
    assert audit(Panel(), plan) == {"judges_per_item": True, "loads": True}


def test_the_audit_leaves_out_practice_and_hidden_checks():
    plan = planned(Panel(), outputs(4, "ab"), participants=2)
    before = Panel().audit(plan)
    plan.trials.append(replace(plan.trials[0], role="practice"))
    plan.seats[0].visits.insert(0, Visit(8, 1, (0,)))
    assert Panel().audit(plan) == before


@pytest.mark.parametrize("seed", range(12))
def test_a_judge_gets_a_parent_whole_and_loads_stay_close(seed):
    chance, panel = random.Random(seed), Panel(keeps_parents=True)
    sizes = [chance.randint(1, 15) for _parent in range(chance.randint(3, 9))]
    judges = chance.randint(2, 7)
    each = chance.randint(1, judges)
    plan = planned(panel, segments(sizes, "abc"), judges, each, seed)
    for order in orders(plan):
        for (parent, _systems), run in groupby(order, lambda trial: (trial.parent, trial.systems)):
            expected = [f"{parent}-{n:02}" for n in range(sizes[int(parent[1:])])]
            assert [trial.document for trial in run] == expected
    loads = [len(seat.visits) for seat in plan.seats]
    assert sum(loads) == 3 * sum(sizes) * each
    assert max(loads) - min(loads) <= max(sizes)
    assert all(check.holds for check in panel.audit(plan) if check.required)


def test_the_audit_finds_a_parent_out_of_order():
    panel = Panel(keeps_parents=True)
    plan = planned(panel, segments([3, 3], "ab"), participants=2)
    assert audit(panel, plan)["parents_whole"]
    plan.seats[0].visits.reverse()
    assert not audit(panel, plan)["parents_whole"]


def test_more_judges_than_whole_documents_are_refused():
    with pytest.raises(InputError, match="only 4 of the 5"):
        planned(Panel(keeps_parents=True), segments([9, 9], "ab"), participants=5)


def test_each_topic_is_a_block():
    panel = Panel(by_topic=True)
    trials = [replace(trial, topic=topic) for topic in "xyz" for trial in outputs(6, [""])]
    plan = planned(panel, trials, participants=3, each=2)
    for seat, order in zip(plan.seats, orders(plan), strict=True):
        assert [visit.block for visit in seat.visits] == [1] * 4 + [2] * 4 + [3] * 4
        assert sorted(topic for topic, _run in groupby(t.topic for t in order)) == list("xyz")
    assert all(audit(panel, plan).values())
    plan.seats[0].visits.append(plan.seats[0].visits.pop(0))
    assert not audit(panel, plan)["topic_blocks"]
