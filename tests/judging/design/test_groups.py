from collections import Counter
from itertools import combinations, pairwise, permutations, product
from math import ceil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from judging.design import balanced_plan
from metrics.errors import InputError

TOPIC, SYSTEM = 0, 1


def position_counts(plan, kind):
    return Counter((place, cell[kind]) for row in plan for place, cell in enumerate(row))


def carry_over(plan):
    return Counter((one.system, two.system) for row in plan for one, two in pairwise(row))


def assert_rules(plan, topics, systems):
    assert len(plan) == systems
    for row in plan:
        assert sorted(cell.topic for cell in row) == list(range(topics))
        met = Counter(cell.system for cell in row)
        assert {met[system] for system in range(systems)} <= {
            topics // systems,
            ceil(topics / systems),
        }
    assert sorted(cell for row in plan for cell in row) == list(
        product(range(topics), range(systems))
    )
    assert max(position_counts(plan, TOPIC).values()) <= ceil(systems / topics) + 1
    assert max(position_counts(plan, SYSTEM).values()) <= 2


@pytest.mark.slow
@settings(max_examples=30)
@given(st.integers(1, 24), st.integers(1, 24), st.integers())
@example(4, 3, 1)
@example(5, 3, 1)
@example(3, 2, 1)
@example(2, 24, 1)
@example(23, 24, 1)
@example(24, 23, 1)
def test_every_shape_keeps_the_rules(topics, systems, seed):
    assert_rules(balanced_plan(topics, systems, seed), topics, systems)


@pytest.mark.parametrize(
    ("topics", "systems"),
    [(1, 1), (1, 100), (5000, 1), (1000, 12), (2001, 2), (1001, 3), (100, 100), (3, 100)],
)
def test_extreme_shapes_keep_the_rules(topics, systems):
    assert_rules(balanced_plan(topics, systems, 1), topics, systems)


@pytest.mark.parametrize("size", range(1, 31))
def test_square_plans_have_exact_positions(size):
    plan = balanced_plan(size, size, size)
    assert_rules(plan, size, size)
    assert set(position_counts(plan, SYSTEM).values()) == {1}
    uneven = {place for (place, _), count in position_counts(plan, TOPIC).items() if count > 1}
    assert len(uneven) == (0 if size % 2 or (size % 4 == 0 and size <= 24) else 2)


@pytest.mark.parametrize("size", [2, 6, *range(10, 31, 2)])
def test_each_system_follows_each_other_once_in_even_squares(size):
    assert carry_over(balanced_plan(size, size, 3)) == Counter(permutations(range(size), 2))


@pytest.mark.parametrize("size", [4, 8, *range(3, 24, 2)])
def test_other_squares_repeat_one_successor_for_each_system(size):
    counts = Counter(carry_over(balanced_plan(size, size, 3)).values())
    assert counts == Counter({2: size, 1: size * (size - 3)})


@given(st.integers(2, 12), st.integers(2, 30), st.integers())
def test_whole_rounds_are_exact_in_positions_and_carry_over(systems, rounds, seed):
    plan = balanced_plan(systems * rounds, systems, seed)
    assert set(position_counts(plan, SYSTEM).values()) == {1}
    assert set(position_counts(plan, TOPIC).values()) == {1}
    follows = carry_over(plan)
    counts = [follows[pair] for pair in permutations(range(systems), 2)]
    assert max(counts) - min(counts) <= 1
    assert sum(counts) == follows.total(), "no system follows itself"


@settings(max_examples=25)
@given(st.integers(1, 16), st.integers(1, 80))
def test_with_more_topics_than_systems_every_position_has_every_system(systems, more):
    plan = balanced_plan(systems + more, systems, 1)
    assert set(position_counts(plan, SYSTEM).values()) == {1}


def test_in_a_long_plan_no_topic_is_always_early_or_late():
    plan = balanced_plan(1000, 12, 1)
    thirds = {(cell.topic, place * 3 // 1000) for row in plan for place, cell in enumerate(row)}
    assert len(thirds) == 3 * 1000


def test_a_group_that_stops_early_in_a_long_plan_has_met_the_systems_evenly():
    for row in balanced_plan(1000, 12, 1):
        for stop in range(50, 1000, 50):
            met = Counter(cell.system for cell in row[:stop]).values()
            assert max(met) - min(met) <= 1


@pytest.mark.parametrize(
    ("topics", "systems", "shared"), [(3, 7, 1), (4, 7, 2), (4, 13, 1), (5, 11, 2), (5, 21, 1)]
)
def test_finds_the_classical_balanced_incomplete_blocks(topics, systems, shared):
    together = Counter(
        pair
        for row in balanced_plan(topics, systems, 1)
        for pair in combinations(sorted(cell.system for cell in row), 2)
    )
    assert together == dict.fromkeys(combinations(range(systems), 2), shared)


@pytest.mark.slow
@pytest.mark.parametrize(("topics", "systems"), [(2, 4), (2, 12), (3, 12), (4, 8), (6, 24)])
def test_few_topics_still_link_every_system_to_every_other(topics, systems):
    rows = [{cell.system for cell in row} for row in balanced_plan(topics, systems, 1)]
    reached = {0}
    for _ in range(systems):
        reached = reached.union(*(row for row in rows if row & reached))
    assert len(reached) == systems


@pytest.mark.parametrize(("topics", "systems"), [(12, 12), (8, 10), (30, 5)])
def test_the_seed_changes_the_labels_but_not_the_balance(topics, systems):
    plans = [balanced_plan(topics, systems, seed) for seed in (1, -1, 2**70)]
    assert len({str(plan) for plan in plans}) == 3
    assert len({str(sorted(position_counts(plan, TOPIC).values())) for plan in plans}) == 1
    assert len({str(sorted(carry_over(plan).values())) for plan in plans}) == 1


@pytest.mark.parametrize(
    ("topics", "systems", "message"),
    [
        (0, 3, "at least one topic"),
        (3, 0, "1 to 100 systems, not 0"),
        (3, 101, "1 to 100 systems, not 101"),
        (200_001, 1, "200001 topic–system pairs; the limit is 200000"),
        (10**15, 12, "the limit is 200000"),
    ],
)
def test_refuses_impossible_and_oversized_shapes(topics, systems, message):
    with pytest.raises(InputError, match=message):
        balanced_plan(topics, systems, 1)


def test_reports_both_bad_numbers_at_once():
    with pytest.raises(InputError) as caught:
        balanced_plan(-1, -1, 1)
    assert len(caught.value.problems) == 2
