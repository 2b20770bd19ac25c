"""Scores of blocks (one judge, topic and system): by the balanced plan, where the data show one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from metrics.human.columns import codes
from metrics.human.means import finding_of_means
from metrics.human.protocol import Finding, population
from metrics.stats.cells import MOST_LEVELS, CellModel, Cells, paired_differences
from metrics.stats.estimate import (
    Codes,
    Estimate,
    Floats,
    cross,
    magnitude,
    ratio,
    without_rounding,
)
from metrics.stats.jackknife import jackknife_means, judges_are_fixed


def block_places(answers: pd.DataFrame, block: Codes) -> Floats:
    """Each block's place in its judge's sequence, from 1, or NaN where the table does not tell.

    `answers` should hold unfinished and excluded blocks too, since those took their places.
    """
    by_block = answers.groupby(block)
    judge = pd.Series(codes(answers, "participant")).groupby(block).first()
    for column in ("block", "position", "answered_at"):
        starts = by_block[column].min()
        if (
            starts.isna().any()
            or starts.groupby(judge).nunique().max() < judge.value_counts().max()
        ):
            continue
        # A stated place stays right even where the table lacks an earlier block.
        if column == "block" and starts.isin(range(1, answers["topic"].nunique() + 1)).all():
            return starts.to_numpy()
        return starts.groupby(judge).rank(method="min").to_numpy()
    return np.full(len(judge), np.nan)


@dataclass(frozen=True)
class Blocks:
    """Codes for each block, and its `place` in its judge's sequence where the table tells."""

    system: Codes
    judge: Codes
    topic: Codes
    place: Floats
    systems: int
    # What the plan's topics are, for naming the populations.
    unit: str = "topic"

    @classmethod
    def of(cls, blocks: pd.DataFrame, unit: str = "topic") -> "Blocks":
        system, judge, topic = (codes(blocks, name) for name in ("system", "participant", "topic"))
        return cls(system, judge, topic, blocks["block"].to_numpy(), int(system.max()) + 1, unit)

    def finding(self, values: Floats, *, logarithmic: bool = False) -> Finding:
        """For a measure that depends on the judge. A block whose value is NaN is left out."""
        known = ~np.isnan(values)
        fixed = judges_are_fixed(self.system, self.judge) and judges_are_fixed(
            self.system[known], self.judge[known]
        )
        scores = self._intervals(values, fixed)
        if logarithmic:
            values = np.log(np.where(values > 0, values, np.nan))
        finding, shifts = self._by_plan(values, scores) or self._without_plan(values)
        shifts = without_rounding(np.nan_to_num(shifts), magnitude(values))
        adjusted = replace(scores, value=scores.value + shifts)
        if logarithmic and shifts.any():
            # In the ratios that the comparisons test, and on average at the level of the means.
            logs = self._intervals(values, fixed).value
            above = -np.log(ratio(np.exp(logs), scores.value))
            factors = np.nan_to_num(np.exp(shifts + np.nanmean(above) - above), nan=1)
            adjusted = replace(scores, value=scores.value * factors, se=scores.se * factors)
        holds_for = population(fixed, self.unit)
        return replace(finding, scores=scores, adjusted=adjusted, interval_population=holds_for)

    def finding_by_topic(self, values: Floats) -> Finding:
        """For a measure of the texts, which is the same whoever reads them."""
        table = np.full((self.systems, self.topic.max() + 1), np.nan)
        means = pd.Series(values).groupby([self.system, self.topic]).mean()
        table[means.index.get_level_values(0), means.index.get_level_values(1)] = means
        scores, units = self._intervals(values, these_judges=True), f"{self.unit}s"
        finding = Finding(scores, paired_differences(table), self._test("paired_t"), units, units)
        system, topic = np.nonzero(~np.isnan(table))
        if len(system) in (0, table.size):
            return finding
        model = CellModel(system, topic, 0 * system, systems=self.systems)
        shifts = np.nan_to_num(model.shifts(table[system, topic], table[system, topic]))
        return replace(finding, adjusted=replace(scores, value=scores.value + shifts))

    def _test(self, name: str) -> str:
        return name if self.unit == "topic" else f"{self.unit}_{name}"

    def _intervals(self, values: Floats, these_judges: bool) -> Estimate:
        known = ~np.isnan(values)
        answers = values[known], self.system[known], self.judge[known], self.topic[known]
        jackknife = jackknife_means(*answers, systems=self.systems, these_judges=these_judges)
        return jackknife.intervals()

    def _without_plan(self, values: Floats) -> tuple[Finding, Floats]:
        """As for ratings, with topics as documents, and what adjusting adds to each score."""
        output = cross(self.topic, self.system)
        found = finding_of_means(
            values, self.system, self.judge, self.topic, output, unit=self.unit
        )
        return found, found.standing.value - found.scores.value

    def _by_plan(self, values: Floats, scores: Estimate) -> tuple[Finding, Floats] | None:
        known = ~np.isnan(values)
        if not known.any():
            return None
        system, judge, topic = self.system[known], self.judge[known], self.topic[known]
        cell = cross(topic, system)
        group = _judges_linked_by_cells(judge, cell)
        # Under a plan, a group has one system for a topic.
        if cross(group, topic).max() < cell.max() or len(np.unique(group)) > MOST_LEVELS:
            return None

        first = np.unique(cell, return_index=True)[1]
        place = self.place[known]
        position = place[first].astype(np.intp) if (place == place[first][cell]).all() else None
        model = CellModel(system[first], topic[first], group[first], position, systems=self.systems)
        if not model.testable.any():
            return None
        cells = Cells.of(values[known], cell, judge, system, self.systems)
        differences = model.differences(cells)
        # The residuals hold a judge's liking for a system in full only if the two meet just once.
        meets_again = bool(cross(group, system).max() < cell.max())
        new_judges = self._without_plan(values)[0].for_new_judges if meets_again else None
        if new_judges:
            # The wider claim is never the surer of the two.
            surer = (new_judges.p < differences.p) | np.isnan(differences.p)
            new_judges = new_judges.replaced(surer, differences)
        test = self._test("cell_model+position" if model.uses_position else "cell_model")
        holds_for = population(meets_again, self.unit)
        finding = Finding(scores, differences, test, holds_for, holds_for, new_judges=new_judges)
        plain = np.bincount(cell, values[known]) / np.bincount(cell)
        return finding, model.shifts(cells.means, plain)


def _judges_linked_by_cells(judge: Codes, cell: Codes) -> Codes:
    """In a balanced plan, two judges share a cell only if they share a group."""
    judges = judge.max() + 1
    size = judges + cell.max() + 1
    links = sparse.csr_array((np.ones(len(judge)), (judge, judges + cell)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][judge].astype(np.intp)
