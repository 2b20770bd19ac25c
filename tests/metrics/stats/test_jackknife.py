from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.stats.jackknife import jackknife_means, judges_are_fixed
from metrics.stats.wins import jackknife_expected_wins


def refitted_variance(frame, score, systems):
    """The two-way jackknife the slow way: leave a cluster out and score again."""

    def one_way(columns):
        involved = frame[frame.system.isin(systems)].groupby(columns).groups
        clusters = frame.groupby(columns).groups
        deltas = [score(frame) - score(frame.drop(clusters[key])) for key in involved]
        return (len(deltas) - 1) / len(deltas) * np.sum(np.square(deltas))

    judge, document, both = one_way("judge"), one_way("document"), one_way(["judge", "document"])
    return max(judge + document - both, judge, document)


def test_one_judge_gives_the_t_interval_and_the_paired_t_test():
    y = np.random.default_rng(1).normal(size=(2, 15))
    system, document = np.indices(y.shape).reshape(2, -1)
    found = jackknife_means(y.ravel(), system, 0 * system, document, these_judges=True)
    interval, paired = stats.ttest_1samp(y[0], 0).confidence_interval(), stats.ttest_rel(*y)
    assert (found.intervals().low[0], found.intervals().high[0]) == pytest.approx(interval)
    assert found.differences().p[0, 1] == pytest.approx(paired.pvalue)
    assert found.differences().low[0, 1] == pytest.approx(paired.confidence_interval().low)


@pytest.mark.parametrize("seed", range(3))
def test_means_agree_with_leaving_each_cluster_out(seed):
    rng = np.random.default_rng(seed)
    system, judge, document = np.indices((3, 4, 6)).reshape(3, -1)
    y = rng.normal(size=72) + seed * rng.normal(size=(3, 4))[system, judge] + document / 3
    frame = pd.DataFrame({"system": system, "judge": judge, "document": document, "y": y})
    frame = frame.sample(60, random_state=seed)
    weight = 1 / frame.groupby(["system", "document"]).y.transform("size")

    def mean(rows, which):
        rows = rows[rows.system == which]
        return np.average(rows.y, weights=weight[rows.index])

    found = jackknife_means(
        *(frame[name].to_numpy() for name in ("y", "system", "judge", "document"))
    )
    nested = frame.groupby(["system", "document"]).y.mean().groupby("system").mean()
    assert found.scores == pytest.approx(nested.to_numpy())
    assert found.intervals().se[0] ** 2 == pytest.approx(
        refitted_variance(frame, lambda rows: mean(rows, 0), [0])
    )
    assert found.differences().se[0, 2] ** 2 == pytest.approx(
        refitted_variance(frame, lambda rows: mean(rows, 0) - mean(rows, 2), [0, 2])
    )


def test_degrees_of_freedom_follow_the_scarcer_of_judges_and_documents():
    system, judge, document = np.indices((2, 11, 30)).reshape(3, -1)
    found = jackknife_means(np.random.default_rng(0).random(660), system, judge, document)
    assert found.intervals().df.tolist() == [10, 10]
    assert found.differences().df[0, 1] == 10


def test_a_judge_with_little_of_the_work_counts_for_little():
    judge = np.tile(np.repeat(range(6), [10, 2, 2, 2, 2, 2]), 2)
    system, document = np.indices((2, 20)).reshape(2, -1)
    found = jackknife_means(np.random.default_rng(0).random(40), system, judge, document)
    expected = 1 / (0.5**2 + 5 * 0.1**2) - 1
    assert found.intervals().df[0] == found.differences().df[0, 1] == pytest.approx(expected)


def test_expected_wins_agree_with_leaving_each_cluster_out():
    rng = np.random.default_rng(2)
    rows = [
        (ranking, ranking % 3, ranking % 4, system, rank)
        for ranking in range(14)
        for system, rank in zip(rng.permutation(5)[:3], rng.permutation(3), strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["ranking", "judge", "document", "system", "rank"])

    def expected_wins(rows, which):
        wins = np.zeros((5, 5))
        for _, ranking in rows.groupby("ranking"):
            for (a, mine), (b, theirs) in permutations(ranking.to_numpy()[:, 3:], 2):
                wins[a, b] += mine < theirs
        games = wins[which] + wins[:, which]
        return np.mean(wins[which][games > 0] / games[games > 0])

    found = jackknife_expected_wins(
        *(frame[name].to_numpy() for name in ("rank", "system", "judge", "document")),
        ranking=frame.ranking.to_numpy(),
    )
    assert found.scores == pytest.approx([expected_wins(frame, each) for each in range(5)])
    assert found.differences().se[1, 3] ** 2 == pytest.approx(
        refitted_variance(frame, lambda r: expected_wins(r, 1) - expected_wins(r, 3), [1, 3])
    )


@pytest.mark.parametrize(
    ("seen", "fixed"),
    [
        ([[20, 20]], True),
        ([[20, 20], [5, 5], [11, 8]], True),
        ([[3, 3]] * 9, True),
        ([[3, 3]] * 10, False),
        ([[20, 20], [1, 0]], False),
        ([[38, 2], [2, 38]], False),
    ],
)
def test_few_judges_are_fixed_only_if_each_saw_the_systems_alike(seen, fixed):
    judge, system = np.indices(np.shape(seen)).reshape(2, -1).repeat(np.ravel(seen), axis=1)
    assert judges_are_fixed(system, judge) is fixed


def test_rounding_error_is_not_taken_for_variation():
    system, judge, document = np.indices((2, 3, 700)).reshape(3, -1)
    found = jackknife_means(np.full(4200, 0.1), system, judge, document)
    assert found.intervals().blank.tolist() == ["no_variation"] * 2
    assert np.isnan(found.differences().p).all()


def test_a_unanimous_difference_gets_the_sign_test():
    system, document = np.indices((2, 8)).reshape(2, -1)
    found = jackknife_means(document / 7 + system, system, 0 * system, document, these_judges=True)
    assert found.differences().p[0, 1] == stats.binomtest(8, 8).pvalue
    assert np.isnan(found.differences().low[0, 1])
