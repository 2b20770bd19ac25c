"""Each system's error variance, steadied by those of the other systems.

One pooled variance finds false winners where a system varies more than the rest, and a small plan
has too few cells for one variance a system. So each is shrunk toward the pooled one: far where the
systems look alike, and little where they do not.
"""

from typing import NamedTuple

import numpy as np

from metrics.stats.estimate import Floats, ratio

# The most that the pooled variance counts for, in degrees of freedom: this many or, if that is
# more, a system's own. It is twice a system's own where the judges of one cell can warn of an
# erratic system. benchmarks/calibration.py measures what these numbers give.
_PRIOR_DF = 4


class Spread(NamedTuple):
    """For each system, a sum of squared residuals and its degrees of freedom."""

    squares: Floats
    df: Floats

    @property
    def pooled(self) -> float:
        return float(ratio(self.squares.sum(), self.df.sum()))

    @property
    def known(self) -> int:
        """How many systems have residuals."""
        return int(np.count_nonzero(self.df > 1e-8))

    @property
    def relative(self) -> Floats:
        """Each system's variance as a multiple of the pooled one, or 1 where nothing tells."""
        return np.nan_to_num(ratio(self.squares, self.df.round(8) * self.pooled), nan=1)

    @property
    def unevenness(self) -> float:
        """How far the variances differ, as a multiple of what chance gives, and at least 1."""
        return max(float(self.df @ (self.relative - 1) ** 2) / 2 / max(self.known - 1, 1), 1)


def pair_variances(errors: Spread, among_judges: Spread | None = None) -> tuple[Floats, Floats]:
    """At [a, b], the mean of two systems' variances, and its degrees of freedom.

    A system on which the judges of a cell differ much is expected to have large errors too.
    """
    own_df = errors.df.sum() / max(errors.known, 1)
    expected, most = np.full(len(errors.df), errors.pooled), own_df
    if among_judges and among_judges.pooled > 0:
        expected *= 1 + (1 - 1 / among_judges.unevenness) * (among_judges.relative - 1)
        most *= 2
    prior_df = 1 / (1 / max(most, _PRIOR_DF) + (errors.unevenness - 1) / max(own_df, 1e-8))
    variance = (prior_df * expected + errors.squares) / (prior_df + errors.df)
    mean = np.add.outer(variance, variance) / 2

    # Satterthwaite's formula: a pair's variance weighs every system's through the pooled one,
    # and the pair's own two once more.
    own = errors.df / (prior_df + errors.df) / 2
    borrowed = 1 - np.add.outer(own, own)
    in_pool, noise = ratio(errors.df, errors.df.sum()), np.nan_to_num(ratio(variance**2, errors.df))
    once_more = (own**2 * noise)[:, None] + 2 * borrowed * (own * in_pool * noise)[:, None]
    spread = borrowed**2 * (in_pool**2 @ noise) + once_more + once_more.T
    return mean, np.minimum(ratio(mean**2, spread), errors.df.sum())
