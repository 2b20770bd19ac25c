"""The sign-flip test, which checks t where a document's answers can take only a few values.

On such answers a large difference leaves little room for variance, so t runs too high just in the
far tail that Holm's adjustment reads. Of twenty documents, let ten favour one system and none the
other: t gives p = 0.0003, while a fair coin does as much with p = 0.002.
"""

import numpy as np
from scipy import special

from metrics.stats.estimate import ROUNDING, Codes, Flags, Floats

# On a longer scale, with more trials of a document or with more documents, t holds its level.
# More judges are no such help, since they may all agree.
MOST_POINTS = 3
MOST_ITEMS = 3
MOST_DOCUMENTS = 100
_STEPS = 25
_NOTHING = 1e-7


def is_coarse(points: int) -> bool:
    """Whether ratings that take this many values need the check. Ranks always do."""
    return points <= MOST_POINTS


def flip_p(terms: Floats, documents: Codes) -> Floats:
    """For each row, the chance that its sum lies as far from 0 if each term's sign is a coin toss.

    A row holds a term for each of its `documents`, and zeros to fill it. Outcomes that tie with
    the sum count half, which keeps the level on average and saves much power. They count in full
    where they are too many for that: if all the terms are of one size, or all agree in sign.
    """
    size = np.sqrt(np.sum(terms**2, axis=1, keepdims=True))
    terms = terms / np.where(size > 0, size, 1)
    terms[np.abs(terms) < _NOTHING] = 0
    tail = np.maximum(_mid_tail(terms), 0.5**documents)
    one_size = np.abs(np.abs(terms).max(axis=1) ** 2 * documents - 1) < _NOTHING
    fewer = np.minimum(np.sum(terms > 0, axis=1), np.sum(terms < 0, axis=1))
    return np.minimum(2 * np.where(one_size, special.bdtr(fewer, documents, 0.5), tail), 1)


def _mid_tail(terms: Floats) -> Floats:
    """By the saddlepoint approximation, which needs no random numbers and holds far into the tail.

    Each row's squares sum to 1.
    """
    total = np.abs(terms.sum(axis=1))
    # Newton's steps rise to the root from below, since the slope of log cosh is concave.
    tilt = total.copy()
    for _step in range(_STEPS):
        lean = np.tanh(tilt[:, None] * terms)
        curvature = np.maximum(np.sum(terms**2 * (1 - lean**2), axis=1), ROUNDING)
        shortfall = total - np.sum(terms * lean, axis=1)
        if np.all(shortfall < 1e-6):
            break
        tilt += shortfall / curvature
    tilted = tilt[:, None] * terms
    exponent = tilt * total - np.sum(np.logaddexp(tilted, -tilted) - np.log(2), axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        root = np.sqrt(2 * exponent)
        tail = special.ndtr(-root - np.log(tilt * np.sqrt(curvature) / root) / root)
    # Where nearly all signs agree the approximation fails, and Chernoff's bound is tight.
    tail = np.where(total < 0.01, special.ndtr(-total), np.minimum(tail, np.exp(-exponent)))
    unanimous = (np.abs(terms).sum(axis=1) - total < _NOTHING) & (total > 0)
    return np.where(unanimous, 0.5 ** (np.count_nonzero(terms, axis=1) + 1), tail)


def flip_pairs(
    scores: Floats, system: Codes, document: Codes, delta: Floats, share: Floats, chosen: Flags
) -> Floats:
    """At [a, b], p from flipping each document's part in the difference, or NaN if not `chosen`.

    The middle arguments are a jackknife's influence by document. A document's part is measured
    from the mean of the two scores, which is what both would be if the systems were equal.
    """
    p = np.full((len(scores), len(scores)), np.nan)
    members, rows = np.flatnonzero(chosen), np.flatnonzero(chosen[system])
    if len(members) < 2:
        return p
    rows = rows[np.argsort(system[rows], kind="stable")]
    member = np.searchsorted(members, system[rows])
    column = np.unique(document[rows], return_inverse=True)[1]
    # The last column stays empty, and pads each system's list of its documents.
    deviations, shares = np.zeros((2, len(members), column.max() + 2))
    deviations[member, column] = np.nan_to_num(delta[rows]) * (1 - share[rows])
    shares[member, column] = share[rows]
    held = np.full((len(members), np.bincount(member).max()), -1)
    held[member, np.arange(len(rows)) - np.searchsorted(member, member)] = column

    pairs = np.transpose(np.triu_indices(len(members), 1))
    for batch in np.array_split(pairs, len(pairs) // 2000 + 1):
        a, b = batch[:, :1], batch[:, 1:]
        only_in_b = np.where(shares[a, held[b[:, 0]]] > 0, -1, held[b[:, 0]])
        involved = np.hstack([held[a[:, 0]], only_in_b])
        gap = scores[members[a]] - scores[members[b]]
        terms = deviations[a, involved] - deviations[b, involved]
        terms += gap * (shares[a, involved] + shares[b, involved]) / 2
        terms[np.abs(terms) < ROUNDING] = 0
        first, second = members[batch.T]
        p[first, second] = p[second, first] = flip_p(terms, np.sum(involved >= 0, axis=1))
    return p
