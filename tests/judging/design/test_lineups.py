from collections import Counter
from itertools import combinations, product
from math import ceil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.design import ranking_trials
from metrics.errors import InputError


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


def meetings(trials):
    return Counter(pair for trial in trials for pair in combinations(sorted(trial.outputs), 2))


def test_tsc_has_300_trials_each_with_three_anchors_and_one_system():
    trials = ranking_trials(units=30, anchors=3, systems=10, size=4, seed=1)
    assert sorted(trials) == [
        (unit, (0, 1, 2, system)) for unit, system in product(range(30), range(3, 13))
    ]


@pytest.mark.slow
@given(st.data(), st.integers(1, 10), st.integers(0, 3), st.integers(1, 11), st.integers())
def test_systems_take_even_turns_on_each_unit_and_over_all(data, units, anchors, systems, seed):
    systems += anchors == 0
    free = data.draw(st.integers(1 if anchors else 2, systems))
    fewest = ceil(systems / free)
    asked = data.draw(st.none() | st.integers(fewest, fewest + 4))
    trials = ranking_trials(units, anchors, systems, anchors + free, seed, asked)

    others = range(anchors, anchors + systems)
    assert Counter(trial.unit for trial in trials) == dict.fromkeys(range(units), asked or fewest)
    for trial in trials:
        assert trial.outputs[:anchors] == tuple(range(anchors))
        assert len(trial.outputs) == anchors + free
        assert len(set(trial.outputs) & set(others)) == free
    for unit in range(units):
        shown = Counter(each for trial in trials if trial.unit == unit for each in trial.outputs)
        assert all(shown[system] for system in others)
        assert spread(shown, others) <= 1
    assert spread(Counter(each for trial in trials for each in trial.outputs), others) <= 1
    if systems > 1:
        assert spread(meetings(trials), list(combinations(others, 2))) <= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("units", "systems", "size"), [(30, 10, 4), (100, 12, 2), (50, 13, 5), (149, 5, 2), (9, 6, 5)]
)
def test_without_anchors_pairs_meet_about_equally_often(units, systems, size):
    trials = ranking_trials(units, 0, systems, size, seed=2)
    assert spread(meetings(trials), list(combinations(range(systems), 2))) <= 2


def test_seven_trials_of_three_among_seven_systems_are_the_fano_plane():
    trials = ranking_trials(7, 0, 7, 3, seed=1, trials_per_document=1)
    assert meetings(trials) == Counter(combinations(range(7), 2))


def test_as_many_trials_as_pairs_shows_every_pair_on_every_document():
    trials = ranking_trials(40, 0, 6, 2, seed=1, trials_per_document=15)
    assert sorted(trials) == list(product(range(40), combinations(range(6), 2)))


def test_a_document_gets_different_pairs_while_there_are_unused_ones():
    trials = ranking_trials(10, 0, 8, 2, seed=1, trials_per_document=14)
    assert len(set(trials)) == 140


def test_too_few_trials_for_one_document_share_the_systems_among_documents():
    trials = ranking_trials(6, 0, 12, 4, seed=1, trials_per_document=1)
    assert Counter(each for trial in trials for each in trial.outputs) == dict.fromkeys(
        range(12), 2
    )


def test_anchors_alone_make_one_trial_a_unit():
    assert ranking_trials(2, 3, 0, 3, seed=1) == [(0, (0, 1, 2)), (1, (0, 1, 2))]


def test_the_seed_changes_who_meets():
    assert ranking_trials(5, 0, 8, 4, seed=1) != ranking_trials(5, 0, 8, 4, seed=2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"units": 0}, "at least one document"),
        ({"size": 1}, "2 to 20 outputs, not 1"),
        ({"size": 21, "systems": 30}, "2 to 20 outputs, not 21"),
        ({"anchors": -1}, "anchors, not -1"),
        ({"systems": 1001}, "1000 systems besides its anchors, not 1001"),
        ({"systems": 2}, "shows 4 outputs, but the study's systems number only 3"),
        ({"anchors": 4}, "too few places"),
        ({"anchors": 5, "systems": 0}, "too few places"),
        ({"trials_per_document": 2}, "unranked. Use at least 3,"),
        ({"anchors": 0, "trials_per_document": 0}, "Use at least 1,"),
        ({"anchors": 0, "units": 2, "trials_per_document": 1}, "Use at least 2,"),
        ({"units": 10**12}, "screens; the limit is 1000000"),
        ({"units": 300_000, "size": 20, "systems": 19}, "outputs; the limit is 4000000"),
    ],
)
def test_refuses_what_cannot_work(change, message):
    with pytest.raises(InputError, match=message):
        ranking_trials(**{"units": 5, "anchors": 1, "systems": 9, "size": 4, "seed": 1} | change)
