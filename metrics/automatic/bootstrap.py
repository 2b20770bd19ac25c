"""Intervals and paired comparisons for any score, by resampling its additive statistics.

The bootstrap gives a standard error, which is then read against Student's t. Counting resamples
instead would give no p under 1/1000, and Holm's adjustment for twelve systems needs 0.05/66; and
percentiles make intervals too narrow where there are few documents.
"""

import math
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.metric import Floats
from metrics.automatic.series import Series
from metrics.errors import InputError
from metrics.i18n import gettext as _
from metrics.stats.multiplicity import holm

RESAMPLES = 1000
SEED = 1
FEWEST_RESAMPLES, MOST_RESAMPLES = 100, 100_000
# Resamples are drawn in blocks of about this many units, to bound the memory.
BLOCK = 1 << 20
# A spread this small is rounding.
TINY = 1e-10

Rows = NDArray[np.intp]


class Interval(NamedTuple):
    system: str
    metric: str
    value: float
    signature: str
    low: float
    high: float
    test: str
    note: str


class Comparison(NamedTuple):
    criterion: str
    condition: str
    measure: str
    system_a: str
    system_b: str
    difference: float
    low: float
    high: float
    p: float
    p_adjusted: float
    test: str
    # The number of segments or documents that were resampled.
    n: int
    note: str
    signature: str


class Estimate(NamedTuple):
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    note: str = ""


def check_settings(resamples: int, seed: int) -> None:
    problems = []
    if not FEWEST_RESAMPLES <= resamples <= MOST_RESAMPLES:
        limits = {"low": FEWEST_RESAMPLES, "high": MOST_RESAMPLES}
        problems.append(_("The number of resamples must be from %(low)d to %(high)d.") % limits)
    if seed < 0:
        problems.append(_("The seed must not be negative."))
    if problems:
        raise InputError(*problems)


class Draws:
    """The scores of some series over some items, in each of the same resamples."""

    def __init__(
        self, series: Sequence[Series], rows: Rows, units: Rows, resamples: int, seed: int
    ) -> None:
        _units, unit, sizes = np.unique(units[rows], return_inverse=True, return_counts=True)
        self.units = len(sizes)
        self.values = {each: each.value_over(rows) for each in series}
        if self.units < 2:
            return
        # A few long documents among short ones are worth fewer than their number.
        self._worth = sizes.sum() ** 2 / (sizes**2).sum()
        statistics = np.hstack([each.statistics_of(rows) for each in series])
        by_unit = np.add.reduceat(statistics[np.argsort(unit)], np.cumsum(sizes) - sizes)
        random = np.random.default_rng(seed)
        step = max(BLOCK // self.units, 1)
        totals = np.vstack(
            [
                _times_drawn(random, min(step, resamples - start), self.units) @ by_unit
                for start in range(0, resamples, step)
            ]
        )
        ends = np.cumsum([each.statistics.shape[1] for each in series])
        self._scores = {
            each: each.metric.aggregate(part)
            for each, part in zip(series, np.split(totals, ends[:-1], axis=1), strict=True)
        }

    def estimate(self, one: Series, other: Series | None = None) -> tuple[float, Estimate]:
        """A score, or its lead over another, with its interval and the p-value of its being 0."""
        from scipy.special import stdtr, stdtrit

        value = self.values[one] - (self.values[other] if other else 0)
        if self.units < 2:
            note = _("There are not two segments or documents to resample.")
            return value if self.units else math.nan, Estimate(note=note)
        spread = np.std(self._scores[one] - (self._scores[other] if other else 0), ddof=1)
        if spread < TINY and other and abs(value) < TINY:
            return value, Estimate(value, value, 1.0)
        if spread < TINY:
            note = _("Every resample gives the same value, so its uncertainty is unknown.")
            return value, Estimate(note=note)
        freedom = self._worth - 1
        error = spread * math.sqrt(self._worth / freedom)
        margin = float(stdtrit(freedom, 0.975) * error)
        p = float(2 * stdtr(freedom, -abs(value) / error))
        return value, Estimate(value - margin, value + margin, p)


def _times_drawn(random: np.random.Generator, resamples: int, units: int) -> Floats:
    drawn = random.integers(units, size=(resamples, units))
    drawn += np.arange(resamples)[:, None] * units
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


class Bootstrap:
    def __init__(self, parents: Sequence[Hashable], resamples: int, seed: int) -> None:
        check_settings(resamples, seed)
        self._resamples, self._seed = resamples, seed
        first: dict[Hashable, int] = {}
        self._units = np.array(
            [
                # A parent that is not itself is the NaN of an empty cell.
                row if each in (None, "") or each != each else first.setdefault(each, row)
                for row, each in enumerate(parents)
            ]
        )
        unit = "documents" if first else "segments"
        self._test = f"bootstrap over {unit} ({resamples} resamples; seed {seed})"

    def intervals(self, series: Sequence[Series]) -> list[Interval]:
        intervals = []
        estimates = self._estimates([(each,) for each in series])
        for each, (_value, estimate, _units) in zip(series, estimates, strict=True):
            low, high = np.clip([estimate.low, estimate.high], *each.metric.limits).tolist()
            score = (each.system, str(each.metric), each.value, each.signature)
            intervals.append(Interval(*score, low, high, self._test, estimate.note))
        return intervals

    def comparisons(self, series: Sequence[Series]) -> list[Comparison]:
        families: dict[str, list[Series]] = {}
        for each in series:
            families.setdefault(str(each.metric), []).append(each)
        pairs = [pair for family in families.values() for pair in combinations(family, 2)]
        tested = [(one, other) for one, other in pairs if one.is_comparable_with(other)]
        found = dict(zip(tested, self._estimates(tested), strict=True))
        note = _(
            "The two were not scored against the same references, so they are not compared. "
            "A reference is never scored against itself."
        )
        estimates = [found.get(pair, (math.nan, Estimate(note=note), 0)) for pair in pairs]
        names = np.array([str(one.metric) for one, _other in pairs])
        adjusted = np.array([estimate.p for _value, estimate, _units in estimates])
        for name in families:
            adjusted[names == name] = holm(adjusted[names == name])
        return [
            Comparison(
                criterion="",
                condition="",
                measure=str(one.metric),
                system_a=one.system,
                system_b=other.system,
                difference=difference,
                low=estimate.low,
                high=estimate.high,
                p=estimate.p,
                p_adjusted=p_adjusted,
                test=f"paired {self._test}",
                n=units,
                note=estimate.note or _caveat(one, other),
                signature=one.signature,
            )
            for (one, other), (difference, estimate, units), p_adjusted in zip(
                pairs, estimates, adjusted.tolist(), strict=True
            )
        ]

    def _estimates(self, asked: Sequence[tuple[Series, ...]]) -> list[tuple[float, Estimate, int]]:
        """Whatever is asked about the same items is answered from one set of resamples."""
        groups: dict[bytes, list[tuple[Series, ...]]] = {}
        for involved in asked:
            rows = involved[0].counted_rows
            rows = rows[np.isin(rows, involved[-1].counted_rows)]
            groups.setdefault(rows.tobytes(), []).append(involved)
        found: dict[tuple[Series, ...], tuple[float, Estimate, int]] = {}
        for shared, group in groups.items():
            series = list(dict.fromkeys(each for involved in group for each in involved))
            rows = np.frombuffer(shared, np.intp)
            draws = Draws(series, rows, self._units, self._resamples, self._seed)
            found |= {involved: (*draws.estimate(*involved), draws.units) for involved in group}
        return [found[involved] for involved in asked]


def _caveat(one: Series, other: Series) -> str:
    if not np.array_equal(one.counted_rows, other.counted_rows):
        return _("The two are compared on the items that both have.")
    return ""
