"""Groups of documents taken together."""

import numpy as np
import pytest

from metrics.stats.estimate import Estimate
from metrics.stats.groups import equal_weight_mean


def test_a_small_group_that_happens_not_to_vary_still_has_an_error():
    """Answers of variance 1, in groups of 98 and 2."""
    large, small, pooled = (
        Estimate.of(np.array([4.0]), np.array([variance]), n - 1, n, {})
        for variance, n in ((1 / 98, 98), (0, 2), (1 / 100, 100))
    )
    mean = equal_weight_mean([large, small], pooled, np.array([0.98, 0.02]), np.eye(2, dtype=bool))
    assert mean.se == pytest.approx(np.sqrt(1 / 98 + 1 / 2) / 2)
