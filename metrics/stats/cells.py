"""Comparisons of systems on the means of topic–system cells. Codes are integers from 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    without_rounding,
)

# With less of a degree of freedom than this, a system's residuals say nothing of its variance.
LEAST_DF = 0.5
# The fit is dense, so it takes no effect with more levels than this, other than topic.
MOST_LEVELS = 300
_TOLERANCE = 1e-8


class CellModel:
    """Least squares on the cells of a balanced plan, in which each cell goes to one group.

    The effects are system, topic and group, and position where the plan has room for it. The fit
    depends on the layout alone, so one model serves many measures, or many simulated studies.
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
        self._fit = _Fit.of(system, self._topic, [group], count)
        self.uses_position = False
        if position is not None and len(np.unique(position)) <= MOST_LEVELS:
            fuller = _Fit.of(system, self._topic, [group, position], count)
            left, before = round(fuller.df.sum()), round(self._fit.df.sum())
            has_room = np.count_nonzero(self._cells) <= left < before
            if has_room and np.array_equal(fuller.testable, self._fit.testable):
                self._fit, self.uses_position = fuller, True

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

    def differences(self, cell_means: Floats) -> Estimate:
        """At [a, b], system a's effect less system b's.

        Each system has its own error variance: pooling them finds false winners where one system
        varies more than the rest.
        """
        fit, count, scale = self._fit, len(self._cells), magnitude(cell_means)
        within = _within(self._topic, cell_means[:, None])[:, 0]
        effects = fit.inverse @ (fit.design.T @ within)
        residuals = without_rounding(within - fit.design @ effects, scale)
        error = ratio(np.bincount(self._system, residuals**2, count), fit.df)
        both, spread = np.add.outer(error, error), ratio(error**2, fit.df)
        difference = without_rounding(np.subtract.outer(effects[:count], effects[:count]), scale)
        units = np.minimum(self._cells, self._groups)
        estimate = Estimate.of(
            difference,
            both / 2 * fit.unit_variance,
            ratio(both**2, np.add.outer(spread, spread)),
            np.minimum.outer(units, units),
            {Blank.TOO_FEW_CELLS: ~fit.testable},
        )
        absent = self._cells == 0
        return estimate.withheld(~fit.estimable, Blank.CONFOUNDED).withheld(
            np.logical_or.outer(absent, absent), Blank.NO_ANSWERS
        )


@dataclass(frozen=True)
class _Fit:
    """Topics, which may be many, are taken out of the design by subtracting their means."""

    design: Floats
    inverse: Floats
    df: Floats  # each system's part of the residual degrees of freedom
    unit_variance: Floats  # of each difference, were the error variance 1
    estimable: Flags

    @classmethod
    def of(cls, system: Codes, topic: Codes, factors: Sequence[Codes], systems: int) -> "_Fit":
        levels = [np.equal.outer(system, np.arange(systems))]
        levels += [np.equal.outer(factor, np.unique(factor)) for factor in factors]
        design = _within(topic, np.hstack(levels).astype(float))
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
