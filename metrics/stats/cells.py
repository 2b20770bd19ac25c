"""Comparisons of systems on the means of topic–system cells. Codes are integers from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from metrics.stats.estimate import (
    Blank,
    Codes,
    Estimate,
    Flags,
    Floats,
    cross,
    distinct,
    magnitude,
    ratio,
    sums_by,
    without_rounding,
)
from metrics.stats.variances import Spread, pair_variances

# With less of a degree of freedom than this, a system's residuals say nothing of its variance.
LEAST_DF = 0.5
# The fit is dense, so it takes no effect with more levels than this, other than topic.
MOST_LEVELS = 300
# With this many degrees of freedom left, an effect for each position costs next to no power.
_AMPLE_DF = 30
# Otherwise they are fitted where an F-test at this level finds more in them than a trend.
_BEYOND_TREND = 0.1
_TOLERANCE = 1e-8
_SWEEPS = 1000


class Cells(NamedTuple):
    """Each cell's mean, and for each system how far the judges of one cell differ."""

    means: Floats
    among_judges: Spread | None = None

    @classmethod
    def of(cls, values: Floats, cell: Codes, judge: Codes, system: Codes, systems: int) -> "Cells":
        """From blocks. A mean is what the cell's whole group would give, had nobody stopped.

        Otherwise a lenient judge who stopped early would favour the systems that came first.
        """
        judge, scale = cross(judge), magnitude(values)
        in_cell, by_judge = np.bincount(cell), np.bincount(judge)
        leniency = np.zeros(len(by_judge))
        for _sweep in range(_SWEEPS):
            means = np.bincount(cell, values - leniency[judge]) / in_cell
            residuals = values - leniency[judge] - means[cell]
            step = np.bincount(judge, residuals) / by_judge
            if not without_rounding(step, scale / 100).any():
                break
            leniency += step
        room = (1 - 1 / in_cell[cell]) * (1 - 1 / by_judge[judge])
        squares = sums_by(system, without_rounding(residuals, scale) ** 2, systems)
        return cls(means, Spread(squares, np.bincount(system, room, systems).astype(float)))


class CellModel:
    """Least squares on the cells of a balanced plan, in which each cell goes to one group.

    The effects are system, topic and group, and position where the plan has room for it. A small
    plan cannot spare a degree of freedom for each position, so it starts from a trend in their
    logarithm, as practice gives. The fits depend on the layout alone.
    """

    def __init__(
        self,
        system: Codes,
        topic: Codes,
        group: Codes,
        position: Codes | None = None,
        *,
        systems: int | None = None,
    ) -> None:
        count = int(system.max(initial=-1)) + 1 if systems is None else systems
        self._system, self._topic = system, cross(topic)
        self._cells = np.bincount(system, minlength=count)
        self._groups = distinct(system, group, count)
        plain = _Fit.of(system, self._topic, [_levels(group)], count)

        def with_room(columns: Floats) -> _Fit | None:
            fit = _Fit.of(system, self._topic, [_levels(group), columns], count)
            left, before = round(fit.df.sum()), round(plain.df.sum())
            has_room = np.count_nonzero(self._cells) <= left < before
            return fit if has_room and np.array_equal(fit.testable, plain.testable) else None

        usual = fuller = None
        if position is not None and len(np.unique(position)) <= MOST_LEVELS:
            usual = fuller = with_room(_levels(position))
            if not fuller or round(fuller.df.sum()) < _AMPLE_DF:
                usual = with_room(np.log1p(cross(position))[:, None]) or fuller
        self.uses_position = usual is not None
        self._fit = usual or plain
        self._fuller = fuller or self._fit

    @property
    def testable(self) -> Flags:
        """At [a, b], whether the plan tells these systems' effects from the others, with error."""
        return self._fit.testable

    @property
    def residual_df(self) -> Floats:
        """Each system's part of the degrees of freedom for error."""
        return self._fit.df

    @property
    def unit_variance(self) -> Floats:
        """At [a, b], the variance of the difference if a cell's error has variance 1."""
        return self._fit.unit_variance

    def shifts(self, means: Floats, plain: Floats) -> Floats:
        """What adjusting adds to each system's mean of the `plain` cell means.

        Among the systems that the plan links, the shifts cancel.
        """
        fit, effects, _residuals = self._fitted(means)
        present = self._cells > 0
        totals = sums_by(self._system, plain, len(present))
        gaps = np.nan_to_num(effects - ratio(totals, self._cells))
        linked = fit.estimable & present
        return without_rounding(gaps - ratio(linked @ gaps, linked.sum(axis=1)), magnitude(totals))

    def differences(self, cells: Cells) -> Estimate:
        """At [a, b], system a's effect less system b's."""
        fit, effects, residuals = self._fitted(cells.means)
        errors = Spread(sums_by(self._system, residuals**2, len(effects)), fit.df)
        variance, df = pair_variances(errors, cells.among_judges)
        units = np.minimum(self._cells, self._groups)
        estimate = Estimate.of(
            without_rounding(np.subtract.outer(effects, effects), magnitude(cells.means)),
            variance * fit.unit_variance,
            df,
            np.minimum.outer(units, units),
            {Blank.TOO_FEW_CELLS: ~fit.testable},
        )
        absent = self._cells == 0
        return estimate.withheld(~fit.estimable, Blank.CONFOUNDED).withheld(
            np.logical_or.outer(absent, absent), Blank.NO_ANSWERS
        )

    def _fitted(self, means: Floats) -> tuple["_Fit", Floats, Floats]:
        """The fit that suits these means, the systems' effects and the residuals."""
        within = _within(self._topic, means[:, None])[:, 0]

        def solved(fit: _Fit) -> tuple[_Fit, Floats, Floats]:
            effects = fit.inverse @ (fit.design.T @ within)
            residuals = without_rounding(within - fit.design @ effects, magnitude(means))
            return fit, effects[: len(self._cells)], residuals

        usual, fuller = solved(self._fit), solved(self._fuller)
        left = round(self._fuller.df.sum())
        spent = round(self._fit.df.sum()) - left
        if spent > 0:
            error, gain = np.sum(fuller[2] ** 2), np.sum(usual[2] ** 2 - fuller[2] ** 2)
            if gain / spent > special.fdtri(spent, left, 1 - _BEYOND_TREND) * error / left:
                return fuller
        return usual


@dataclass(frozen=True)
class _Fit:
    """Topics, which may be many, are taken out of the design by subtracting their means."""

    design: Floats
    inverse: Floats
    df: Floats  # each system's part of the residual degrees of freedom
    unit_variance: Floats  # of each difference, were the error variance 1
    estimable: Flags

    @classmethod
    def of(cls, system: Codes, topic: Codes, others: Sequence[Floats], systems: int) -> "_Fit":
        design = _within(topic, np.hstack([np.eye(systems)[system], *others]))
        roots, axes = np.linalg.eigh(design.T @ design)
        kept = roots > _TOLERANCE
        inverse = axes[:, kept] / roots[kept] @ axes[:, kept].T
        leverage = 1 / np.bincount(topic)[topic] + np.sum(design @ inverse * design, axis=1)
        # A difference is estimable when no direction that the data leave free can change it.
        free = axes[:systems, ~kept]
        return cls(
            design=design,
            inverse=inverse,
            df=np.bincount(system, 1 - leverage, systems).astype(float),
            unit_variance=_of_differences(inverse[:systems, :systems]),
            estimable=_of_differences(free @ free.T) < _TOLERANCE,
        )

    @property
    def testable(self) -> Flags:
        enough = self.df > LEAST_DF - _TOLERANCE
        return (
            self.estimable & np.logical_and.outer(enough, enough) & ~np.eye(len(enough), dtype=bool)
        )


def _levels(factor: Codes) -> Floats:
    return np.equal.outer(factor, np.unique(factor)).astype(float)


def _within(topic: Codes, columns: Floats) -> Floats:
    sizes = np.bincount(topic)
    sums = np.zeros((len(sizes), columns.shape[1]))
    np.add.at(sums, topic, columns)
    return columns - (sums / sizes[:, None])[topic]


def _of_differences(covariance: Floats) -> Floats:
    return np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance


def paired_differences(cell_means: Floats) -> Estimate:
    """The paired t for a table of systems by topics, each pair on the topics that both have."""
    systems, scale = len(cell_means), magnitude(cell_means)
    mean, variance, count = np.full((3, systems, systems), np.nan)
    for system, row in enumerate(cell_means):
        gaps = row - cell_means
        count[system] = np.count_nonzero(~np.isnan(gaps), axis=1)
        mean[system] = ratio(np.nansum(gaps, axis=1), count[system])
        deviations = without_rounding(gaps - mean[system][:, None], scale)
        variance[system] = ratio(np.nansum(deviations**2, axis=1), count[system] - 1)
    return Estimate.of(
        without_rounding(mean, scale),
        ratio(variance, count),
        count - 1,
        count,
        {Blank.ONE_DOCUMENT: count < 2},
    ).withheld(count == 0, Blank.CONFOUNDED)
