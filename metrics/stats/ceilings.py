"""Near the top of a scale, a sample that missed a system's rare failures makes it look the better.

Let one system always score 95, and another 100 but for one output in twenty that scores 0. They are
equal, yet one study of 30 documents in five meets no failure, and t then has no doubt.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from metrics.stats.estimate import ALPHA, Codes, Floats, cross, ratio

# The part of the scale in which most of a system's answers must lie for it to be checked.
_TOP = 0.1
_USUAL_TOPS = (1, 3, 4, 5, 6, 7, 10, 100)


def likely_scale(values: Floats) -> tuple[float, float] | None:
    """The shortest usual scale that holds the values, for a table that does not state its own."""
    top = next((each for each in _USUAL_TOPS if each >= values.max(initial=0)), None)
    if top is None or values.min(initial=0) < 0:
        return None
    return (1 if 1 < top < 100 and values.min() >= 1 else 0), top


@dataclass(frozen=True)
class Failures:
    """A failure is an output at the bottom of the scale. Each array has a value for each system.

    A system has shown as many as would give the spread of its outputs. The rate is NaN for one
    that is not near the top, where the spread itself says enough.
    """

    outputs: Codes
    rate: Floats
    # What one failure loses.
    fall: Floats

    @classmethod
    def of(
        cls, values: Floats, system: Codes, item: Codes, systems: int, scale: tuple[float, float]
    ) -> "Failures":
        bottom, top = scale
        near = np.bincount(system, values >= top - _TOP * (top - bottom), systems)
        crowded = 2 * near > np.bincount(system, minlength=systems)
        _, first, output = np.unique(cross(system, item), return_index=True, return_inverse=True)
        owner, scores = system[first], np.bincount(output, values) / np.bincount(output)
        outputs = np.bincount(owner, minlength=systems)
        means = ratio(np.bincount(owner, scores, systems), outputs)
        spread = ratio(np.bincount(owner, (scores - means[owner]) ** 2, systems), outputs)
        # At a rate r, the mean is (1 − r) · fall above the bottom, with variance r(1 − r) · fall².
        rate = np.where(crowded, ratio(spread, spread + (means - bottom) ** 2), np.nan)
        return cls(outputs, rate, ratio(means - bottom, 1 - rate))

    def p(self, gaps: Floats) -> Floats:
        """At [a, b], the chance that the leader shows so few failures, had it enough to tie."""
        outputs, rate, fall = (each[:, None] for each in (self.outputs, self.rate, self.fall))
        needed = np.clip(rate + gaps / fall, 0, 1)
        p = special.betainc(outputs * (1 - rate), outputs * rate + 1, 1 - needed)
        p = np.where(gaps > 0, p, np.nan)
        return np.fmax(p, p.T)

    @property
    def most_missed(self) -> Floats:
        """What the most failures that fit the answers (Clopper–Pearson) would take from a mean."""
        seen = self.outputs * self.rate
        most = special.betaincinv(seen + 1, self.outputs - seen, 1 - ALPHA / 2)
        return (most - self.rate) * self.fall
