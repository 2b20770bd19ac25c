"""What many comparisons at once allow one to say."""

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
