"""Simulated studies with a known truth, analyzed by the code that analyzes real ones."""

from dataclasses import dataclass

import numpy as np

from metrics.human.means import finding_of_means
from metrics.human.plan import Blocks
from metrics.human.protocol import Finding
from metrics.human.ranks import findings_of_ranks
from metrics.stats.bradley_terry import BradleyTerry
from metrics.stats.estimate import Codes, Floats, cross
from metrics.stats.rankings import Rankings

from .layouts import Layout


@dataclass(frozen=True)
class World:
    """Standard deviations of normal effects that add up to how good a judge finds an output."""

    # A system does better on some documents or topics than on others.
    material: float
    # A judge likes some systems more than other judges do.
    taste: float
    noise: float
    judge: float = 0
    document: float = 0
    judge_by_document: float = 0
    # Practice or fatigue: the change from a judge's first screen to the last.
    drift: float = 0
    # The last quarter of the systems have this many times the first three deviations.
    erratic: float = 1

    def impressions(
        self, layout: Layout, quality: Floats, random: np.random.Generator, *, these_judges: bool
    ) -> Floats:
        """`quality` is each system's true mean: for these very judges, or else for all judges."""
        system, judge, document = layout.system, layout.judge, layout.document
        systems, judges, documents = len(quality), judge.max() + 1, document.max() + 1
        spread = np.where(np.arange(systems) >= systems * 0.75 - 0.5, self.erratic, 1)
        habits = random.normal(0, self.judge, (judges, 1))
        habits = habits + random.normal(0, self.taste, (judges, systems)) * spread
        if these_judges:
            habits -= np.bincount(judge) @ habits / len(judge)
        outputs = random.normal(0, self.document, (documents, 1))
        outputs = outputs + random.normal(0, self.material, (documents, systems)) * spread
        return (
            quality[system]
            + habits[judge, system]
            + outputs[document, system]
            + random.normal(0, self.judge_by_document, (judges, documents))[judge, document]
            + random.normal(0, self.noise, len(system)) * spread[system]
            + self.drift * (layout.place / max(layout.place.max(), 1) - 0.5)
        )


def as_ranks(layout: Layout, impressions: Floats) -> Floats:
    ranking = cross(layout.trial, layout.judge)
    order = np.lexsort((-impressions, ranking))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.searchsorted(ranking[order], ranking[order]) + 1
    return ranks


def as_ratings(impressions: Floats, points: int) -> Floats:
    return np.clip(np.round((points + 1) / 2 + impressions), 1, points)


def as_marks(
    impressions: Floats, relevant: int, others: int, random: np.random.Generator
) -> tuple[Codes, Codes]:
    """For each block, how many relevant texts and how many others its judge marks."""
    right = 1 / (1 + np.exp(-1.5 - impressions))
    return random.binomial(relevant, right), random.binomial(others, 1 - right)


def analyze_blocks(layout: Layout, values: Floats, *, logarithmic: bool = False) -> Finding:
    codes = layout.system, layout.judge, layout.document
    blocks = Blocks(*codes, layout.place.astype(float) + 1, int(layout.system.max()) + 1)
    return blocks.finding(values, logarithmic=logarithmic)


def analyze_ranks(
    layout: Layout, ranks: Floats, anchors: int, *, fitted: bool = False
) -> dict[str, Finding]:
    """`fitted` adds Bradley–Terry scores, for pairs."""
    rankings = Rankings(ranks, layout.system, layout.judge, layout.document, layout.trial)
    staying = rankings.anchors()
    staying[:anchors] = True
    model = BradleyTerry(ranks, layout.system, rankings.ranking) if fitted else None
    return findings_of_ranks(rankings, staying, model)


def analyze_pairs(layout: Layout, ranks: Floats) -> Finding:
    return analyze_ranks(layout, ranks, 0, fitted=True)["bradley_terry"]


def analyze_ratings(
    layout: Layout, ratings: Floats, bounds: tuple[float, float] | None = None
) -> Finding:
    """Segments of a document are told apart only where a screen shows one output."""
    alone = cross(layout.trial, layout.system).max() == cross(layout.trial).max()
    output = layout.trial if alone else layout.document
    return finding_of_means(
        ratings, layout.system, layout.judge, layout.document, output, bounds=bounds
    )
