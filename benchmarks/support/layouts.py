"""Hantei's real plans as arrays of codes, with a row for each value that a judge will give."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from judging.design import Lineup, assign_judges, balanced_plan, ranking_trials
from judging.power.designs import GroupDesign, PanelDesign
from metrics.stats.estimate import Codes, Flags, Floats


@dataclass(frozen=True)
class Layout:
    """In a plan of groups, a row is a block and `document` is its topic."""

    system: Codes
    judge: Codes
    document: Codes
    trial: Codes
    group: Codes
    # The screen's or block's place in its judge's sequence, from 0.
    place: Codes

    @classmethod
    def of_groups(cls, design: GroupDesign, seed: int = 1) -> "Layout":
        cells = np.array(balanced_plan(design.topics, design.systems, seed))
        shape = (design.systems, design.group_size, design.topics)
        group, seat, place = np.indices(shape).reshape(3, -1)
        topic, system = cells[group, place].T
        judge = group * design.group_size + seat
        return cls(system, judge, topic, topic * design.systems + system, group, place)

    @classmethod
    def of_panel(cls, design: PanelDesign, seed: int = 1) -> "Layout":
        """One condition. The anchors have the first codes."""
        units = round(design.documents * design.segments)
        if design.size == 1:
            trials = [
                Lineup(unit, (each,)) for unit in range(units) for each in range(design.systems)
            ]
        else:
            trials = ranking_trials(
                units, design.anchors, design.systems, design.size, seed, design.trials_per_document
            )
        work = assign_judges(
            [trial.unit for trial in trials],
            design.participants,
            design.judges_per_item,
            seed,
            lineups=[trial.outputs for trial in trials],
        )
        rows = [
            (system, judge, trials[trial].unit * design.documents // units, trial, judge, place)
            for judge, load in enumerate(work)
            for place, trial in enumerate(load)
            for system in trials[trial].outputs
        ]
        return cls(*np.array(rows).T)

    @classmethod
    def of_parents(
        cls, sizes: Sequence[int], systems: int, judges: int, judges_per_item: int, seed: int = 1
    ) -> "Layout":
        """One output on a screen, where a system's segments of a parent go to the same judges."""
        runs = [(parent, system) for parent in range(len(sizes)) for system in range(systems)]
        lengths = [sizes[parent] for parent, _system in runs]
        work = assign_judges(
            [parent for parent, _system in runs],
            judges,
            judges_per_item,
            seed,
            lineups=[[system] for _parent, system in runs],
            sizes=lengths,
        )
        starts = np.cumsum([0, *lengths])
        rows = [
            (runs[run][1], judge, runs[run][0], trial, judge, place)
            for judge, load in enumerate(work)
            for place, (run, trial) in enumerate(
                (run, trial) for run in load for trial in range(starts[run], starts[run + 1])
            )
        ]
        return cls(*np.array(rows).T)

    def only(self, rows: Flags) -> "Layout":
        return Layout(*(getattr(self, field.name)[rows] for field in fields(self)))

    def with_dropouts(self, share: float, random: np.random.Generator) -> "Layout":
        """Each judge, with this chance, stops at a random point after their first screen."""
        lengths = np.zeros(self.judge.max() + 1)
        np.maximum.at(lengths, self.judge, self.place + 1)
        stops = random.random(len(lengths)) < share
        reached = np.where(stops, random.random(len(lengths)) * (lengths - 1), lengths)
        return self.only(self.place <= reached[self.judge])

    def with_workloads(self, loads: Floats, random: np.random.Generator) -> "Layout":
        """Deals the trials, which must have one judge each, anew in these proportions."""
        judge = random.choice(len(loads), self.trial.max() + 1, p=loads / loads.sum())[self.trial]
        return replace(self, judge=judge, group=judge)
