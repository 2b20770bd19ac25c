"""Runs a scenario's simulated studies, and counts how often their conclusions are wrong."""

import zlib
from collections import Counter, defaultdict
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from unittest import mock

import numpy as np
from scipy import special

from metrics.human.protocol import Finding
from metrics.stats import jackknife
from metrics.stats.estimate import ALPHA, Codes, Flags, Floats, ratio
from metrics.stats.multiplicity import holm

from .studies import Scenario

LEAST_COVERAGE = 0.93


@dataclass(frozen=True)
class Result:
    measure: str
    population: str
    studies: int
    false_winners: float
    scores_covered: float
    differences_covered: float
    power: float
    naive_false_winners: float

    @property
    def holds(self) -> bool:
        """A true 5% would pass 99 times in 100."""
        error = np.sqrt(ALPHA * (1 - ALPHA) / self.studies)
        # A study has many intervals, so their share is known better than that of false winners.
        least = LEAST_COVERAGE - (error if self.studies < 1000 else 0)
        covered = min(self.scores_covered, self.differences_covered) >= least
        return bool(covered and self.false_winners <= ALPHA + 2.33 * error)


def calibrate(scenario: Scenario, studies: int, seed: int) -> list[Result]:
    """Power comes from a fifth as many studies again, in which the last two systems differ."""
    random = np.random.default_rng([seed, zlib.crc32(scenario.name.encode())])
    quality, truth = scenario.quality, scenario.truth(random)
    a, b = np.triu_indices(len(quality), 1)
    equal = quality[a] == quality[b]
    tallies: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    naive = []
    for _ in range(studies):
        study = scenario.run(quality, random)
        naive.append(_won(_naive_p(study.system, study.values)[a, b])[equal].any())
        for measure, finding in study.findings.items():
            tally, pairs = tallies[measure], finding.differences
            tally["population"].append(finding.population)
            tally["won"].append(_won(pairs.p[a, b])[equal].any())
            tally["scores"].extend(_covers(*_bounds(finding, measure), truth[measure]))
            tally["pairs"].extend(_covers(pairs.low[a, b][equal], pairs.high[a, b][equal], 0))
    apart = quality.copy()
    apart[-2:] += scenario.gap / 2, -scenario.gap / 2
    for _ in range(studies // 5):
        for measure, finding in scenario.run(apart, random).findings.items():
            tallies[measure]["found"].append(_won(finding.differences.p[a, b])[-1])
    return [
        Result(
            measure,
            Counter(tally["population"]).most_common(1)[0][0],
            studies,
            *(float(np.mean(tally[name])) for name in ("won", "scores", "pairs", "found")),
            float(np.mean(naive)),
        )
        for measure, tally in tallies.items()
    ]


def _won(p: Floats) -> Flags:
    return holm(p) < ALPHA


def _bounds(finding: Finding, measure: str) -> tuple[Floats, Floats]:
    scores = finding.scores
    return scores.ratio_bounds if measure == "TIME" else (scores.low, scores.high)


def _covers(low: Floats, high: Floats, truth: Floats | float) -> Flags:
    """A blank interval claims nothing, so it counts neither way."""
    return ((low <= truth) & (truth <= high))[~np.isnan(low)]


def _naive_p(system: Codes, values: Floats) -> Floats:
    """Welch's t-test, as if no two values shared a judge or a document."""
    count = np.bincount(system)
    mean = np.bincount(system, values) / count
    variance = ratio(np.bincount(system, (values - mean[system]) ** 2), count * (count - 1))
    both, spread = np.add.outer(variance, variance), ratio(variance**2, count - 1)
    t = ratio(np.abs(np.subtract.outer(mean, mean)), np.sqrt(both))
    return 2 * special.stdtr(ratio(both**2, np.add.outer(spread, spread)), -t)


def plain_recipe(part: str) -> AbstractContextManager:
    """The analysis without one of its safeguards, to measure what that one is worth."""
    if part == "t":
        return mock.patch.object(jackknife, "MOST_DOCUMENTS", 0)
    spread_of = jackknife._Spread.of

    def counting_each_as_one(influence: jackknife.Influence, systems: int) -> object:
        spread = spread_of(influence, systems)
        return replace(spread, effective_count=np.minimum.outer(spread.count, spread.count))

    return mock.patch.object(jackknife._Spread, "of", counting_each_as_one)
