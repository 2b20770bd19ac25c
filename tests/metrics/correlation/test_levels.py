"""The statistics themselves, against scipy and against slow, obvious versions."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from metrics.correlation import item_level
from metrics.correlation.item_level import item_findings
from metrics.correlation.system_level import system_findings

SCIPY = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
Z = 1.959963984540054


def over_systems(scores, human, gaps=(0.0,)):
    arrays = (np.atleast_2d(np.array(each, float)) for each in (scores, human))
    return {each.statistic: each for each in system_findings(*arrays, np.array(gaps))}


def over_items(scores, human, item, document, seed=0):
    arrays = np.array(scores, float), np.array(human, float), np.array(item), np.array(document)
    return {each.statistic: each for each in item_findings(*arrays, seed)}


def slow_accuracy(scores, human, item):
    credits = [
        (1 + np.sign(scores[a] - scores[b]) * np.sign(human[a] - human[b])) / 2
        for a, b in combinations(range(len(scores)), 2)
        if item[a] == item[b] and human[a] != human[b]
    ]
    return np.mean(credits) if credits else np.nan


tied_columns = st.lists(
    st.tuples(st.integers(0, 40), st.integers(0, 4), st.integers(0, 3)), min_size=3, max_size=30
).map(lambda rows: np.array(rows).T)


@given(tied_columns.filter(lambda columns: np.ptp(columns[:2], axis=1).all()))
def test_both_levels_equal_scipy_with_ties(columns):
    scores, human, item = columns
    systems, items = over_systems(scores, human), over_items(scores, human, item, item)
    for name, function in SCIPY.items():
        expected = pytest.approx(function(scores, human).statistic, abs=1e-12)
        assert (systems[name].value, items[name].value) == (expected, expected)
    assert systems["pairwise_accuracy"].value == pytest.approx(
        slow_accuracy(scores, human, 0 * item)
    )
    within = pytest.approx(slow_accuracy(scores, human, item), nan_ok=True)
    assert items["pairwise_accuracy"].value == within


def test_pairwise_accuracy_by_hand():
    # People tie c and d. Of the other five pairs the score orders three alike, and ties a and b.
    found = over_systems([9, 9, 10, 1], [4, 3, 2, 2])
    assert found["pairwise_accuracy"].value == pytest.approx((0.5 + 0 + 1 + 0 + 1) / 5)


def test_soft_accuracy_is_one_less_the_mean_gap_over_tested_pairs():
    found = over_systems([3, 2, 1], [3, 1, 2], gaps=[0.1, -0.5, np.nan])
    assert found["soft_pairwise_accuracy"].value == pytest.approx(0.7)
    assert over_systems([2, 1], [2, 1], [np.nan])["soft_pairwise_accuracy"].blank == "untested"


def test_without_noise_from_documents_the_intervals_are_the_textbook_ones():
    scores, human = [1, 2, 3, 4, 5, 6, 7, 9], [2, 1, 4, 3, 7, 8, 6, 5]
    found = over_systems(scores, human)
    assert found["pearson"][2:4] == pytest.approx(
        stats.pearsonr(scores, human).confidence_interval()
    )
    rho, tau = (SCIPY[name](scores, human).statistic for name in ("spearman", "kendall"))
    for name, value, variance in (
        ("spearman", rho, (1 + rho**2 / 2) / 5),
        ("kendall", tau, 0.437 / 4),
    ):
        margins = np.array([-Z, Z]) * variance**0.5
        assert found[name][2:4] == pytest.approx(np.tanh(np.arctanh(value) + margins))


def test_noise_from_documents_widens_an_interval_over_systems():
    random = np.random.default_rng(1)
    scores, human = np.arange(8.0), np.array([2, 1, 4, 3, 7, 8, 6, 5.0])
    noise = np.vstack([np.zeros(8), random.normal(0, 2, (200, 8))])
    steady, noisy = over_systems(scores, human), over_systems(scores + noise, human + 0 * noise)
    for name, found in noisy.items():
        assert found.value == steady[name].value
        assert found.low < steady[name].low


def test_a_perfect_order_of_few_systems_is_not_certain():
    found = over_systems([1, 2, 3, 4, 5], [1, 2, 3, 4, 9])
    assert (found["kendall"].value, found["kendall"].high) == (1, 1)
    assert found["kendall"].low < 0.3
    assert over_systems([1, 2, 3], [1, 2, 4])["pearson"][2:4] == (-1, 1)


def test_means_that_differ_by_rounding_are_tied():
    found = over_systems([1, 2, 3], [0.3, 0.1 + 0.2, 1])
    assert found["kendall"].value == pytest.approx(stats.kendalltau([1, 2, 3], [0, 0, 1]).statistic)


@pytest.mark.parametrize("cells", [1 << 20, 100])
def test_an_interval_over_items_is_the_jackknife_over_documents(monkeypatch, cells):
    monkeypatch.setattr(item_level, "_CELLS_AT_A_TIME", cells)
    random = np.random.default_rng(5)
    item = np.repeat(np.arange(15), 3)
    document = np.repeat([0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 5, 5, 6, 7, 7], 3)
    human = random.integers(1, 6, 45).astype(float)
    scores = (human + random.normal(0, 2, 45)).round()

    def slow(name, kept):
        if name == "pairwise_accuracy":
            return 2 * slow_accuracy(scores[kept], human[kept], item[kept]) - 1
        return SCIPY[name](scores[kept], human[kept]).statistic

    freedom = 1 / ((np.bincount(document) / 45) ** 2).sum() - 1
    for name, found in over_items(scores, human, item, document).items():
        z = np.arctanh(slow(name, document >= 0))
        without = np.arctanh([slow(name, document != each) for each in range(8)])
        error = np.sqrt(7 / 8 * ((without - z) ** 2).sum())
        ends = np.tanh(stats.t.interval(0.95, freedom, z, error))
        assert found[2:4] == pytest.approx((ends + 1) / 2 if "accuracy" in name else ends)


def test_intervals_over_items_cover_where_documents_differ():
    # Documents and outputs each add a variance of 1 to both sides, and share half of it.
    random, covered = np.random.default_rng(7), []
    document = np.repeat(np.arange(15), 6)
    for _study in range(150):
        draws = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 105)
        scores, human = (draws[:90] + draws[90:][document]).T
        found = over_items(scores, human, document, document)
        # For a normal pair with r = 1/2, tau is 1/3.
        truths = {"pearson": 0.5, "kendall": 1 / 3, "pairwise_accuracy": 2 / 3}
        covered.append([found[name].low < each < found[name].high for name, each in truths.items()])
    assert np.mean(covered, axis=0).min() >= 0.91


@pytest.mark.parametrize(
    ("scores", "human", "document", "blank", "has_value"),
    [
        ([1, 2], [1, 2], [0, 1], "too_few_items", False),
        ([0.3, 0.1 + 0.2, 0.3], [1, 2, 3], [0, 1, 2], "constant_score", False),
        ([1, 2, 3], [5, 5, 5], [0, 1, 2], "constant_answers", False),
        ([1, 2, 3], [1, 3, 2], [0, 0, 0], "one_document", True),
        ([1, 2, 3, 4], [0.1, 0.1, 0.1, 2], [0, 1, 2, 3], "one_document", True),
        ([1, 2, 1, 2], [1, 2, 1, 2], [0, 0, 1, 1], "no_variation", True),
    ],
)
def test_too_little_gives_a_reason_and_no_interval(scores, human, document, blank, has_value):
    found = over_items(scores, human, document, document)
    for name in SCIPY:
        assert found[name].blank == blank
        assert np.isnan(found[name].value) != has_value
        assert np.isnan(found[name][2:4]).all()
