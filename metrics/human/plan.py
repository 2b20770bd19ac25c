"""Scores of blocks (one judge, topic and system): by the balanced plan, where the data show one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from metrics.human.columns import codes
from metrics.human.protocol import Finding, population
from metrics.stats.cells import MOST_LEVELS, CellModel, paired_differences
from metrics.stats.estimate import Codes, Estimate, Floats, cross
from metrics.stats.jackknife import Jackknife, jackknife_means, judges_are_fixed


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
    """Codes for each block. `group` and `place` are what the table states, if anything."""

    system: Codes
    judge: Codes
    topic: Codes
    group: Codes
    place: Floats
    systems: int
    # What the plan's topics are, for naming the populations.
    unit: str = "topic"

    @classmethod
    def of(cls, blocks: pd.DataFrame, unit: str = "topic") -> "Blocks":
        system, judge, topic, group = (
            codes(blocks, column) for column in ("system", "participant", "topic", "group")
        )
        place = blocks["block"].to_numpy()
        return cls(system, judge, topic, group, place, int(system.max()) + 1, unit)

    def finding(self, values: Floats, *, logarithmic: bool = False) -> Finding:
        """For a measure that depends on the judge. A block whose value is NaN is left out."""
        known = ~np.isnan(values)
        these_judges = judges_are_fixed(self.system, self.judge) and judges_are_fixed(
            self.system[known], self.judge[known]
        )
        finding = Finding.by_jackknife(self._jackknife(values, these_judges), self.unit)
        if logarithmic:
            values = np.log(np.where(values > 0, values, np.nan))
            differences = self._jackknife(values, these_judges).differences()
            finding = replace(finding, differences=differences)
        if planned := self._by_plan(values):
            differences, test, holds_for = planned
            return replace(finding, differences=differences, test=test, population=holds_for)
        return finding

    def finding_by_topic(self, values: Floats) -> Finding:
        """For a measure of the texts, which is the same whoever reads them."""
        table = np.full((self.systems, self.topic.max() + 1), np.nan)
        means = pd.Series(values).groupby([self.system, self.topic]).mean()
        table[means.index.get_level_values(0), means.index.get_level_values(1)] = means
        scores = self._jackknife(values, these_judges=True).intervals()
        units = f"{self.unit}s"
        return Finding(scores, paired_differences(table), self._test("paired_t"), units, units)

    def _test(self, name: str) -> str:
        return name if self.unit == "topic" else f"{self.unit}_{name}"

    def _jackknife(self, values: Floats, these_judges: bool) -> Jackknife:
        known = ~np.isnan(values)
        answers = values[known], self.system[known], self.judge[known], self.topic[known]
        return jackknife_means(*answers, systems=self.systems, these_judges=these_judges)

    def _by_plan(self, values: Floats) -> tuple[Estimate, str, str] | None:
        known = ~np.isnan(values)
        if not known.any():
            return None
        system, judge, topic = self.system[known], self.judge[known], self.topic[known]
        cell = cross(topic, system)
        group = self.group[known]
        if not _is_plan(cell, topic, judge, group):
            group = _judges_linked_by_cells(judge, cell)
        if not _is_plan(cell, topic, judge, group) or len(np.unique(group)) > MOST_LEVELS:
            return None

        first = np.unique(cell, return_index=True)[1]
        place = self.place[known]
        position = place[first].astype(np.intp) if (place == place[first][cell]).all() else None
        model = CellModel(system[first], topic[first], group[first], position, systems=self.systems)
        if not model.testable.any():
            return None
        differences = model.differences(np.bincount(cell, values[known]) / np.bincount(cell))
        # The residuals hold a judge's liking for a system in full only if the two meet just once.
        meets_again = cross(judge, system).max() + 1 < len(system)
        test = self._test("cell_model+position" if model.uses_position else "cell_model")
        return differences, test, population(bool(meets_again), self.unit)


def _is_plan(cell: Codes, topic: Codes, judge: Codes, group: Codes) -> bool:
    """Whether each judge and each cell has one group, and each group one system for a topic."""

    def decides(first: Codes, second: Codes) -> bool:
        return bool(cross(first, second).max() == cross(first).max())

    return decides(judge, group) and decides(cell, group) and decides(cross(group, topic), cell)


def _judges_linked_by_cells(judge: Codes, cell: Codes) -> Codes:
    """In a balanced plan, two judges share a cell only if they share a group."""
    judges = judge.max() + 1
    size = judges + cell.max() + 1
    links = sparse.csr_array((np.ones(len(judge)), (judge, judges + cell)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][judge].astype(np.intp)
