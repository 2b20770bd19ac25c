"""Mean rank and Expected Wins, with comparisons that are fair to anchors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from metrics.stats.estimate import Blank, Codes, Estimate, Flags, Floats, cross
from metrics.stats.jackknife import Jackknife, jackknife_means
from metrics.stats.wins import jackknife_expected_wins

# A judge may leave an output unranked, so an anchor need not be in quite every ranking.
ANCHOR_SHARE = 0.9


@dataclass(frozen=True)
class RankScores:
    intervals: Estimate
    differences: Estimate


@dataclass(frozen=True)
class Rankings:
    """One rank a row, with integer codes from 0. A judge ranks a system once in a trial."""

    ranks: Floats
    system: Codes
    judge: Codes
    document: Codes
    trial: Codes

    @cached_property
    def ranking(self) -> Codes:
        return cross(self.trial, self.judge)

    @cached_property
    def _shown(self) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(self.ranks)), (self.system, self.ranking)))

    @cached_property
    def meetings(self) -> Floats:
        """At [a, b], the number of rankings that hold both systems."""
        return (self._shown @ self._shown.T).toarray()

    def anchors(self) -> Flags:
        """The systems that stay while the others take turns."""
        staying = self.meetings.diagonal() >= ANCHOR_SHARE * self._shown.shape[1]
        return staying & ~staying.all()

    def on_shared_trials(self, anchors: Flags) -> Flags:
        """The pairs with an anchor, unless both systems are in every ranking anyway."""
        pairs = np.logical_or.outer(anchors, anchors) & (self.meetings < self._shown.shape[1])
        return pairs & ~np.eye(len(anchors), dtype=bool)

    def scores(self, anchors: Flags, *, these_judges: bool = False) -> dict[str, RankScores]:
        """`mean_rank` and `expected_wins`.

        An anchor meets every other system, and those meet mostly anchors. So a system is compared
        with an anchor on the rankings that hold both, where the two have the same opponents.
        """
        whole = self._jackknives(np.arange(len(self.ranks)), these_judges)
        differences = {name: each.differences() for name, each in whole.items()}
        for rankings, pairs in self._shared_rankings(anchors):
            rows = np.flatnonzero(np.isin(self.ranking, rankings))
            for name, shared in self._jackknives(rows, these_judges).items():
                differences[name] = differences[name].replaced(pairs, shared.differences())
        component = csgraph.connected_components(self.meetings, directed=False)[1]
        apart = np.not_equal.outer(component, component)
        return {
            name: RankScores(
                whole[name].intervals(), differences[name].withheld(apart, Blank.NOT_CONNECTED)
            )
            for name in whole
        }

    def _shared_rankings(self, anchors: Flags) -> list[tuple[Codes, Flags]]:
        """Each set of rankings that some pairs of an anchor and a system share, and those pairs."""
        held = np.split(self._shown.indices, self._shown.indptr[1:-1])
        found: dict[bytes, tuple[Codes, Flags]] = {}
        for a, b in np.argwhere(np.triu(self.on_shared_trials(anchors))):
            shared = np.intersect1d(held[a], held[b], assume_unique=True)
            pairs = np.zeros(self.meetings.shape, dtype=bool)
            pairs = found.setdefault(shared.tobytes(), (shared, pairs))[1]
            pairs[a, b] = pairs[b, a] = True
        return list(found.values())

    def _jackknives(self, rows: Codes, these_judges: bool) -> dict[str, Jackknife]:
        answers = self.ranks[rows], self.system[rows], self.judge[rows], self.document[rows]
        systems = len(self.meetings)
        return {
            "mean_rank": jackknife_means(
                *answers,
                item=self.trial[rows],
                systems=systems,
                these_judges=these_judges,
                coarse=True,
            ),
            "expected_wins": jackknife_expected_wins(
                *answers,
                ranking=self.ranking[rows],
                trial=self.trial[rows],
                systems=systems,
                these_judges=these_judges,
            ),
        }
