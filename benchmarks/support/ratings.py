"""Ratings beside the mixed model, and ratings in which equal systems do not meet equal fortunes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from judging.power.designs import RatingDesign
from metrics.stats.estimate import Estimate, Floats, cross

from .layouts import Layout
from .mixed import mixed_model
from .opinions import Means
from .simulation import World
from .studies import Random, Ratings, Study

# The deviations that `hantei power` assumes on a scale of five.
DEFAULT = World(0.5, 0.2, 0.7, judge=0.4, document=0.5)


@dataclass(frozen=True)
class Unrounded(Ratings):
    """Normal answers, so that a mixed model can be exactly right."""

    # What the first documents add.
    documents: tuple[float, ...] = ()

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        return impressions + np.pad(self.documents, (0, layout.document.max() + 1))[layout.document]


class BesideMixed(Unrounded):
    def mixed(self, layout: Layout, values: Floats) -> Estimate:
        """With just the effects that the world has. These very judges' tastes average zero."""
        effects = [layout.judge, layout.document, cross(layout.document, layout.system)]
        tastes = [] if self.fixed else [cross(layout.judge, layout.system)]
        return mixed_model(values, layout.system, effects + tastes)


class Dynamic(Unrounded):
    """Each turn goes to a system with a chance of 1 ÷ its rank so far, and to its next document."""

    def study(self, layout: Layout, quality: Floats, random: Random) -> Study:
        values = self.draw(layout, quality, random, self.fixed)
        queues = [np.flatnonzero(layout.system == each) for each in range(len(quality))]
        queues = [rows[np.argsort(layout.document[rows])] for rows in queues]
        totals, done = np.array([values[rows].cumsum() for rows in queues]), np.full(len(queues), 5)
        for _turn in range(len(values) // 3):
            means = totals[np.arange(len(done)), done - 1] / done
            chances = (done < totals.shape[1]) / (1 + np.argsort(np.argsort(-means)))
            done[np.searchsorted(chances.cumsum(), random.random() * chances.sum())] += 1
        kept = np.concatenate([rows[:count] for rows, count in zip(queues, done, strict=True)])
        dealt = layout.only(np.isin(np.arange(len(values)), kept))
        values = values[np.sort(kept)]
        return Study(dealt.system, values, self.analyze(dealt, values))

    def truth(self, random: Random) -> dict[str, Floats]:
        """The documents that are reached differ from study to study, so a score has none."""
        return {self.measure: np.full(len(self.quality), np.nan)}


@dataclass(frozen=True)
class RareFailures(Means):
    """On a slider, the last system fails on some outputs, and otherwise leads by as much."""

    rate: float = 0.05

    measures: ClassVar = {"Mean rating": (0, 100)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        last = layout.system == layout.system.max()
        fails = last & (random.random(layout.document.max() + 1) < self.rate)[layout.document]
        usual = np.where(last, 96, 96 * (1 - self.rate)) + impressions
        return np.array([np.where(fails, 0, np.minimum(usual, 100))])


def plan(documents: int, systems: int, judges: int, each: int = 1) -> Callable[[], Layout]:
    return partial(Layout.of_panel, RatingDesign(documents, systems, 0, 1, judges, each))


def lacking_documents() -> Layout:
    whole = plan(100, 2, 3, 3)()
    return whole.only((whole.system == 0) | (whole.document >= 20))


def dealt(documents: int, systems: int, judge: Callable[[Layout], np.ndarray]) -> Layout:
    whole = plan(documents, systems, 1)()
    return replace(whole, judge=cross(judge(whole)), group=cross(judge(whole)))


def lenient(whole: Layout) -> np.ndarray:
    """The first of two judges has 58% of one system and 42% of the other."""
    return np.where(whole.system == 0, whole.document >= 58, whole.document < 58).astype(int)


def crowd(judges: int) -> Callable[[Layout], np.ndarray]:
    return lambda whole: np.random.default_rng(0).permutation(len(whole.system)) % judges


def lopsided_crowd(whole: Layout) -> np.ndarray:
    """Of 40 judges, the first 20 have five outputs of one system for each of the other."""
    random = np.random.default_rng(0)
    place = np.concatenate([random.permutation(120) for _system in range(2)])
    turn = np.empty_like(place)
    turn[np.argsort(whole.system, kind="stable")] = place
    return turn % 20 + 20 * ((turn < 20) ^ (whole.system == 1))


WHOLE, THESE, NEW = {"dropouts": 0}, {"claim": "these"}, {"claim": "new"}
UNEVEN = {"workloads": 1 / np.arange(1, 21), "dropouts": 0}
STEADY, DIVIDED = replace(DEFAULT, judge=0, taste=0), replace(DEFAULT, taste=0.5)
ERRATIC = replace(DIVIDED, erratic=2)

# fmt: off
SCENARIOS = [
    BesideMixed("Five systems, 50 documents, 10 judges", plan(50, 5, 10), DEFAULT, 0.6, **WHOLE),
    BesideMixed("Five systems, 100 documents, 20 uneven judges (1/k)",
                plan(100, 5, 20), DEFAULT, 0.6, **UNEVEN),
    BesideMixed("Five systems, 50 documents, 3 judges, leniency 0.8",
                plan(50, 5, 3), replace(DEFAULT, judge=0.8), 0.6, **WHOLE),
    BesideMixed("Five systems, 50 documents, 9 judges", plan(50, 5, 9), DEFAULT, 0.6, **WHOLE),
    BesideMixed("Five systems, 50 documents, 3 crossed judges",
                plan(50, 5, 3, 3), DEFAULT, 0.4, **WHOLE),
    Unrounded("Five systems, 50 documents, 10 judges, the narrower claim",
              plan(50, 5, 10), DEFAULT, 0.6, **WHOLE, **THESE),
    Unrounded("Five systems, 100 documents, 20 uneven judges (1/k), the narrower claim",
              plan(100, 5, 20), DEFAULT, 0.6, **UNEVEN, **THESE),
    Unrounded("Strong tastes, 5 systems, 3 judges, the broader claim",
              plan(50, 5, 3), DIVIDED, 2, **WHOLE, **NEW),
    Unrounded("Strong tastes, 2 systems, 10 crossed judges",
              plan(30, 2, 10, 10), DIVIDED, 0.8, **WHOLE),
    Unrounded("Strong tastes, 5 systems, 10 judges, unequal",
              plan(100, 5, 10), ERRATIC, 2, **WHOLE),
    Unrounded("Strong tastes, 5 systems, 20 uneven judges (1/k), unequal",
              plan(100, 5, 20), ERRATIC, 2, **UNEVEN),
    Unrounded("Unlike, one of two systems lacks the 20 hardest of 100 documents",
              lacking_documents, STEADY, 0.3, documents=(-2,) * 20, **WHOLE),
    Unrounded("Unlike, a lenient judge has 58% of one system and 42% of the other",
              partial(dealt, 100, 2, lenient), replace(STEADY, material=0.2, noise=0.3), 0.15,
              leniencies=(0.5, -0.5), **WHOLE),
    Dynamic("Unlike, leaders get more documents, and later ones are easier",
            plan(100, 5, 3), STEADY, 1, documents=tuple(np.linspace(-2, 2, 100)), **WHOLE),
    Unrounded("Unlike, a crowd of 50 judges with 10 answers each",
              partial(dealt, 100, 5, crowd(50)), replace(DEFAULT, judge=0.8), 0.6, **WHOLE),
    Unrounded("Unlike, a crowd of 250 judges with 2 answers each",
              partial(dealt, 100, 5, crowd(250)), replace(DEFAULT, judge=0.8), 0.6, **WHOLE),
    Unrounded("Unlike, a crowd of 500 judges with 1 answer each",
              partial(dealt, 100, 5, crowd(500)), replace(DEFAULT, judge=0.8), 0.6, **WHOLE),
    Unrounded("Unlike, the lenient half of 40 judges has five in six of one system's outputs",
              partial(dealt, 120, 2, lopsided_crowd), STEADY, 0.6,
              leniencies=(0.5,) * 20 + (-0.5,) * 20, **WHOLE),
    RareFailures("Rare failures (5%) against steady scores, 30 documents",
                 plan(30, 2, 3), STEADY, 15, **WHOLE),
    RareFailures("Rare failures (12%) against steady scores, 30 documents",
                 plan(30, 2, 3), STEADY, 15, rate=0.12, **WHOLE),
    RareFailures("Rare failures (5%) against three steady systems, 100 documents",
                 plan(100, 4, 3), STEADY, 15, **WHOLE),
]
# fmt: on
