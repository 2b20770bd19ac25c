from itertools import combinations

import numpy as np
import pytest
from nltk.metrics import AnnotationTask, binary_distance, interval_distance
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from metrics.stats.agreement import (
    against_rest,
    cohen_kappa,
    fleiss_kappa,
    kendall_w,
    krippendorff_alpha,
)

_ = np.nan
# From Krippendorff's "Computing Krippendorff's Alpha-Reliability": four observers, twelve units.
TEXTBOOK = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
    [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
]


def long(table):
    table = np.array(table, dtype=float)
    judge, item = np.nonzero(~np.isnan(table))
    return table[judge, item], item, judge


def ratings(judges, items=40):
    rng = np.random.default_rng(judges)
    return (rng.integers(1, 6, items) + rng.integers(-1, 2, (judges, items))).clip(1, 5)


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_gives_the_textbook_values(level, published):
    found = krippendorff_alpha(*long(TEXTBOOK)[:2], level)
    assert (found.value, found.n) == (pytest.approx(published, abs=5e-4), 11)


@pytest.mark.parametrize(
    ("level", "distance"), [("nominal", binary_distance), ("interval", interval_distance)]
)
def test_alpha_agrees_with_nltk(level, distance):
    values, item, judge = long(np.where(np.eye(4, 40) + np.eye(4, 40, 1), np.nan, ratings(4)))
    task = AnnotationTask(zip(judge, item, values, strict=True), distance)
    assert krippendorff_alpha(values, item, level).value == pytest.approx(task.alpha())


def test_fleiss_kappa_agrees_with_statsmodels():
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings(5).T)[0])
    assert fleiss_kappa(*long(ratings(5))[:2]) == (pytest.approx(expected), 40, "")


@pytest.mark.parametrize("judges", [2, 4])
def test_cohen_kappa_is_the_mean_of_scikit_learns_over_pairs(judges):
    expected = np.mean([cohen_kappa_score(*pair) for pair in combinations(ratings(judges), 2)])
    assert cohen_kappa(*long(ratings(judges))) == (pytest.approx(expected), 40, "")


def test_cohen_kappa_passes_over_judges_who_share_few_items():
    table = ratings(3).astype(float)
    table[2, 3:] = table[1, 0] = np.nan
    expected = cohen_kappa_score(table[0, 1:], table[1, 1:])
    assert cohen_kappa(*long(table)) == (pytest.approx(expected), 39, "")


def friedman_w(table):
    judges, items = table.shape
    return stats.friedmanchisquare(*table.T).statistic / (judges * (items - 1))


def test_kendall_w_with_ties_agrees_with_friedmans_statistic():
    assert kendall_w(*long(ratings(4))).value == pytest.approx(friedman_w(ratings(4)))


def test_kendall_w_is_averaged_over_panels_and_scopes():
    table = ratings(5).astype(float)
    table[:2, :10] = table[3:, 10:] = np.nan
    values, item, judge = long(table)
    parts = [friedman_w(table[2:, :10]), friedman_w(table[:3, 10:20]), friedman_w(table[:3, 20:])]
    found = kendall_w(values, item, judge, item // 20)
    assert found.value == pytest.approx(np.average(parts, weights=[10, 10, 20]))


def test_a_judge_is_compared_with_the_mean_of_the_others():
    table = ratings(4)
    found, rest = against_rest(*long(table)), table[1:].mean(axis=0)
    assert found.correlation[0] == pytest.approx(stats.pearsonr(table[0], rest).statistic)
    assert found.difference[0] == pytest.approx(np.mean(table[0] - rest))
    assert found.same[0] == pytest.approx(np.mean(table[1:] == table[0]))


@pytest.mark.parametrize(
    ("table", "reason"), [([[1, 2, 3]], "no_overlap"), ([[0.1] * 7] * 3, "no_variation")]
)
def test_agreement_that_cannot_be_measured_is_blank_with_its_reason(table, reason):
    values, item, judge = long(table)
    found = [krippendorff_alpha(values, item, each) for each in ("nominal", "ordinal", "interval")]
    found += [fleiss_kappa(values, item), cohen_kappa(*long(table)), kendall_w(*long(table))]
    assert all(np.isnan(each.value) and each.blank == reason for each in found)
    assert np.isnan(against_rest(values, item, judge).correlation).all()
