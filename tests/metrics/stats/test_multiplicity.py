import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from metrics.stats.multiplicity import clusters, holm, letters


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(0).random(40).round(2) ** 3
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_an_untested_pair_is_no_part_of_the_family():
    assert holm([0.01, np.nan, 0.04, 0.03]) == pytest.approx(
        [0.03, np.nan, 0.06, 0.06], nan_ok=True
    )
    assert holm([]).shape == (0,)


def relation(size, pairs):
    matrix = np.zeros((size, size), dtype=bool)
    for a, b in pairs:
        matrix[a, b] = True
    return matrix


def test_a_cluster_ends_only_where_all_above_beat_all_below():
    better = relation(4, [(0, 2), (0, 3), (1, 3), (2, 3)])
    assert clusters(better).tolist() == [1, 1, 1, 2]
    assert letters(better | better.T) == ["a", "ab", "b", "c"]


@given(st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))
def test_systems_share_a_letter_exactly_when_they_cannot_be_told_apart(size, density, seed):
    upper = np.triu(np.random.default_rng(seed).random((size, size)) < density, 1)
    found = [set(re.findall(r"[a-z]\d*", each)) for each in letters(upper | upper.T)]
    assert all(found)
    for a, b in combinations(range(size), 2):
        assert found[a].isdisjoint(found[b]) == upper[a, b]
