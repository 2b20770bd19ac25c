"""What many comparisons at once allow one to say."""

from string import ascii_lowercase

import numpy as np
from numpy.typing import ArrayLike, NDArray


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's adjusted p-values, in the order given. A NaN stays, and is no part of the family."""
    p = np.asarray(p_values, dtype=float)
    flat = p.ravel()
    tested = np.count_nonzero(~np.isnan(flat))
    order = np.argsort(flat, kind="stable")[:tested]
    adjusted = np.full(flat.shape, np.nan)
    adjusted[order] = np.maximum.accumulate(flat[order] * np.arange(tested, 0, -1)).clip(max=1)
    return adjusted.reshape(p.shape)


def clusters(better: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Numbers from 1 for systems given best first, where better[a, b] means a surely beats b.

    A new cluster starts only where every system above beats every system below.
    """
    ends = [better[:cut, cut:].all() for cut in range(1, len(better))]
    return np.cumsum([1, *ends])[: len(better)]


def letters(different: NDArray[np.bool_]) -> list[str]:
    """Letters for systems given best first: two share a letter unless they surely differ."""
    alike = ~different
    np.fill_diagonal(alike, True)
    uncovered = alike.copy()
    found = [""] * len(alike)
    used = 0
    for first in range(len(alike)):
        while uncovered[first].any():
            members, candidates = [first], alike[first].copy()
            candidates[first] = False
            for other in np.argsort(~uncovered[first], kind="stable"):
                if candidates[other]:
                    members.append(int(other))
                    candidates &= alike[other]
            uncovered[np.ix_(members, members)] = False
            round_, letter = divmod(used, len(ascii_lowercase))
            for member in members:
                found[member] += ascii_lowercase[letter] + (str(round_ + 1) if round_ else "")
            used += 1
    return found
