"""Mean rank, Expected Wins, win rate and margin, with comparisons of like with like."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from metrics.stats.estimate import Blank, Codes, Estimate, Flags, Floats, cross
from metrics.stats.jackknife import Jackknife, jackknife_means
from metrics.stats.matched_pairs import Outcomes, matched_pairs
from metrics.stats.matching import Sides
from metrics.stats.wins import jackknife_expected_wins, pairs_within

# A judge may leave an output unranked, so an anchor need not be in quite every ranking.
ANCHOR_SHARE = 0.9


@dataclass(frozen=True)
class RankScores:
    """One measure: the plain scores, the adjusted ones, and the differences for each claim."""

    intervals: Estimate
    adjusted: Estimate
    these_judges: Estimate
    new_judges: Estimate
    # Whether most pairs could be compared judge by judge.
    same_judges: bool = True


@dataclass(frozen=True)
class Rankings:
    """One rank a row, with integer codes from 0. A judge ranks a system once in a trial."""

    ranks: Floats
    system: Codes
    judge: Codes
    document: Codes
    trial: Codes
    # For a margin: what a win is worth in each row's ranking, such as 2 for "much better".
    stakes: Floats | None = None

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

    @cached_property
    def win_shares(self) -> Floats:
        """Each row's share of wins against the others of its ranking, a tie being half a win."""
        own, _other, won = self._duels
        return np.bincount(own, won) / np.bincount(own)

    @property
    def margins(self) -> Floats:
        """Each row's wins less its losses, as a share of its duels, times the stakes.

        Where all tie but a best and a worst output, this is 1, 0 or -1: the best–worst score.
        """
        assert self.stakes is not None
        return (2 * self.win_shares - 1) * self.stakes

    @property
    def are_complete(self) -> bool:
        """Whether every ranking holds every system, so that nothing needs matching."""
        return bool((self.meetings == self._shown.shape[1]).all())

    @property
    def are_pairs(self) -> bool:
        return bool(np.bincount(self.ranking).max() == 2)

    def scores(self, anchors: Flags, *, these_judges: bool = False) -> dict[str, RankScores]:
        """`mean_rank`, `expected_wins`, `win_rate` for pairs, and `margin` where there are stakes.

        `these_judges` says whom the scores' intervals hold for. An anchor meets every other system,
        and those meet mostly anchors, so the two are compared on the rankings that hold both.
        """
        plain = self._jackknives(these_judges)
        intervals = {key: each.intervals() for key, each in plain.items()}
        if self.are_complete:
            other = self._jackknives(not these_judges)
            these, new = (plain, other) if these_judges else (other, plain)
            return {
                key: RankScores(found, found, these[key].differences(), new[key].differences())
                for key, found in intervals.items()
            }
        component = csgraph.connected_components(self.meetings, directed=False)[1]
        apart = np.not_equal.outer(component, component)
        outcomes = {key: each for key, each in self._outcomes().items() if key in plain}
        matched = matched_pairs(self.sides, outcomes, self.on_shared_trials(anchors))
        return {
            key: RankScores(
                intervals[key],
                pairs.adjusted(intervals[key], anchors, self._bounds(key)),
                pairs.these_judges.withheld(apart, Blank.NOT_CONNECTED),
                pairs.new_judges.withheld(apart, Blank.NOT_CONNECTED),
                bool(2 * pairs.same_judges[pairs.duels > 0].sum() > (pairs.duels > 0).sum()),
            )
            for key, pairs in matched.items()
        }

    def _bounds(self, key: str) -> tuple[float, float]:
        if key == "mean_rank":
            return 1, max(float(self.ranks.max()), float(np.bincount(self.ranking).max()))
        if key == "margin" and self.stakes is not None:
            return -self.stakes.max(), self.stakes.max()
        return 0, 1

    @cached_property
    def _duels(self) -> tuple[Codes, Codes, Floats]:
        """Each pair of rows within a ranking, both ways round, and the first's share of the win."""
        first, second = pairs_within(self.ranking)
        own, other = np.concatenate([first, second]), np.concatenate([second, first])
        order = np.argsort(self.system[own], kind="stable")
        own, other = own[order], other[order]
        return own, other, (1 + np.sign(self.ranks[other] - self.ranks[own])) / 2

    @cached_property
    def sides(self) -> Sides:
        own, other, _won = self._duels
        output = cross(self.trial, self.system)
        weight = 1 / np.bincount(output)[output][own]
        codes = self.judge[own], self.document[own], self.ranking[own]
        trials = weight / np.bincount(own)[own]
        return Sides(self.system[own], self.system[other], *codes, weight, trials)

    def _outcomes(self) -> dict[str, Outcomes]:
        own, _other, won = self._duels
        # A rank is 1 more than the duels lost. Where ties are numbered in another way, what
        # remains is spread over all the duels.
        lost, opponents = 1.0 * (won == 0), np.bincount(own)
        rest = (self.ranks - 1 - np.bincount(own, lost)) / opponents
        stakes = 1 if self.stakes is None else self.stakes[own]
        return {
            "margin": Outcomes((2 * won - 1) * stakes),
            "win_rate": Outcomes(won),
            "mean_rank": Outcomes((lost + rest[own]) * opponents.mean()),
            "expected_wins": Outcomes(np.where(won == 0.5, np.nan, won), by_opponent=True),
        }

    def _jackknives(self, these_judges: bool) -> dict[str, Jackknife]:
        codes = self.system, self.judge, self.document

        def of_means(values: Floats) -> Jackknife:
            return jackknife_means(
                values, *codes, item=self.trial, these_judges=these_judges, coarse=True
            )

        return {
            **({"win_rate": of_means(self.win_shares)} if self.are_pairs else {}),
            **({} if self.stakes is None else {"margin": of_means(self.margins)}),
            "mean_rank": of_means(self.ranks),
            "expected_wins": jackknife_expected_wins(
                self.ranks,
                *codes,
                ranking=self.ranking,
                trial=self.trial,
                these_judges=these_judges,
            ),
        }
