"""Simulated studies whose answers are lopsided: near a ceiling, mostly zero, or one of three."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import special

from metrics.human.protocol import Finding
from metrics.stats.estimate import BoundedMeans, Floats, cross
from metrics.stats.wins import pairs_within

from . import simulation
from .layouts import Layout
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
        ranks = sum(
            self.draw(layout, self.quality, random, self.fixed) for _ in range(_WHOLE_STUDIES)
        )
        a, b = pairs_within(cross(layout.trial, layout.judge))
        for own, other in ((a, b), (b, a)):
            won = (1 + (ranks[other] - ranks[own]) / _WHOLE_STUDIES) / 2
            np.add.at(wins, (layout.system[own], layout.system[other]), won)
        strength = np.ones(len(wins))
        for _ in range(1000):
            games = (wins + wins.T) / np.add.outer(strength, strength)
            strength = np.sqrt(strength * wins.sum(axis=1) / games.sum(axis=1))
        scores = np.log(strength) - np.log(strength).mean()
        return {self.measure: scores, "Expected Wins": np.full(len(scores), 0.5)}

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        findings = {self.measure: simulation.analyze_pairs(layout, values)}
        # With ties Expected Wins is the primary measure. Only that of equals is known.
        if self.indifference and not self.leaders:
            findings["Expected Wins"] = simulation.analyze_ranks(layout, values, 0)["expected_wins"]
        return findings


class Means(Scenario):
    """`answers` gives a row for each of `measures`, and the naive test reads the first."""

    # Each with the bounds that its analysis knows of.
    measures: ClassVar[dict[str, tuple[float, float] | None]]
    adjusts = True

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        study = super().study(layout, quality, random)
        return study._replace(values=study.values[0])

    def truth(self, random: Random) -> dict[str, Floats]:
        layout = self.layout
        total = sum(
            self.draw(layout, self.quality, random, self.fixed) for _ in range(_WHOLE_STUDIES)
        )
        return {
            measure: np.bincount(layout.system, row / _WHOLE_STUDIES) / np.bincount(layout.system)
            for measure, row in zip(self.measures, total, strict=True)
        }

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        return {
            measure: simulation.analyze_ratings(layout, row, self.measures[measure])
            for measure, row in zip(self.measures, values, strict=True)
        }


def _slid(impressions: Floats, usual: float) -> Floats:
    """Sliders crowd toward 100, with a long tail of low scores."""
    return np.round(100 * special.expit(special.logit(usual / 100) + 0.8 * impressions))


class Sliders(Means):
    measures: ClassVar = {"Mean rating": (0, 100)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return np.array([_slid(impressions, 77)])


class Ceilings(Means):
    """Five points, of which most answers take the highest."""

    measures: ClassVar = {"Mean rating": (1, 5)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return np.array([1.0 + np.digitize(impressions, [-2.4, -2, -1.6, -1.1])])


class Spans(Means):
    """Scores near 85, and more than half of the segments with no error."""

    measures: ClassVar = {"Mean score": (0, 100), "Weighted errors": (0, np.inf)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        rate = 0.35 * np.exp(-0.7 * impressions)
        errors = random.poisson(rate) + 5 * random.poisson(rate / 3)
        return np.array([_slid(impressions, 90), errors])


class Revisions(Means):
    """Three outputs in ten are left as they are."""

    measures: ClassVar = {"Edit rate": (0, np.inf), "TIME": None}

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

    measures: ClassVar = {"Weighted coverage": (0, 1), "Per sentence": (0, np.inf)}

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

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        found = super().analyze(layout, values)[self.measure]
        return {self.measure: replace(found, scores=BoundedMeans.within(found.scores, 0, 1))}
