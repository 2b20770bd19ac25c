"""The kinds of simulated study: what a judge answers, and which analysis reads it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metrics.automatic.bootstrap import Draws
from metrics.automatic.names import parse_metrics
from metrics.automatic.series import Series
from metrics.human.protocol import Finding
from metrics.stats.estimate import Codes, Estimate, Floats
from metrics.text import get_language

from . import simulation
from .layouts import Layout
from .simulation import World

Random = np.random.Generator
RELEVANT, OTHERS = 14, 36


class Study(NamedTuple):
    """`system` and `values` are what the naive test reads."""

    system: Codes
    values: Floats
    findings: dict[str, Finding]


def _for_these_judges(findings: dict[str, Finding]) -> bool:
    return "these judges" in next(iter(findings.values())).interval_population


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
    # Of judges who are the same in every study. Others are drawn anew by the world.
    leniencies: tuple[float, ...] = ()
    # "these" or "new", to test the claim about those judges in place of the broadest one.
    claim: str = ""

    measure = ""
    # Whether equal systems' adjusted scores all estimate the mean of the whole study.
    adjusts = False

    @cached_property
    def layout(self) -> Layout:
        return self.plan()

    @cached_property
    def fixed(self) -> bool:
        """Whether the whole study's results hold for its own judges only."""
        if self.claim:
            return self.claim == "these"
        random = np.random.default_rng(0)
        layout = self._dealt(random)
        return _for_these_judges(
            self.analyze(layout, self.draw(layout, self.quality, random, True))
        )

    @property
    def quality(self) -> Floats:
        return np.pad(np.array(self.leaders), (0, self.layout.system.max() + 1 - len(self.leaders)))

    def _dealt(self, random: Random) -> Layout:
        if self.workloads is None:
            return self.layout
        return self.layout.with_workloads(self.workloads, random)

    def deal(self, random: Random) -> Layout:
        """The answers that one study gets."""
        layout, systems = self._dealt(random), len(self.quality)
        # A study that has lost a whole system is a study of another design.
        while not np.bincount(
            (left := layout.with_dropouts(self.dropouts, random)).system, minlength=systems
        ).all():
            pass
        return left

    def run(self, quality: Floats, random: Random) -> Study:
        return self.study(self.deal(random), quality, random)

    def pairs(self, finding: Finding) -> Estimate:
        """The comparisons that are put to the test."""
        named = {"these": finding.for_these_judges, "new": finding.for_new_judges}
        return named.get(self.claim) or finding.differences

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        values = self.draw(layout, quality, random, self.fixed)
        findings = self.analyze(layout, values)
        # Dropouts can change whom the results hold for, and so for whom systems must be equal.
        if not self.claim and _for_these_judges(findings) != self.fixed:
            values = self.draw(layout, quality, random, not self.fixed)
            findings = self.analyze(layout, values)
        return Study(layout.system, values, findings)

    def draw(self, layout: Layout, quality: Floats, random: Random, these_judges: bool) -> Floats:
        found = self.world.impressions(layout, quality, random, these_judges=these_judges)
        if self.leniencies:
            found += np.array(self.leniencies)[layout.judge]
        return self.answers(layout, found, random)

    def truth(self, random: Random) -> dict[str, Floats]:
        """Each system's plain mean over 2,000 whole studies, in which no analysis has a part."""
        layout = self.layout
        fixed = self.fixed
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
        impressions = self.world.impressions(layout, quality, random, these_judges=self.fixed)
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
    adjusts = True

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
