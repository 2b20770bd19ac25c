"""How often the report's headline names a false winner when it speaks of several criteria.

The criteria are independent, which is the worst case. Each claim is held to its own truth: for
these judges the systems are equal for each judge, and for new ones only on average over judges.
"""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metrics.human.headline import adjust_together
from metrics.stats.estimate import ALPHA, Floats
from metrics.stats.multiplicity import holm

from .scenarios import EVEN_OPINION, panel, ratings
from .studies import Random, Ranks, Ratings, Scenario

CRITERIA = (4, 8)
CLAIMS = ("these judges", "new judges")
HEADER = ("Design", "Criteria", "Holds for", "False winners", "Each criterion by itself", "Power")

# fmt: off
SCENARIOS = [
    Ratings("Headline, ratings 5 systems, 50 documents, 3 crossed judges",
            ratings(50, 5, 3, 3), EVEN_OPINION, 1),
    Ratings("Headline, ratings 5 systems, 100 documents, 12 judges, one an item",
            ratings(100, 5, 12, 1), EVEN_OPINION, 1),
    Ranks("Headline, ranking 4 systems, 40 documents, 12 judges, 2 an item",
          panel(40, 4, participants=12, judges_per_item=2), EVEN_OPINION, 1),
]
# fmt: on


class Result(NamedTuple):
    name: str
    criteria: int
    claim: str
    studies: int
    false_winners: float
    # Were each criterion a family of its own.
    separately: float
    # To find a gap between two systems in one of the criteria.
    power: float

    @property
    def holds(self) -> bool:
        """A true 5% would pass 99 times in 100."""
        error = np.sqrt(ALPHA * (1 - ALPHA) / self.studies)
        return bool(self.false_winners <= ALPHA + 2.33 * error)

    @property
    def row(self) -> str:
        shares = f"{self.false_winners:.1%} | {self.separately:.1%} | {self.power:.0%}"
        return f"| {self.name} | {self.criteria} | {self.claim} | {shares} |"


def calibrate(scenario: Scenario, studies: int, seed: int) -> Iterator[Result]:
    """Power comes from a fifth of the studies, with a gap put into the first criterion."""
    random = np.random.default_rng([seed, zlib.crc32(scenario.name.encode())])
    equal, apart = scenario.quality, scenario.quality.copy()
    apart[-2:] += scenario.gap / 2, -scenario.gap / 2
    for place, claim in enumerate(CLAIMS):
        null = np.array(
            [
                [_p_values(scenario, equal, claim, random) for _ in range(max(CRITERIA))]
                for _ in range(studies)
            ]
        )
        real = null[: studies // 5].copy()
        real[:, 0] = [_p_values(scenario, apart, claim, random) for _ in real]
        for count in CRITERIA:
            false, found = (
                np.array([adjust_together(*each[:count].swapaxes(0, 1))[place] for each in tests])
                for tests in (null, real)
            )
            alone = np.apply_along_axis(holm, 2, null[:, :count, place])
            shares = (
                *((each < ALPHA).any(axis=(1, 2)).mean() for each in (false, alone)),
                (found[:, 0, -1] < ALPHA).mean(),
            )
            yield Result(scenario.name, count, claim, studies, *map(float, shares))


def _p_values(scenario: Scenario, quality: Floats, claim: str, random: Random) -> Floats:
    """Of one criterion's pairs: a row for these judges, and one for new ones."""
    values = scenario.draw(scenario.layout, quality, random, claim == CLAIMS[0])
    finding = scenario.analyze(scenario.layout, values)[scenario.measure]
    pairs = np.triu_indices(len(quality), 1)
    these, new = finding.for_these_judges.p[pairs], finding.for_new_judges
    return np.array([these, new.p[pairs] if new else np.full(len(these), np.nan)])
