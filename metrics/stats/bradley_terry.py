"""Bradley–Terry scores: a beats b with probability 1 / (1 + exp(score of b − score of a)).

They are the maximum-likelihood ones, with a mean of 0. A tie is half a win for each side.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy import special
from scipy.sparse import csgraph

from metrics.stats.estimate import ALPHA, Blank, Codes, Estimate, Flags, Floats, without_rounding
from metrics.stats.jackknife import Influence, Jackknife
from metrics.stats.wins import pairs_within

# Every cluster moves every score, so the work grows with clusters × systems.
MOST_SYSTEMS = 100
_STEPS = 200
# Up to this leverage, a series of two terms gives a cluster's step to within 1%.
_SMALL_LEVERAGE = 0.1


@dataclass(frozen=True)
class Scores:
    intervals: Estimate
    differences: Estimate


@dataclass(frozen=True)
class Confirmed(Estimate):
    """Differences that count only as far as those in win rate bear them out.

    The model allows for opponents, but not for the documents and judges that a system met.
    """

    least_p: Floats

    @classmethod
    def by(cls, differences: Estimate, win_rates: Estimate, kept_apart: Flags) -> "Confirmed":
        """The model alone links a pair with no common opponent, unless it was `kept_apart`."""
        chained = win_rates.blank == Blank.NO_COMMON_OPPONENT
        for reason, unconfirmed in (
            (Blank.ONE_JUDGE, win_rates.blank == Blank.ONE_JUDGE),
            (Blank.ONE_DOCUMENT, win_rates.blank == Blank.ONE_DOCUMENT),
            (Blank.NOT_LINKED, (win_rates.blank == Blank.NOT_LINKED) | (chained & kept_apart)),
        ):
            differences = differences.withheld(unconfirmed & (differences.blank == ""), reason)
        parts = {field.name: getattr(differences, field.name) for field in fields(Estimate)}
        contrary = (differences.value * win_rates.value <= 0) & ~np.isnan(differences.se)
        return cls(**parts, least_p=np.where(contrary, 1, win_rates.p))

    @property
    def p(self) -> Floats:
        return np.where(self.least_p > super().p, self.least_p, super().p)

    @property
    def low(self) -> Floats:
        return np.where(self.least_p >= ALPHA, np.minimum(super().low, 0), super().low)

    @property
    def high(self) -> Floats:
        return np.where(self.least_p >= ALPHA, np.maximum(super().high, 0), super().high)


class BradleyTerry:
    """From ranks, of which the lowest wins. `ranking` tells one judge's screen from the others.

    Scores are finite only among systems that each have a chain of wins or ties to every other.
    `scored` marks the largest such group, and the others get none.
    """

    def __init__(self, ranks: Floats, system: Codes, ranking: Codes) -> None:
        first, second = pairs_within(ranking)
        won = (1 + np.sign(ranks[second] - ranks[first])) / 2
        a, b, count = system[first], system[second], int(system.max()) + 1
        self.wins = _table(a, b, won, count) + _table(b, a, 1 - won, count)
        strong = csgraph.connected_components(self.wins, connection="strong")[1]
        self.scored = _largest(strong, self.wins)
        linked = csgraph.connected_components(self.wins, directed=False)[1]
        self.linked = np.isin(linked, linked[self.scored])
        if not self.scored.any():
            self.linked = _largest(linked, self.wins)
        self._members = np.flatnonzero(self.scored)

        counted = self.scored[a] & self.scored[b]
        self._row = first[counted]
        self._a, self._b = (np.searchsorted(self._members, side[counted]) for side in (a, b))
        among = self.wins[np.ix_(self.scored, self.scored)]
        fitted = _fit(among) if len(among) else np.zeros(0)
        self.scores = np.full(count, np.nan)
        self.scores[self.scored] = without_rounding(fitted, 1)
        chance = special.expit(fitted[self._a] - fitted[self._b])
        self._residual, self._weight = won[counted] - chance, chance * (1 - chance)

    def jackknife(self, judge: Codes, document: Codes, *, these_judges: bool = False) -> Scores:
        found = Jackknife(self.scores, self._influence, judge, document, these_judges=these_judges)
        intervals, differences = found.intervals(), found.differences()
        for reason, without in (
            (Blank.UNBOUNDED, ~self.scored),
            (Blank.NOT_CONNECTED, ~self.linked),
        ):
            intervals = intervals.withheld(without, reason)
            differences = differences.withheld(np.logical_or.outer(without, without), reason)
        return Scores(intervals, differences)

    def _influence(self, cluster: Codes) -> Influence:
        """One Newton step toward the fit without each cluster. A full refit might be infinite."""
        size, a, b, weight = len(self._members), self._a, self._b, self._weight
        if not size:
            return Influence(self._members, self._members, weight, weight)
        names, group = np.unique(cluster[self._row], return_inverse=True)

        def by_cluster(to_a: Floats, to_b: Floats) -> Floats:
            cells = np.concatenate([group * size + a, group * size + b])
            sums = np.bincount(cells, np.concatenate([to_a, to_b]), len(names) * size)
            return sums.reshape(-1, size).astype(float)

        games = _table(a, b, weight, size)
        inverse = _inverse(games)
        pull = by_cluster(self._residual, -self._residual)
        delta = pull @ inverse
        echo = weight * (delta[group, a] - delta[group, b])
        delta += by_cluster(echo, -echo) @ inverse
        # Leverages sum to size − 1, so only a few clusters need a system of equations of their own.
        leverage = np.bincount(group, weight * (inverse[a, a] + inverse[b, b] - 2 * inverse[a, b]))
        rows = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        for each in np.flatnonzero(leverage > _SMALL_LEVERAGE):
            own = rows[each]
            rest = without_rounding(games - _table(a[own], b[own], weight[own], size), games)
            delta[each] = _step(rest, pull[each], may_split=leverage[each] > 0.99)
        share = by_cluster(weight, weight)
        return Influence(
            system=np.tile(self._members, len(names)),
            cluster=np.repeat(np.arange(len(names)), size),
            delta=without_rounding(delta, 1).ravel(),
            share=(share / share.sum(axis=0)).ravel(),
        )


def _table(a: Codes, b: Codes, values: Floats, size: int) -> Floats:
    return np.bincount(a * size + b, values, size * size).reshape(size, size).astype(float)


def _largest(component: Codes, games: Floats) -> Flags:
    """The group of two or more with the most systems, and then the most games among them.

    Where that leaves several it is none, since only their names could choose between them.
    """
    inside = np.sum(games * np.equal.outer(component, component), axis=1)
    sizes, played = np.bincount(component), np.bincount(component, inside)
    played = np.where((sizes == sizes.max()) & (sizes > 1), played, -np.inf)
    most = played >= played.max() * (1 - 1e-9)
    return most[component] & (most.sum() == 1) & (sizes.max() > 1)


def _inverse(games: Floats) -> Floats:
    """Of the information matrix, for vectors that sum to 0, which the constant leaves alone."""
    both = games + games.T
    return np.linalg.inv(np.diag(both.sum(axis=1)) - both + both.sum() / both.size)


def _step(games: Floats, pull: Floats, *, may_split: bool) -> Floats:
    """NaN for the systems that only the missing cluster tied to the others."""
    if not may_split:
        return _inverse(games) @ pull
    kept = _largest(csgraph.connected_components(games > 0, directed=False)[1], games)
    step = np.full(len(pull), np.nan)
    if kept.sum() > 1:
        step[kept] = _inverse(games[np.ix_(kept, kept)]) @ (pull[kept] - pull[kept].mean())
    return step


def _fit(wins: Floats) -> Floats:
    """By Newton's method, with a step halved until the likelihood does not fall."""

    def likelihood(scores: Floats) -> float:
        return float(np.sum(wins * special.log_expit(np.subtract.outer(scores, scores))))

    scores = np.zeros(len(wins))
    for _round in range(_STEPS):
        chance = special.expit(np.subtract.outer(scores, scores))
        step = _inverse(wins * chance * chance.T) @ (wins - (wins + wins.T) * chance).sum(axis=1)
        least = likelihood(scores) * (1 + 1e-12)
        while likelihood(scores + step) < least:
            step /= 2
        scores += step
        if np.abs(step).max() < 1e-10:
            break
    return scores - scores.mean()
