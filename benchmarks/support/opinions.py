"""Simulated studies whose answers are lopsided: near a ceiling, mostly zero, or one of three."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from judging.power import simulation
from judging.power.layouts import Layout
from metrics.human.protocol import Finding
from metrics.stats.estimate import Floats, cross
from metrics.stats.jackknife import judges_are_fixed
from metrics.stats.wins import pairs_within

from .studies import NormalF, Random, Scenario, Study

_WHOLE_STUDIES = 2000


@dataclass(frozen=True)
class Pairs(Scenario):
    # A judge calls a tie where two impressions are closer than this.
    indifference: float = 0

    measure = "Bradley–Terry"

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        a, b = pairs_within(cross(layout.trial, layout.judge))
        ranks = np.ones(len(impressions))
        ranks[a] += impressions[b] - impressions[a] > self.indifference
        ranks[b] += impressions[a] - impressions[b] > self.indifference
        return ranks

    def truth(self, random: Random) -> dict[str, Floats]:
        """The scores of many studies pooled, by Zermelo's iteration and not by Hantei's code."""
        layout, wins = self.layout, np.zeros((len(self.quality),) * 2)
        fixed = self.workloads is None and judges_are_fixed(layout.system, layout.judge)
        ranks = sum(self.draw(layout, self.quality, random, fixed) for _ in range(_WHOLE_STUDIES))
        a, b = pairs_within(cross(layout.trial, layout.judge))
        for own, other in ((a, b), (b, a)):
            won = (1 + (ranks[other] - ranks[own]) / _WHOLE_STUDIES) / 2
            np.add.at(wins, (layout.system[own], layout.system[other]), won)
        strength = np.ones(len(wins))
        for _ in range(1000):
            games = (wins + wins.T) / np.add.outer(strength, strength)
            strength = np.sqrt(strength * wins.sum(axis=1) / games.sum(axis=1))
        return {self.measure: np.log(strength) - np.log(strength).mean()}

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        return {self.measure: simulation.analyze_pairs(layout, values)}


class Means(Scenario):
    """`answers` gives a row for each of `measures`, and the naive test reads the first."""

    measures: tuple[str, ...]
    skewed: tuple[str, ...] = ()

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        study = super().study(layout, quality, random)
        return study._replace(values=study.values[0])

    def truth(self, random: Random) -> dict[str, Floats]:
        layout = self.layout
        fixed = self.workloads is None and judges_are_fixed(layout.system, layout.judge)
        total = sum(self.draw(layout, self.quality, random, fixed) for _ in range(_WHOLE_STUDIES))
        return {
            measure: np.bincount(layout.system, row / _WHOLE_STUDIES) / np.bincount(layout.system)
            for measure, row in zip(self.measures, total, strict=True)
        }

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        return {
            measure: simulation.analyze_ratings(layout, row)
            for measure, row in zip(self.measures, values, strict=True)
        }


def _slid(impressions: Floats, usual: float) -> Floats:
    """Sliders crowd toward 100, with a long tail of low scores."""
    return np.round(100 * special.expit(special.logit(usual / 100) + 0.8 * impressions))


class Sliders(Means):
    measures = ("Mean rating",)

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return np.array([_slid(impressions, 77)])


class Spans(Means):
    """Scores near 85, and more than half of the segments with no error."""

    measures = ("Mean score", "Weighted errors")

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        rate = 0.35 * np.exp(-0.7 * impressions)
        errors = random.poisson(rate) + 5 * random.poisson(rate / 3)
        return np.array([_slid(impressions, 90), errors])


class Revisions(Means):
    """Three outputs in ten are left as they are."""

    measures = ("Edit rate", "TIME")

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        edited = random.random(len(impressions)) > 0.3
        rates = edited * np.minimum(np.exp(-2.3 - impressions), 1.5)
        return np.array([rates, np.exp(3.5 - 0.75 * impressions)])

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        findings = super().analyze(layout, values)
        pairs = simulation.analyze_ratings(layout, np.log(values[1])).differences
        return findings | {"TIME": replace(findings["TIME"], differences=pairs)}


class KeyPoints(Means):
    """Six weighted points, each absent, partly present or present, in one to four sentences."""

    measures = ("Weighted coverage", "Per sentence")

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        felt = impressions[:, None] + random.logistic(size=(len(impressions), 6))
        coverage = np.average(np.digitize(felt, [-0.4, 0.4]) / 2, 1, [3, 2, 2, 1, 1, 1])
        sentences = random.integers(1, 5, layout.trial.max() + 1)[layout.trial]
        return np.array([coverage, coverage / sentences])


@dataclass(frozen=True)
class Questions(NormalF):
    """A judge who does not know guesses among four choices."""

    questions: int = 4

    measure = "Accuracy"

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        right = 0.25 + 0.75 * special.expit(0.5 + impressions)
        return random.binomial(self.questions, right) / self.questions
