"""Hantei's real plans as arrays of codes, with a row for each value that a judge will give."""

from dataclasses import dataclass, fields, replace

import numpy as np

from judging.design import assign_judges, balanced_plan, ranking_trials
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
    def of_ratings(
        cls, documents: int, systems: int, judges: int, judges_per_item: int, seed: int = 1
    ) -> "Layout":
        """One output on a screen, dealt to a panel as any other trial is."""
        outputs = [(document, system) for document in range(documents) for system in range(systems)]
        work = assign_judges(
            [document for document, _system in outputs],
            judges,
            judges_per_item,
            seed,
            lineups=[[system] for _document, system in outputs],
        )
        rows = [
            (outputs[trial][1], judge, outputs[trial][0], trial, judge, place)
            for judge, load in enumerate(work)
            for place, trial in enumerate(load)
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
