"""Weights under which two ranked systems met the same opponents, documents and judges.

A rank depends on the opponents, and an opponent may do better on some documents or with some
judges. So for each pair of systems their duels are weighted until both have the same mix of all
three. Two equal systems then do equally well, whatever the chance of a win depends on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from metrics.stats.estimate import ROUNDING, Codes, Flags, Floats, cross, distinct, ratio, sums_by
from metrics.stats.jackknife import FEW_JUDGES

# Where each system has its own few documents or judges, as in a crowd's votes on random pairs,
# matching them would throw most answers away. It is done where it keeps this share of them, and
# wherever they were not dealt as by chance.
_LEAST_OVERLAP = 0.5
# Judges are also matched where they ranked both systems this often, on average.
_BUSY_JUDGE = 3
_BEYOND_CHANCE = 0.05
# Two systems were not paired at random if they have under this part of chance's meetings or texts,
_APART = 0.5
# and either that is this unlikely, or they are linked by as few opponents as anchors would be.
_UNLIKELY = 0.01
_FEW_OPPONENTS = 3.5
_ROUNDS = 12
_BALANCED = 1e-3
_BATCH = 200_000


@dataclass(frozen=True)
class Sides:
    """A row for each system in each duel, which is a pair within a ranking, ordered by system."""

    system: Codes
    opponent: Codes
    judge: Codes
    document: Codes
    ranking: Codes
    # The judges of a trial share a weight of 1.
    weight: Floats
    # The row's part of a trial, among the system's duels in it.
    trials: Floats

    @cached_property
    def systems(self) -> int:
        return int(self.system.max()) + 1

    @cached_property
    def judge_and_document(self) -> Codes:
        return cross(self.judge, self.document)

    @cached_property
    def crossed(self) -> bool:
        """Whether most systems have most documents, so that one without them lacks them."""
        return bool(distinct(self.system, self.document).mean() > (self.document.max() + 1) / 2)

    @cached_property
    def kept_apart(self) -> Flags:
        """At [a, b], whether the two had documents of their own, as votes on random pairs have not.

        Nothing then says that their documents are alike.
        """
        has = sparse.csr_array((self.weight, (self.system, self.document))).sign()
        documents, systems = has.sum(axis=1), has.sum(axis=0)
        shared = (has @ has.T).toarray()
        by_chance = np.outer(documents, documents) * (systems @ (systems - 1)) / systems.sum() ** 2
        return self._scarce(shared, by_chance)

    @cached_property
    def seldom_met(self) -> Flags:
        """At [a, b], whether the two met less than random pairs would, as beside an anchor."""
        duels = self._met.sum(axis=1)
        return self._scarce(self._met, np.outer(duels, duels) / duels.sum())

    @cached_property
    def _met(self) -> Floats:
        return sparse.csr_array((self.weight, (self.system, self.opponent))).toarray()

    def _scarce(self, found: Floats, by_chance: Floats) -> Flags:
        root = np.sqrt(self._met)
        opponents = np.nan_to_num(ratio((root @ root.T) ** 2, self._met @ self._met.T))
        found, by_chance = found.round(6), by_chance.round(6)
        unlikely = special.pdtr(found, by_chance) < _UNLIKELY
        return (found < _APART * by_chance) & (unlikely | (opponents.round(6) < _FEW_OPPONENTS))

    def matches(self, on_shared_trials: Flags) -> Iterator["Matches"]:
        """Every pair of systems, as many at a time as fit in little memory."""
        a, b = np.triu_indices(self.systems, 1)
        duels = np.bincount(self.system)
        cost = duels[a] + duels[b] + 2 * (self.ranking.max() + 1)
        ends = np.flatnonzero(np.diff(np.cumsum(cost) // _BATCH)) + 1
        for first, second in zip(np.split(a, ends), np.split(b, ends), strict=True):
            yield Matches(self, first, second, on_shared_trials[first, second])


class Matches:
    """The duels of some pairs of systems, a and b, with their matched `weight`.

    `rows` are places in `Sides`. A `slot` is twice the pair's number, and one more for b's side.
    The duels between a and b are matched already, and count as those with an opponent apart.
    """

    def __init__(self, sides: Sides, a: Codes, b: Codes, on_shared_trials: Flags) -> None:
        self.sides, self.a, self.b = sides, a, b
        duels, own = np.bincount(sides.system), np.column_stack([a, b]).ravel()
        self.slot = np.repeat(np.arange(len(own)), duels[own])
        skipped = np.cumsum(duels)[own] - np.cumsum(duels[own])
        self.rows = np.arange(len(self.slot)) + skipped[self.slot]
        self.pair = self.slot // 2
        self.direct = sides.opponent[self.rows] == own[self.slot ^ 1]
        self.opponent = np.where(self.direct, sides.systems, sides.opponent[self.rows])

        whole = sides.weight[self.rows]
        met = _harmonic(self.sums(self.opponent, whole))
        self.have_common_opponent = met.any(axis=1)
        others = np.where(self.direct, 0, whole * (met[self.pair, self.opponent] > 0))
        others, self.same_judges = self._matched(others, on_shared_trials)
        self.weight = np.where(self.direct, whole, others)
        # For each pair and opponent, the share of the duels that matching left.
        self.left = np.nan_to_num(ratio(self.sums(self.opponent, self.weight)[:, 0], met))

    def sums(self, level: Codes, values: Floats) -> Floats:
        """By pair, side and level."""
        pairs, levels = len(self.a), int(level.max()) + 1
        return sums_by(self.slot * levels + level, values, 2 * pairs * levels).reshape(
            pairs, 2, levels
        )

    def balanced(self, level: Codes, weight: Floats, target: Floats | None = None) -> Floats:
        """With the same sum on both sides at each level: by default, the harmonic mean."""
        sums = self.sums(level, weight)
        both = _harmonic(sums) if target is None else target * sums.all(axis=1)
        factor = both[:, None] / np.where(sums > 0, sums, 1)
        return weight * factor.ravel()[self.slot * sums.shape[2] + level]

    def _matched(self, weight: Floats, on_shared_trials: Flags) -> tuple[Floats, Flags]:
        """By raking. A pair that is not matched on documents or judges has one level of them."""
        sides, rows, pair = self.sides, self.rows, self.pair
        trial_shares = sides.trials[rows] / sides.weight[rows]
        document = np.where(on_shared_trials[pair], sides.ranking[rows], sides.document[rows])
        common, fewer = self._overlap(document, weight)
        apart = (sides.kept_apart | sides.seldom_met)[self.a, self.b]
        by_design = on_shared_trials | sides.crossed | apart
        document *= (by_design | (common >= _LEAST_OVERLAP * fewer))[pair]
        weight = self.balanced(document, weight)

        judge = sides.judge[rows]
        common, fewer = self._overlap(judge, weight * trial_shares)
        judges = self.sums(judge, weight).any(axis=1).sum(axis=1)
        lopsided = self._lopsided(judge, weight * trial_shares)
        same_judges = lopsided | (
            common >= np.minimum(_LEAST_OVERLAP * fewer, _BUSY_JUDGE * judges)
        )
        # Many judges, dealt as evenly as by chance, are like noise, and matching them costs power.
        judge = judge * (lopsided | (same_judges & (judges < FEW_JUDGES)))[pair]
        # Evening out chance leaves the documents as good as matched, and holding them exactly so
        # would cost much. Evening out more than chance might favour one side's easy documents.
        document *= (lopsided | self._lopsided(self.opponent, weight))[pair]

        # Each pair stops by itself, so that it does not matter which others are in the batch.
        moving = np.ones(len(self.a), dtype=bool)
        for _round in range(_ROUNDS):
            raked = weight
            for level in (document, judge, self.opponent):
                raked = self.balanced(level, raked)
            change = np.bincount(pair, np.abs(raked - weight))
            weight = np.where(moving[pair], raked, weight)
            moving &= change > _BALANCED * np.bincount(pair, weight)
            if not moving.any():
                break
        return weight, same_judges

    def _lopsided(self, level: Codes, weight: Floats) -> Flags:
        """Whether two sides of one weight differ in their levels, by a χ² test."""
        sums = self.sums(level, weight)
        squares = np.nansum(ratio((sums[:, 0] - sums[:, 1]) ** 2, sums.sum(axis=1)), axis=1)
        levels = sums.any(axis=1).sum(axis=1)
        return special.chdtrc(np.maximum(levels - 1, 1), squares) < _BEYOND_CHANCE

    def _overlap(self, level: Codes, weight: Floats) -> tuple[Floats, Floats]:
        """The weight that both sides have at the same levels, and that of the lighter side."""
        sums = self.sums(level, weight)
        return sums.min(axis=1).sum(axis=1) * (1 + ROUNDING), sums.sum(axis=2).min(axis=1)


def _harmonic(sums: Floats) -> Floats:
    both = sums.sum(axis=1)
    return 2 * sums[:, 0] * sums[:, 1] / np.where(both > 0, both, 1)
