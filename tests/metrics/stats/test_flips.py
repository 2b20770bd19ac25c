from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from metrics.stats.flips import flip_p
from metrics.stats.jackknife import jackknife_means


def by_enumeration(terms):
    sums = np.abs(np.array(list(product([-1, 1], repeat=len(terms)))) @ terms)
    tied = np.isclose(sums, abs(sum(terms)))
    return np.mean((sums > abs(sum(terms))) & ~tied) + np.mean(tied) / 2


def compared(gaps, **options):
    """Two systems whose answers differ by these gaps, a document each."""
    system, document = np.indices((2, len(gaps))).reshape(2, -1)
    values = np.r_[gaps, np.zeros(len(gaps))] + document % 3
    codes = system, 0 * system, document
    return jackknife_means(values, *codes, these_judges=True, **options).differences()


@pytest.mark.parametrize(
    "gaps",
    [
        [3, 2, 2, 1, 1, 1, 3, 2, 1, -1, 2, 1, 3, 1],
        [3, 2, -2, 1, 1, -1, 3, 2, 1, -1, 2, 1, -3, 1],
        [1] * 11 + [-1, 0, 0],
        [1] * 9 + [0] * 5,
    ],
)
def test_it_agrees_with_trying_every_pattern_of_signs(gaps):
    found = compared(gaps, coarse=True)
    assert found.flip_p[0, 1] == pytest.approx(by_enumeration(gaps), rel=0.3)
    assert found.p[0, 1] == max(found.flip_p[0, 1], compared(gaps).p[0, 1])


def test_choices_between_two_systems_get_the_exact_sign_test():
    gaps = [1] * 12 + [-1] * 4
    assert compared(gaps).p[0, 1] < 0.05
    found = compared(gaps, coarse=True)
    assert found.p[0, 1] == pytest.approx(stats.binomtest(12, 16).pvalue)
    assert (found.low[0, 1], found.high[1, 0]) == (0, 0)


def test_no_result_is_rarer_than_all_documents_agreeing():
    assert compared([1, 1, 2, 1, 1], coarse=True).p[0, 1] == 2 / 2**5


def test_systems_on_different_documents_are_measured_from_their_common_mean():
    values = np.array([1.0] * 5 + [0] * 2 + [1] + [0] * 4)
    system = np.repeat([0, 1], [7, 5])
    found = jackknife_means(
        values, system, 0 * system, np.arange(12), these_judges=True, coarse=True
    )
    terms = (values - (5 / 7 + 1 / 5) / 2) * np.where(system, -1 / 5, 1 / 7)
    expected = flip_p(terms[None], np.array([12]))[0]
    assert found.differences().flip_p[0, 1] == pytest.approx(expected)


def test_many_documents_are_left_to_t():
    assert np.isnan(compared([1, 0, -1, 1] * 30, coarse=True).flip_p).all()


@given(st.lists(st.integers(-3, 3), min_size=3, max_size=25).filter(lambda gaps: np.ptp(gaps)))
def test_the_interval_leaves_out_zero_exactly_when_the_test_rejects(gaps):
    found = compared(gaps, coarse=True)
    assert 0 < found.p[0, 1] == found.p[1, 0] <= 1
    assert (found.p[0, 1] < 0.05) == (found.low[0, 1] > 0 or found.high[0, 1] < 0)
