from collections import Counter
from itertools import combinations, pairwise, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.design import assign_judges, ranking_trials
from metrics.errors import InputError


def overlaps(work):
    return [len(set(one) & set(other)) for one, other in combinations(work, 2)]


def least_gap(documents):
    gaps = [
        b - a for a, b in combinations(range(len(documents)), 2) if documents[a] == documents[b]
    ]
    return min(gaps, default=len(documents))


@given(st.data(), st.lists(st.sampled_from("abcdefgh"), max_size=40), st.integers(1, 9))
def test_each_trial_gets_its_judges_and_loads_are_even(data, documents, participants):
    each = data.draw(st.integers(1, participants))
    lineup = st.lists(st.sampled_from("vwxyz"), min_size=1, max_size=3, unique=True)
    lineups = data.draw(
        st.none() | st.lists(lineup, min_size=len(documents), max_size=len(documents))
    )
    work = assign_judges(documents, participants, each, data.draw(st.integers()), lineups=lineups)

    assert len(work) == participants
    assert all(len(set(load)) == len(load) for load in work)
    judged = Counter(trial for load in work for trial in load)
    assert judged == dict.fromkeys(range(len(documents)), each)
    assert max(map(len, work)) - min(map(len, work)) <= 1


@pytest.mark.slow
@given(st.data(), st.integers(1, 12), st.integers(2, 5), st.integers(1, 8))
def test_with_one_system_in_turn_judges_see_it_equally_often(data, units, systems, participants):
    documents, shown = zip(*product(range(units), range(systems)), strict=True)
    each = data.draw(st.integers(1, participants))
    lineups = [("anchor", system) for system in shown]
    work = assign_judges(documents, participants, each, 1, lineups=lineups)
    for system in range(systems):
        counts = [sum(shown[trial] == system for trial in load) for load in work]
        assert max(counts) - min(counts) <= 1


def test_in_tsc_each_judge_sees_every_system_ten_times_and_every_document():
    trials = ranking_trials(30, 3, 10, 4, seed=1)
    documents, lineups = zip(*trials, strict=True)
    for load in assign_judges(documents, 3, 1, seed=1, lineups=lineups):
        assert Counter(lineups[trial][3] for trial in load) == dict.fromkeys(range(3, 13), 10)
        seen = Counter(documents[trial] for trial in load)
        assert {seen[document] for document in range(30)} == {3, 4}


def test_without_anchors_judges_see_each_system_about_equally_often():
    documents, lineups = zip(*ranking_trials(40, 0, 12, 4, seed=1), strict=True)
    work = assign_judges(documents, 5, 2, seed=1, lineups=lineups)
    for system, load in product(range(12), work):
        # Two of five judges for each of a system's 40 trials.
        assert abs(sum(system in lineups[trial] for trial in load) - 16) <= 1


@pytest.mark.parametrize(
    ("trials", "participants", "each", "shared"), [(60, 4, 2, 10), (7, 7, 3, 1), (50, 5, 4, 30)]
)
def test_judges_overlap_exactly_where_a_block_design_exists(trials, participants, each, shared):
    assert set(overlaps(assign_judges(range(trials), participants, each, seed=1))) == {shared}


@pytest.mark.slow
@pytest.mark.parametrize(("participants", "each"), [(6, 2), (6, 3), (12, 3), (9, 6)])
@pytest.mark.parametrize("documents", [1, 30])
def test_there_are_no_fixed_teams(participants, each, documents):
    trials = [trial % documents for trial in range(120)]
    shared = overlaps(assign_judges(trials, participants, each, seed=1))
    assert min(shared) > 0
    assert max(shared) - min(shared) <= 2


def test_large_panels_keep_the_exact_rules():
    work = assign_judges(range(31), 70, 30, seed=1)
    assert Counter(trial for load in work for trial in set(load)) == dict.fromkeys(range(31), 30)
    assert set(map(len, work)) == {13, 14}


def test_a_judge_meets_a_document_once_where_there_are_judges_enough():
    documents = [trial // 3 for trial in range(60)]
    for load in assign_judges(documents, 7, 2, seed=1):
        assert len({documents[trial] for trial in load}) == len(load)


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=7), st.integers())
def test_trials_of_one_document_are_as_far_apart_as_any_order_puts_them(documents, seed):
    (order,) = assign_judges(documents, 1, 1, seed)
    best = max(map(least_gap, set(permutations(documents))))
    assert least_gap([documents[trial] for trial in order]) == best


def test_judges_with_the_same_trials_get_their_own_shuffled_orders():
    documents, systems = zip(*product(range(30), range(10)), strict=True)
    work = assign_judges(documents, 3, 3, seed=1, lineups=[[system] for system in systems])
    assert len({tuple(documents[trial] for trial in load[:30]) for load in work}) == 3
    for load in work:
        assert least_gap([documents[trial] for trial in load]) == 30
        # Chance gives about 30 of 299; going through the systems in turn would give 290.
        assert sum(systems[one] == systems[two] for one, two in pairwise(load)) < 60


def test_spare_participants_get_nothing():
    assert sorted(assign_judges(["a", "b"], 3, 1, seed=1)) == [[], [0], [1]]


@pytest.mark.parametrize(
    ("trials", "participants", "each", "message"),
    [
        (5, 2, 3, "needs 3 different judges, but there are only 2"),
        (5, 0, 1, "1 to 10000 judges, not 0"),
        (5, 10_001, 1, "not 10001"),
        (5, 3, 0, "at least one judge"),
        (500_001, 2, 2, "1000002 screens; the limit is 1000000"),
    ],
)
def test_refuses_what_cannot_work(trials, participants, each, message):
    with pytest.raises(InputError, match=message):
        assign_judges(range(trials), participants, each, seed=1)
