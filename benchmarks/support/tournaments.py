"""Choices between two outputs, where equal systems meet other opponents, documents or judges."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from metrics.human.protocol import Finding
from metrics.stats.estimate import Floats

from . import simulation
from .layouts import Layout
from .opinions import Pairs
from .scenarios import panel
from .simulation import World
from .studies import Random

CHOICE = World(0.6, 0, 0.75, document=0.5)


@dataclass(frozen=True)
class Tournament(Pairs):
    """The last two systems are equal. System 0 may do better on some documents or for a judge."""

    hard_documents: int = 0
    liked_by_first_judge: float = 0
    # How many judges are like the first.
    admirers: int = 1

    measure = "Win rate"

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        favour = 2 * (layout.document < self.hard_documents)
        favour = favour + self.liked_by_first_judge * (layout.judge < self.admirers)
        return super().answers(layout, impressions + favour * (layout.system == 0), random)

    def truth(self, random: Random) -> dict[str, Floats]:
        """The plain win rates over 2,000 whole studies."""
        layout = self.layout
        ranks = sum(self.draw(layout, self.quality, random, self.fixed) for _ in range(2000)) / 2000
        won = (1 + np.bincount(layout.trial, ranks)[layout.trial] - 2 * ranks) / 2
        return {self.measure: np.bincount(layout.system, won) / np.bincount(layout.system)}

    def analyze(self, layout: Layout, values: Floats) -> dict[str, Finding]:
        return {self.measure: simulation.analyze_ranks(layout, values, 0)["win_rate"]}


def duels(screens: Iterable[tuple[int, int, int, int]]) -> Layout:
    """Each screen is two systems, a document and a judge."""
    table = np.array(list(screens))
    document, judge = table[:, 2:].repeat(2, axis=0).T
    trial = np.arange(len(table)).repeat(2)
    return Layout(table[:, :2].ravel(), judge, document, trial, judge, trial)


def weak_opponents() -> Layout:
    """Four times in five, system 2 meets the weak one and system 3 the strong one."""
    return duels(
        (system, int((n + system) % 5 > 0) ^ (system == 3), n, n % 3)
        for n in range(150)
        for system in (2, 3)
    )


def lacking_documents() -> Layout:
    return duels((0, system, n, n % 3) for system in (1, 2) for n in range(40 * (system - 1), 100))


def unequal_judges() -> Layout:
    """The first of two judges has 70% of system 1's screens and 30% of system 2's."""
    return duels(
        (0, system, n, int((n + 8 * (system - 1)) % 10 >= (7, 3)[system - 1]))
        for n in range(150)
        for system in (1, 2)
    )


def own_documents() -> Layout:
    """Of four systems, each has 50 documents of its own against system 0, and 20 that all have."""
    return duels(
        (0, system, n, n % 3)
        for system in range(1, 5)
        for n in (*range(50 * (system - 1), 50 * system), *range(200, 220))
    )


def lopsided_crowd() -> Layout:
    """Of 40 judges, the first 20 have five screens of system 1 for each of system 2."""
    random = np.random.default_rng(0)
    return duels(
        (0, system, n, turn % 20 + 20 * ((turn < 20) ^ (system == 2)))
        for system in (1, 2)
        for n, turn in enumerate(random.permutation(120))
    )


def crowd_votes() -> Layout:
    """A document for each vote, and judges whose workloads fall as 1/k."""
    random, loads = np.random.default_rng(0), 1 / np.arange(1, 201)
    judges = random.choice(200, 900, p=loads / loads.sum())
    met = np.array([6, 5, 4, 3, 1, 5]) / 24
    pairs = (random.choice(6, 2, replace=False, p=met) for _vote in judges)
    return duels((a, b, n, judges[n]) for n, (a, b) in enumerate(pairs))


WHOLE = {"dropouts": 0}

# fmt: off
SCENARIOS = [
    Tournament("Pairs, one system meets mostly a weak opponent and one a strong",
               weak_opponents, CHOICE, 0.8, leaders=(1.0, -1.0), **WHOLE),
    Tournament("Pairs against an anchor, one system lacks the 40 hardest of 100 documents",
               lacking_documents, CHOICE, 0.8, leaders=(0.1,), hard_documents=40, **WHOLE),
    Tournament("Pairs against an anchor, whose admirer judges 70% of one system and 30% of another",
               unequal_judges, CHOICE, 0.8, leaders=(-1.0,), liked_by_first_judge=2, **WHOLE),
    Tournament("Pairs against an anchor, four systems on mostly their own documents, one set hard",
               own_documents, CHOICE, 2, leaders=(0.1,), hard_documents=50, **WHOLE),
    Tournament("Pairs against an anchor, whose 20 admirers have five sixths of one system",
               lopsided_crowd, CHOICE, 2, leaders=(-1.0,), liked_by_first_judge=2, admirers=20,
               **WHOLE),
    Tournament("Pairs with ties, 900 votes on a document each, 200 uneven judges (1/k)",
               crowd_votes, replace(CHOICE, taste=0.25), 1.2, leaders=(1.0, -1.0),
               indifference=0.5, **WHOLE),
    Tournament("Pairs against an anchor, 60 documents, 12 judges with tastes of their own",
               panel(60, 3, 1, size=2, participants=12), replace(CHOICE, taste=0.4), 1,
               leaders=(0.5,), claim="these", **WHOLE),
]
# fmt: on
