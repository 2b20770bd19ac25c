"""Does a score order the systems as people do?

Other systems would give another answer, and so would other documents. An interval adds the two
variances: the textbook one for a sample of systems, and a bootstrap's over documents.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from metrics.correlation.findings import (
    ACCURACY,
    CORRELATIONS,
    FEWEST_TO_CORRELATE,
    SOFT_ACCURACY,
    Blank,
    Finding,
    fisher,
    pearson,
    why_constant,
    with_interval,
)
from metrics.stats.estimate import ALPHA, ROUNDING, Floats, magnitude, ratio

STATISTICS = (*CORRELATIONS, ACCURACY, SOFT_ACCURACY)
_Z = float(special.ndtri(1 - ALPHA / 2))


def system_findings(scores: Floats, human: Floats, p_gaps: Floats) -> list[Finding]:
    """Both arrays have a column for each system, and higher is better.

    Their first row is what was found, and the others are the same resamples of the documents.
    `p_gaps` holds, for each pair of systems, the score's one-sided p-value less people's.
    """
    n = scores.shape[1]
    if n < 2:
        return [Finding(name, blank=Blank.TOO_FEW_SYSTEMS.value) for name in STATISTICS]
    constant = why_constant(scores[0], human[0])
    values = _statistics(scores, human)
    variances = {name: _variance(name, each, n) for name, each in values.items()}
    findings = []
    for name, (value, *_resampled) in values.items():
        if name in CORRELATIONS and n < FEWEST_TO_CORRELATE:
            findings.append(Finding(name, blank=Blank.TOO_FEW_SYSTEMS.value))
        elif constant:
            findings.append(Finding(name, blank=constant.value))
        else:
            findings.append(with_interval(name, value, n, _Z * math.sqrt(variances[name])))
    tested = p_gaps[~np.isnan(p_gaps)]
    if constant or not len(tested):
        return [*findings, Finding(SOFT_ACCURACY, blank=(constant or Blank.UNTESTED).value)]
    # It is pairwise accuracy with its steps smoothed, and so varies no more than that does.
    margin = _Z * math.sqrt(variances[ACCURACY])
    return [*findings, with_interval(SOFT_ACCURACY, 1 - np.abs(tested).mean(), n, margin)]


def _statistics(scores: Floats, human: Floats) -> dict[str, Floats]:
    x, y = _orders(scores), _orders(human)
    agreeing = (x * y).sum(axis=(1, 2))
    decided_x, decided_y = (np.abs(each).sum(axis=(1, 2)) for each in (x, y))
    return {
        "pearson": pearson(scores, human),
        # How many a system beats, less how many beat it, is its rank on another scale.
        "spearman": pearson(x.sum(axis=2, dtype=float), y.sum(axis=2, dtype=float)),
        "kendall": ratio(agreeing, np.sqrt(decided_x * decided_y)),
        ACCURACY: (1 + ratio(agreeing, decided_y)) / 2,
    }


def _orders(values: Floats) -> NDArray[np.int8]:
    """At [row, a, b]: 1, −1, or 0 for two means that differ by no more than rounding."""
    ahead = values[:, :, None] > values[:, None, :] + ROUNDING * magnitude(values)
    return ahead.view(np.int8) - ahead.view(np.int8).swapaxes(1, 2)


def _variance(statistic: str, values: Floats, n: int) -> float:
    """Of Fisher's z. Over systems it is Fisher's, Bonett and Wright's, or Fieller's."""
    if statistic == "pearson":
        spread, freedom = 1.0, n - 3
    elif statistic == "spearman":
        spread, freedom = 1 + values[0] ** 2 / 2, n - 3
    else:
        spread, freedom = 0.437, n - 4
    if freedom <= 0 or math.isnan(values[0]):
        return math.inf
    z = fisher(statistic, values[~np.isnan(values)], n)
    # Noise also pulls a correlation toward 0, so this is about the value found and not the mean.
    return spread / freedom + ((z - z[0]) ** 2).mean()
