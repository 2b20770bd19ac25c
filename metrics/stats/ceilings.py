"""Near the top of a scale, a sample that missed a system's rare failures makes it look the better.

Let one system always score 95, and another 100 but for one output in twenty that scores 0. They are
equal, yet one study of 30 documents in five meets no failure, and t then has no doubt.
"""

import numpy as np
from scipy import special

from metrics.stats.estimate import Codes, Floats, ratio

# The part of the scale in which most of a system's answers must lie for it to be checked.
_TOP = 0.1
_USUAL_TOPS = (1, 3, 4, 5, 6, 7, 10, 100)


def likely_scale(values: Floats) -> tuple[float, float] | None:
    """The shortest usual scale that holds the values, for a table that does not state its own."""
    top = next((each for each in _USUAL_TOPS if each >= values.max(initial=0)), None)
    if top is None or values.min(initial=0) < 0:
        return None
    return (1 if 1 < top < 100 and values.min() >= 1 else 0), top


def missed_failures_p(
    values: Floats, system: Codes, output: Codes, gaps: Floats, scale: tuple[float, float]
) -> Floats:
    """At [a, b], the chance that the leader would show so few failures, had it enough to tie.

    A failure is an output at the bottom of the scale. The leader has shown as many as would give
    the spread of its outputs. It is NaN where the leader is not near the top.
    """
    systems, (bottom, top) = len(gaps), scale
    near = np.bincount(system, values >= top - _TOP * (top - bottom), systems)
    crowded = 2 * near > np.bincount(system, minlength=systems)
    _, first, output = np.unique(output, return_index=True, return_inverse=True)
    owner, scores = system[first], np.bincount(output, values) / np.bincount(output)
    outputs = np.bincount(owner, minlength=systems)
    means = ratio(np.bincount(owner, scores, systems), outputs)
    spread = ratio(np.bincount(owner, (scores - means[owner]) ** 2, systems), outputs)
    # Failures at a rate r, which each lose `fall`, have a variance of r · (1 − r) · fall².
    height = means - bottom
    rate = ratio(spread, spread + height**2)
    needed = np.clip(rate[:, None] + ratio(gaps * (1 - rate[:, None]), height[:, None]), 0, 1)
    seen = (outputs * rate)[:, None]
    p = special.betainc(outputs[:, None] - seen, seen + 1, 1 - needed)
    p = np.where(crowded[:, None] & (gaps > 0), p, np.nan)
    return np.fmax(p, p.T)
