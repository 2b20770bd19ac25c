"""One statistic of how a score agrees with people, and its interval on Fisher's scale."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from metrics.stats.estimate import ROUNDING, Floats, magnitude, ratio

CORRELATIONS = ("pearson", "spearman", "kendall")
ACCURACY, SOFT_ACCURACY = "pairwise_accuracy", "soft_pairwise_accuracy"
FEWEST_TO_CORRELATE = 3


class Blank(StrEnum):
    """Why a statistic has no value, or no interval."""

    TOO_FEW_SYSTEMS = "too_few_systems"
    TOO_FEW_ITEMS = "too_few_items"
    CONSTANT_SCORE = "constant_score"
    CONSTANT_ANSWERS = "constant_answers"
    NO_PAIRS = "no_pairs"
    UNTESTED = "untested"
    ONE_DOCUMENT = "one_document"
    NO_VARIATION = "no_variation"


class Finding(NamedTuple):
    statistic: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    blank: str = ""


def why_constant(scores: Floats, human: Floats) -> Blank | None:
    for values, reason in ((human, Blank.CONSTANT_ANSWERS), (scores, Blank.CONSTANT_SCORE)):
        if np.ptp(values) <= ROUNDING * magnitude(values):
            return reason
    return None


def pearson(x: Floats, y: Floats, kept: ArrayLike = True) -> Floats:
    """Along the last axis, over the places that are kept. NaN where either side is constant."""
    x, y, weight = np.broadcast_arrays(x, y, kept)
    count = weight.sum(axis=-1, keepdims=True)
    x, y = (weight * (v - ratio((weight * v).sum(axis=-1, keepdims=True), count)) for v in (x, y))
    xy, xx, yy = (np.einsum("...i,...i", *pair) for pair in ((x, y), (x, x), (y, y)))
    return np.clip(ratio(xy, np.sqrt(xx) * np.sqrt(yy)), -1, 1)


def fisher(statistic: str, values: ArrayLike, n: float) -> Floats:
    """Fisher's z, on which these statistics are nearly normal. `n` counts the things ordered.

    A perfect order would be infinite, and so certain however few it ranks. It counts as half a
    swap of neighbours short of perfect.
    """
    values = np.asarray(values)
    if statistic == "pearson":
        short = ROUNDING
    else:
        short = 6 / (n * (n * n - 1)) if statistic == "spearman" else 2 / (n * (n - 1))
    if statistic in (ACCURACY, SOFT_ACCURACY):
        values = 2 * values - 1
    return np.arctanh(np.clip(values, -1 + max(short, ROUNDING), 1 - max(short, ROUNDING)))


def with_interval(statistic: str, value: float, n: float, margin: float) -> Finding:
    """`margin` is on Fisher's scale."""
    ends = np.tanh(fisher(statistic, value, n) + np.array([-margin, margin]))
    low, high = (ends + 1) / 2 if statistic in (ACCURACY, SOFT_ACCURACY) else ends
    return Finding(statistic, float(value), float(min(low, value)), float(max(high, value)))
