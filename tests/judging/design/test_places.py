from collections import Counter
from itertools import pairwise, permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.design import screen_places
from metrics.errors import InputError


def worst_spread(lineups, orders, judges=None):
    """The widest gap between two places' counts, for one system, size of screen and judge."""
    counts = Counter()
    for number, (lineup, order) in enumerate(zip(lineups, orders, strict=True)):
        assert sorted(order) == list(range(len(lineup)))
        for place, index in enumerate(order):
            counts[judges and judges[number], lineup[index], len(lineup), place] += 1
    rows = [
        [counts[judge, system, size, place] for place in range(size)]
        for judge, system, size, _ in counts
    ]
    return max((max(row) - min(row) for row in rows), default=0)


@settings(max_examples=200)
@given(st.integers(1, 9), st.integers(0, 6), st.integers(0, 80), st.integers(1, 12), st.integers())
def test_places_are_even_over_all_and_for_each_judge(size, spare, showings, participants, seed):
    chance = Random(seed)
    lineups = [chance.sample(range(size + spare), size) for _ in range(showings)]
    judges = [chance.randrange(participants) for _ in lineups]
    assert worst_spread(lineups, screen_places(lineups, seed)) <= 1
    orders = screen_places(lineups, seed, judges=judges)
    assert worst_spread(lineups, orders) <= 1
    assert worst_spread(lineups, orders, judges) <= 1


@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, unique=True), max_size=40))
def test_screens_of_different_sizes_are_each_balanced(lineups):
    assert worst_spread(lineups, screen_places(lineups, 1)) <= 1


@pytest.mark.parametrize("size", [4, 7, 20])
def test_a_large_study_is_exact_too(size):
    chance = Random(size)
    lineups = [chance.sample(range(25), size) for _ in range(20_000 // size)]
    judges = [chance.randrange(60) for _ in lineups]
    orders = screen_places(lineups, 1, judges=judges)
    assert worst_spread(lineups, orders) <= 1
    assert worst_spread(lineups, orders, judges) <= 1


@pytest.mark.parametrize("size", [3, 4])
def test_every_arrangement_is_used_about_equally(size):
    arrangements = list(permutations(range(size)))
    used = Counter(screen_places([range(size)] * 200 * len(arrangements), 1))
    # Chance gives 200 with a standard deviation of about 14.
    assert all(150 < used[order] < 250 for order in arrangements)


def test_earlier_screens_do_not_tell_a_judge_where_a_system_will_be():
    orders = screen_places([["human", "tf", "lead", "mine"]] * 3200, 1, judges=["judge"] * 3200)
    places = [order.index(0) for order in orders]
    steps = Counter(pairwise(places))
    assert len(steps) == 16
    assert all(150 < count < 250 for count in steps.values())
    # Balancing four screens at a time would use all four places in each of the 800; chance, in 75.
    assert sum(len(set(places[start : start + 4])) == 4 for start in range(0, 3200, 4)) < 110


def test_the_seed_changes_the_places():
    assert screen_places(["abcd"] * 12, 1) != screen_places(["abcd"] * 12, 2)


@pytest.mark.parametrize(
    ("lineups", "message"),
    [
        (["ab", ""], "1 to 20 outputs, not 0"),
        ([range(21)], "1 to 20 outputs, not 21"),
        (["a"] * 1_000_001, "1000001 screens; the limit is 1000000"),
        (["abcde"] * 800_001, "4000005 outputs; the limit is 4000000"),
    ],
)
def test_refuses_what_cannot_be_shown(lineups, message):
    with pytest.raises(InputError, match=message):
        screen_places(lineups, 1)
