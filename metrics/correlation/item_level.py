"""Does a score order single outputs as people do?

Outputs of one document resemble each other, so an interval comes from a jackknife that leaves out
whole documents. The work grows as n log n in the outputs, where their pairs grow as n².
"""

import math

import numpy as np
from scipy import special

from metrics.correlation.findings import (
    ACCURACY,
    CORRELATIONS,
    FEWEST_TO_CORRELATE,
    Blank,
    Finding,
    fisher,
    pearson,
    why_constant,
    with_interval,
)
from metrics.stats.estimate import ALPHA, ROUNDING, Codes, Floats, cross, ratio

STATISTICS = (*CORRELATIONS, ACCURACY)
# More documents than this are dealt into this many groups, each of which is left out in turn.
MOST_GROUPS = 100
_CELLS_AT_A_TIME = 1 << 20


def item_findings(
    scores: Floats, human: Floats, item: Codes, document: Codes, seed: int
) -> list[Finding]:
    """An entry for each output, and higher is better. Outputs with one `item` are rivals."""
    if len(scores) < FEWEST_TO_CORRELATE:
        return [Finding(name, blank=Blank.TOO_FEW_ITEMS.value) for name in STATISTICS]
    if constant := why_constant(scores, human):
        return [Finding(name, blank=constant.value) for name in STATISTICS]
    document, item = cross(document), cross(item)
    group = np.random.default_rng(seed).permutation(document.max() + 1)[document] % MOST_GROUPS
    x, y = (np.unique(each, return_inverse=True)[1] for each in (scores, human))
    values = {
        **_linear(scores, human, x, y, group),
        "kendall": _kendall(x, y, group),
        ACCURACY: _accuracy(x, y, item, group),
    }
    # A few long documents among short ones are worth fewer than their number.
    freedom = max(len(group) ** 2 / (np.bincount(group) ** 2).sum() - 1, 1)
    return [_finding(name, each, len(group), freedom) for name, each in values.items()]


def _finding(statistic: str, values: Floats, n: int, freedom: float) -> Finding:
    """`values` are the statistic without each group in turn, and then with them all."""
    value, groups = float(values[-1]), len(values) - 1
    if math.isnan(value):
        return Finding(statistic, blank=Blank.NO_PAIRS.value)
    if groups < 2 or np.isnan(values).any():
        return Finding(statistic, value, blank=Blank.ONE_DOCUMENT.value)
    if np.ptp(values) <= ROUNDING:
        return Finding(statistic, value, blank=Blank.NO_VARIATION.value)
    z = fisher(statistic, values, n)
    error = math.sqrt((groups - 1) / groups * ((z[:-1] - z[-1]) ** 2).sum())
    return with_interval(statistic, value, n, special.stdtrit(freedom, 1 - ALPHA / 2) * error)


def _linear(scores: Floats, human: Floats, x: Codes, y: Codes, group: Codes) -> dict[str, Floats]:
    left_out = np.arange(group.max() + 2)
    steps = math.ceil(len(left_out) * len(group) / _CELLS_AT_A_TIME)
    on_values, on_ranks = [], []
    for some in np.array_split(left_out, min(steps, len(left_out))):
        kept = group != some[:, None]
        on_ranks.append(pearson(_ranks(x, group, some), _ranks(y, group, some), kept))
        # Ranks are exact, so they tell where what is left is constant but for rounding.
        on_values.append(pearson(scores, human, kept) + 0 * on_ranks[-1])
    return {"pearson": np.concatenate(on_values), "spearman": np.concatenate(on_ranks)}


def _ranks(codes: Codes, group: Codes, left_out: Codes) -> Floats:
    """A row of mid-ranks for each of some consecutive groups, as they are without that group."""
    every = np.bincount(codes)
    gone = (group >= left_out[0]) & (group <= left_out[-1])
    cells = (group[gone] - left_out[0]) * len(every) + codes[gone]
    lost = np.bincount(cells, minlength=len(left_out) * len(every))
    counts = (every - lost.reshape(len(left_out), -1)).astype(float)
    return (counts.cumsum(axis=1) - counts / 2)[:, codes]


def _kendall(x: Codes, y: Codes, group: Codes) -> Floats:
    """Tau-b. A group takes with it every pair that one of its outputs is in."""
    whole = np.zeros_like(group)
    agreeing, decided_x, decided_y = (
        _without_each(group, 2 * among_all - within_group, int(among_all.sum()))
        for among_all, within_group in (
            (_concordance(x, y, whole), _concordance(x, y, group)),
            (_unlike(x, whole), _unlike(x, group)),
            (_unlike(y, whole), _unlike(y, group)),
        )
    )
    return ratio(agreeing, np.sqrt(decided_x * decided_y))


def _accuracy(x: Codes, y: Codes, item: Codes, group: Codes) -> Floats:
    agreeing, decided = (
        _without_each(group, counts, int(counts.sum()))
        for counts in (_concordance(x, y, item), _unlike(y, item))
    )
    return (1 + ratio(agreeing, decided)) / 2


def _without_each(group: Codes, parts: Codes, total: int) -> Floats:
    return total - np.bincount(group, parts, group.max() + 2).astype(float)


def _unlike(codes: Codes, among: Codes) -> Codes:
    """For each output, how many in its set have another value."""
    same = cross(among, codes)
    return np.bincount(among)[among] - np.bincount(same)[same]


def _concordance(x: Codes, y: Codes, among: Codes) -> Codes:
    """For each output, how many in its set x and y order alike with it, less how many unalike.

    Two values of y first differ in one bit, so the pairs are counted a bit at a time.
    """
    if y.max() > x.max():
        x, y = y, x
    bits, width = int(y.max()).bit_length(), x.max() + 1
    total = np.zeros_like(x)
    for bit in range(bits):
        bucket = (among << bits) | (y >> bit)
        order = np.argsort(bucket * width + x)
        bucket, value = bucket[order], x[order]
        keys, start = bucket * width + value, (bucket ^ 1) * width
        below = keys.searchsorted(start + value) - keys.searchsorted(start)
        above = keys.searchsorted(start + width) - keys.searchsorted(start + value, "right")
        total[order] += np.where(bucket & 1, below - above, above - below)
    return total
