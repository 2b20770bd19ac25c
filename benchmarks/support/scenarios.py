"""The designs that the calibration simulates, and the world that each one's judges live in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from judging.power import simulation
from judging.power.designs import GroupDesign, PanelDesign
from judging.power.layouts import Layout
from judging.power.simulation import World
from metrics.automatic.bootstrap import Draws
from metrics.automatic.names import parse_metrics
from metrics.automatic.series import Series
from metrics.human.protocol import Finding
from metrics.stats.estimate import Codes, Floats, cross
from metrics.stats.jackknife import judges_are_fixed
from metrics.text import get_language

Random = np.random.Generator
RELEVANT, OTHERS = 14, 36


class Study(NamedTuple):
    """`system` and `values` are what the naive test reads."""

    system: Codes
    values: Floats
    findings: dict[str, Finding]


@dataclass(frozen=True)
class Scenario:
    """Subclasses say what a judge answers, and which analysis reads it."""

    name: str
    plan: Callable[[], Layout]
    world: World
    # How far apart two systems are set, to measure power.
    gap: float
    dropouts: float = 0.2
    workloads: Floats | None = None
    # The true quality of the first systems. The others' is 0.
    leaders: tuple[float, ...] = ()

    measure = ""

    @cached_property
    def layout(self) -> Layout:
        return self.plan()

    @property
    def quality(self) -> Floats:
        return np.pad(np.array(self.leaders), (0, self.layout.system.max() + 1 - len(self.leaders)))

    def run(self, quality: Floats, random: Random) -> Study:
        layout = self.layout
        if self.workloads is not None:
            layout = layout.with_workloads(self.workloads, random)
        # A study that has lost a whole system is a study of another design.
        while not np.bincount(
            (left := layout.with_dropouts(self.dropouts, random)).system, minlength=len(quality)
        ).all():
            pass
        return self.study(left, quality, random)

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        values = self.draw(layout, quality, random, judges_are_fixed(layout.system, layout.judge))
        return Study(layout.system, values, self.analyze(layout, values))

    def draw(self, layout: Layout, quality: Floats, random: Random, these_judges: bool) -> Floats:
        found = self.world.impressions(layout, quality, random, these_judges=these_judges)
        return self.answers(layout, found, random)

    def truth(self, random: Random) -> dict[str, Floats]:
        """Each system's plain mean over 2,000 whole studies, in which no analysis has a part."""
        layout = self.layout
        fixed = self.workloads is None and judges_are_fixed(layout.system, layout.judge)
        total = sum(self.draw(layout, self.quality, random, fixed) for _ in range(2000)) / 2000
        return {self.measure: np.bincount(layout.system, total) / np.bincount(layout.system)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return impressions

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        raise NotImplementedError


class NormalF(Scenario):
    """F with normal errors, so that systems can differ in variance and in nothing else."""

    measure = "F"

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        """Intervals and comparisons may name different populations. Each is held to its own."""
        study = super().study(layout, quality, random)
        finding = study.findings[self.measure]
        if finding.population != finding.interval_population:
            values = self.draw(layout, quality, random, "these judges" in finding.population)
            pairs = self.analyze(layout, values)[self.measure].differences
            study.findings[self.measure] = replace(finding, differences=pairs)
        return study

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        logarithmic = self.measure == "TIME"
        return {self.measure: simulation.analyze_blocks(layout, values, logarithmic=logarithmic)}


class CountedF(NormalF):
    """F from right and wrong answers to 50 texts, which is skewed and bounded."""

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        """The naive test is given each single answer, as right or wrong."""
        fixed = judges_are_fixed(layout.system, layout.judge)
        impressions = self.world.impressions(layout, quality, random, these_judges=fixed)
        found, wrong = simulation.as_marks(impressions, RELEVANT, OTHERS, random)
        right = np.arange(RELEVANT + OTHERS) < (found + OTHERS - wrong)[:, None]
        findings = self.analyze(layout, _f(found, wrong))
        return Study(layout.system.repeat(RELEVANT + OTHERS), right.ravel() * 1.0, findings)

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return _f(*simulation.as_marks(impressions, RELEVANT, OTHERS, random))


def _f(found: Codes, wrong: Codes) -> Floats:
    return 2 * found / (RELEVANT + found + wrong)


class Time(NormalF):
    measure = "TIME"

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return 600 * np.exp(impressions)


@dataclass(frozen=True)
class Ranks(Scenario):
    anchors: int = 0

    measure = "Mean rank"

    def truth(self, random: Random) -> dict[str, Floats]:
        return super().truth(random) | {"Expected Wins": np.full(len(self.quality), 0.5)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return simulation.as_ranks(layout, impressions)

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        found = simulation.analyze_ranks(layout, values, self.anchors)
        # With anchors mean rank is the primary measure, and only equals' Expected Wins are known.
        wins = {} if self.anchors or self.leaders else {"Expected Wins": found["expected_wins"]}
        return {self.measure: found["mean_rank"], **wins}


@dataclass(frozen=True)
class Ratings(Scenario):
    points: int = 5

    measure = "Mean rating"

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return simulation.as_ratings(impressions, self.points)

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        return {self.measure: simulation.analyze_ratings(layout, values)}


class _Bootstrapped(NamedTuple):
    """As much of an estimate as the calibration reads."""

    low: Floats
    high: Floats
    p: Floats


class Automatic(Scenario):
    """A score that is a mean over segments, each from 0 to 1. There are no judges."""

    measure = "ROUGE-1"

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return 1 / (1 + np.exp(-impressions))

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        table = values.reshape(layout.system.max() + 1, -1)
        rows, metric = np.arange(table.shape[1]), parse_metrics("rouge1", get_language("en"))[0]
        series = [
            Series("", False, metric, "", "", rows, np.column_stack([scores, np.ones(len(rows))]))
            for scores in table
        ]
        draws = Draws(series, rows, layout.document[rows], 1000, int(values[0] * 2**32))
        scores = np.array([draws.estimate(one)[1][:3] for one in series])
        pairs = np.full((3, len(series), len(series)), np.nan)
        for a, b in np.transpose(np.triu_indices(len(series), 1)):
            pairs[:, a, b] = draws.estimate(series[a], series[b])[1][:3]
        estimates = _Bootstrapped(*scores.T), _Bootstrapped(*pairs)
        return {self.measure: Finding(*estimates, "bootstrap", "documents", "documents")}


def groups(*counts: int) -> Callable[[], Layout]:
    return partial(Layout.of_groups, GroupDesign(*counts))


def panel(*counts: int, **settings: int) -> Callable[[], Layout]:
    return partial(Layout.of_panel, PanelDesign(*counts, **settings))


def ratings(*counts: int) -> Callable[[], Layout]:
    return partial(Layout.of_ratings, *counts)


def segments(sizes: list[int], systems: int = 6) -> Layout:
    system, segment = np.indices((systems, sum(sizes))).reshape(2, -1)
    document, nobody = np.repeat(range(len(sizes)), sizes)[segment], 0 * system
    return Layout(system, nobody, document, cross(system, segment), nobody, nobody)


def falling(judges: int, power: float) -> Floats:
    return 1 / np.arange(1, judges + 1) ** power


F = World(0.06, 0.02, 0.08, judge=0.06, document=0.12, judge_by_document=0.04, drift=0.05)
LOGIT = World(0.35, 0.15, 0.2, judge=0.35, document=0.6, judge_by_document=0.2, drift=0.3)
TIME = World(0.1, 0.05, 0.15, judge=0.3, document=0.2, judge_by_document=0.1, drift=-0.3)
OPINION = World(0.6, 0.25, 0.75, judge=0.5, document=0.5, judge_by_document=0.3, erratic=2)
EVEN_OPINION = replace(OPINION, erratic=1)
AGREEMENT = replace(OPINION, material=0.9, taste=0.1, noise=0.4, erratic=1)
SCORE = World(0.3, 0, 0.5, document=0.5, erratic=2)
ERRATIC_F, ERRATIC_TIME = replace(F, erratic=2), replace(TIME, erratic=2)
PARENTS = [2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 15, 20, 40]

# fmt: off
SCENARIOS = [
    CountedF("Task B 12 × 12, counted answers", groups(12, 12, 3), LOGIT, 0.8),
    NormalF("Task B 12 × 12, unequal", groups(12, 12, 3), ERRATIC_F, 0.3),
    Time("Task B 12 × 12, unequal", groups(12, 12, 3), ERRATIC_TIME, 0.5),
    NormalF("Task B 6 × 6, groups of 2, unequal", groups(6, 6, 2), ERRATIC_F, 0.6),
    Time("Task B 6 × 6, groups of 2, unequal", groups(6, 6, 2), ERRATIC_TIME, 1),
    CountedF("Task B 3 × 3, counted answers", groups(3, 3, 3), LOGIT, 0.8),
    NormalF("Task B 12 topics × 4 systems, unequal", groups(12, 4, 3), ERRATIC_F, 0.2),
    Time("Task B 12 topics × 4 systems, unequal", groups(12, 4, 3), ERRATIC_TIME, 0.3),
    NormalF("Task B 5 topics × 10 systems, groups of 1, unequal", groups(5, 10, 1), ERRATIC_F, 0.6),
    Time("Task B 5 topics × 10 systems, groups of 1, unequal", groups(5, 10, 1), ERRATIC_TIME, 1),
    Ranks("TSC 3 anchors + 10, 30 documents, 10 judges, two anchors ahead",
          panel(30, 10, 3, participants=10), EVEN_OPINION, 1.8, leaders=(1.5, 1.0), anchors=3),
    Ranks("TSC 3 anchors + 10, 12 documents, 3 judges",
          panel(12, 10, 3), EVEN_OPINION, 2.5, anchors=3),
    Ranks("TSC 3 anchors + 3, 12 documents, 3 judges, unequal",
          panel(12, 3, 3), OPINION, 3, anchors=3),
    Ranks("TSC 3 anchors + 4, 12 documents, 3 judges, two anchors far ahead",
          panel(12, 4, 3), EVEN_OPINION, 2.5, leaders=(2.0, 1.5), anchors=3),
    Ranks("Ranking 8 systems, 40 documents, 12 judges, 2 an item, unequal",
          panel(40, 8, participants=12, judges_per_item=2), OPINION, 2),
    Ranks("Ranking 4 systems, 12 documents, 3 judges who mostly agree",
          panel(12, 4, judges_per_item=3), AGREEMENT, 1.5),
    Ranks("Pairwise 8 systems, 20 choices each, 3 judges",
          panel(20, 8, size=2), EVEN_OPINION, 2),
    Ranks("Pairwise 6 systems, 20 choices each, 3 judges, two far ahead",
          panel(20, 6, size=2), EVEN_OPINION, 2, leaders=(1.5, 1.5)),
    Ranks("Pairwise 4 systems, 14 choices each, 3 judges, unequal",
          panel(14, 4, size=2), OPINION, 3),
    Ranks("Pairwise 2 systems, 16 choices, 3 judges",
          panel(16, 2, size=2), EVEN_OPINION, 1, dropouts=0),
    Ranks("Pairwise 6 systems, 100 choices each, 20 uneven judges, unequal",
          panel(100, 6, size=2), OPINION, 2, workloads=falling(20, 0.7)),
    Ratings("Ratings 8 systems, 50 documents, 3 crossed judges, unequal",
            ratings(50, 8, 3, 3), OPINION, 1.2),
    Ratings("Ratings 6 systems, 30 documents, 12 crossed judges, unequal",
            ratings(30, 6, 12, 12), OPINION, 1.8),
    Ratings("Ratings yes or no, 8 systems, 20 documents, 3 judges",
            ratings(20, 8, 3, 1), EVEN_OPINION, 2.2, points=2),
    Ratings("Ratings 6 systems, 100 documents, 5 uneven judges, unequal",
            ratings(100, 6, 5, 1), OPINION, 1.2, workloads=falling(5, 1)),
    Ratings("Ratings 6 systems, 200 documents, 40 uneven judges (1/k), unequal",
            ratings(200, 6, 40, 1), OPINION, 1.8, workloads=falling(40, 1)),
    Ratings("Ratings 6 systems, 200 documents, 40 uneven judges (1/k²), unequal",
            ratings(200, 6, 40, 1), OPINION, 1.8, workloads=falling(40, 2)),
    Automatic("Bootstrap 6 systems, 30 segments, unequal",
              partial(segments, [1] * 30), SCORE, 1, dropouts=0),
    Automatic("Bootstrap 6 systems, 17 documents of 2 to 40 segments, unequal",
              partial(segments, PARENTS), SCORE, 1.2, dropouts=0),
]
# fmt: on
