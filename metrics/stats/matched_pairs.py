"""Comparisons of ranked systems on their matched duels, and the scores that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from metrics.stats.estimate import (
    ALPHA,
    ROUNDING,
    Blank,
    Codes,
    Estimate,
    Flags,
    Floats,
    ratio,
    sums_by,
    without_rounding,
)
from metrics.stats.flips import MOST_DOCUMENTS, MOST_ITEMS, flip_p
from metrics.stats.matching import Matches, Sides

_SAME = 1e-9
# The weight of a pair with an anchor. The other two sides of such pairs are not matched with each
# other, so they place the anchor, and otherwise only systems that nothing else compares.
_THROUGH_ANCHOR = 1e-3


class Outcomes(NamedTuple):
    """What a measure averages: a value for each row of `Sides`, or NaN for one that it omits."""

    values: Floats
    # Whether every opponent counts alike, however often it was met.
    by_opponent: bool = False


@dataclass(frozen=True)
class MatchedPairs:
    """One measure. Each part holds, at [a, b], what is known of a's score less b's."""

    these_judges: Estimate
    new_judges: Estimate
    # Where the judges could not be matched they count as a sample, for both claims.
    same_judges: Flags
    duels: Floats
    # The share of the weight on the duels between the two.
    direct: Floats
    by_opponent: bool

    def adjusted(self, scores: Estimate, anchors: Flags, bounds: tuple[float, float]) -> Estimate:
        """The scores that fit the differences best, with the mean of the plain ones.

        An anchor gets the score that it would have in the place of a system that takes turns.
        """
        pairs = self.these_judges
        known = ~np.isnan(pairs.value) & (self.duels > 0)
        if not known.any():
            return scores
        # A duel between the two moves both scores, and so counts twice in their difference.
        taking_turns = known & np.logical_and.outer(~anchors, ~anchors)
        among = taking_turns if taking_turns.any() or np.count_nonzero(~anchors) > 1 else known
        scale = (1 + (self.direct[among].mean() if among.any() else 0)) / (1 + self.direct)
        weight = np.where(known, self.duels, 0) * np.where(taking_turns, 1, _THROUGH_ANCHOR)
        pull = np.nansum(weight * scale * pairs.value, axis=1)
        fitted = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight, 1e-10, hermitian=True) @ pull
        component = csgraph.connected_components(known, directed=False)[1]
        counted = ~anchors | (np.bincount(component, ~anchors) == 0)[component]
        offset = np.bincount(component, np.where(counted, scores.value - fitted, 0))
        value = fitted + (offset / np.bincount(component, counted))[component]
        # TSC reports its anchors' plain mean ranks. They stay unless they would mislead.
        plain_anchors = np.where(anchors, scores.value, value)
        if np.array_equal(_order(plain_anchors), _order(value), equal_nan=True):
            value = plain_anchors
        value = np.clip(value, *bounds)
        # Expected Wins allows for opponents already, and is published as it is.
        misordered = (pairs.p < ALPHA) & (np.sign(pairs.value) != _order(scores.value))
        far = np.abs(value - scores.value) > np.nan_to_num(scores.margin)
        if self.by_opponent and not (misordered.any() or far.any()):
            return scores
        moved = np.abs(value - scores.value) > _SAME
        return scores.replaced(moved, self._with_errors(value, scores, scale))

    def _with_errors(self, value: Floats, scores: Estimate, scale: Floats) -> Estimate:
        """A score's variance about the mean follows from those of the differences."""
        variances = (scale * self.these_judges.se) ** 2
        partners = np.count_nonzero(~np.isnan(variances), axis=1)
        own = ratio(np.nansum(variances, axis=1), partners + 1)
        about_mean = own - np.nansum(own) / max(2 * int(np.count_nonzero(partners)), 1)
        df = np.fmin(scores.df, ratio(np.nansum(self.these_judges.df, axis=1), partners))
        blanks = {
            reason: scores.blank == reason for reason in (Blank.ONE_DOCUMENT, Blank.ONE_JUDGE)
        }
        return Estimate.of(value, np.fmax(about_mean, scores.se**2), df, scores.units, blanks)


def _order(values: Floats) -> Floats:
    return np.sign(np.subtract.outer(values, values).round(9))


def matched_pairs(
    sides: Sides, outcomes: Mapping[str, Outcomes], on_shared_trials: Flags
) -> dict[str, MatchedPairs]:
    found: dict[str, dict[str, Floats]] = {key: {} for key in outcomes}
    for matches in sides.matches(on_shared_trials):
        for key, each in outcomes.items():
            for name, values in _compared(matches, each).items():
                table = found[key].setdefault(name, np.zeros((sides.systems,) * 2))
                table[matches.a, matches.b] = values
                table[matches.b, matches.a] = -values if name == "difference" else values
    return {key: _estimates(parts, outcomes[key].by_opponent) for key, parts in found.items()}


def _estimates(parts: dict[str, Floats], by_opponent: bool) -> MatchedPairs:
    """By the same jackknife as that of plain means."""
    by_document, by_judge, by_both = (parts[f"by_{way}"] for way in ("document", "judge", "both"))
    documents, judges = parts["documents"], parts["judges"]
    apart = ~np.eye(len(documents), dtype=bool)

    def estimate(variance: Floats, clusters: Floats, units: Floats) -> Estimate:
        blanks = {Blank.ONE_DOCUMENT: apart & (documents < 2), Blank.ONE_JUDGE: apart & (units < 2)}
        df = np.maximum(clusters - 1, 1).round(9)
        found = Estimate.of(parts["difference"], variance, df, units, blanks)
        found = replace(found, flip_p=np.where(found.blank == "", parts["flip_p"], np.nan))
        found = found.withheld(apart & (parts["linked"] == 0), Blank.NOT_LINKED)
        return found.withheld(apart & (parts["common"] == 0), Blank.NO_COMMON_OPPONENT)

    new_judges = estimate(
        np.maximum(by_document + by_judge - by_both, np.maximum(by_document, by_judge)),
        np.minimum(parts["effective_documents"], parts["effective_judges"]),
        np.minimum(documents, judges),
    )
    same_judges = parts["same_judges"] > 0
    these_judges = estimate(by_document, parts["effective_documents"], documents)
    these_judges = new_judges.replaced(same_judges, these_judges)
    return MatchedPairs(
        these_judges, new_judges, same_judges, parts["duels"], parts["direct"], by_opponent
    )


def _compared(matches: Matches, outcomes: Outcomes) -> dict[str, Floats]:
    sides, rows, slot = matches.sides, matches.rows, matches.slot
    values = outcomes.values[rows]
    weight = np.where(np.isnan(values), 0, matches.weight)
    values = np.nan_to_num(values)
    if outcomes.by_opponent:
        weight = matches.balanced(matches.opponent, weight, matches.left)
    total = np.bincount(slot, weight)
    weight = weight / np.where(total > 0, total, 1)[slot]
    means = sums_by(slot, weight * values)
    deviation = weight * without_rounding(values - means[slot], 1)
    difference = np.where(total[::2] > 0, without_rounding(means[::2] - means[1::2], 1), np.nan)
    by_document, by_judge, by_both = (
        _Clusters.of(matches, cluster[rows], weight, deviation)
        for cluster in (sides.document, sides.judge, sides.judge_and_document)
    )
    trials = sums_by(slot, sides.trials[rows] * (matches.weight > 0)).reshape(-1, 2)
    duels = sums_by(matches.pair, matches.weight) / 2
    return {
        "difference": difference,
        "by_document": by_document.variance,
        "by_judge": by_judge.variance,
        "by_both": by_both.variance,
        "documents": by_document.counts.min(axis=1),
        "judges": by_judge.counts.min(axis=1),
        "effective_documents": by_document.effective_count,
        "effective_judges": by_judge.effective_count,
        "flip_p": by_document.flip_p(difference, trials),
        "duels": duels,
        "direct": sums_by(matches.pair, weight * matches.direct) / 2,
        "linked": (duels > 0).astype(float),
        "common": matches.have_common_opponent.astype(float),
        "same_judges": matches.same_judges.astype(float),
    }


class _Clusters(NamedTuple):
    """By pair, side and cluster: the share of the weight, and the weighted deviations."""

    share: Floats
    deviation: Floats

    @classmethod
    def of(cls, matches: Matches, cluster: Codes, weight: Floats, deviation: Floats) -> "_Clusters":
        return cls(matches.sums(cluster, weight), matches.sums(cluster, deviation))

    @property
    def counts(self) -> Floats:
        return np.count_nonzero(self.share > ROUNDING, axis=2).astype(float)

    @property
    def involved(self) -> Flags:
        return np.asarray((self.share > ROUNDING).any(axis=1))

    @property
    def effective_count(self) -> Floats:
        return ratio(1, np.sum(self.share.mean(axis=1) ** 2, axis=1))

    @property
    def variance(self) -> Floats:
        delta = self.deviation / np.maximum(1 - self.share, ROUNDING)
        count = self.involved.sum(axis=1)
        squares = np.sum(without_rounding(delta[:, 0] - delta[:, 1], 1) ** 2, axis=1)
        return ratio(count - 1, count) * squares

    def flip_p(self, difference: Floats, trials: Floats) -> Floats:
        """As `flips.flip_pairs`, for the pairs that have few documents and few trials of each."""
        counts = self.counts
        few = (counts <= MOST_DOCUMENTS) & (trials <= MOST_ITEMS * counts + _SAME) & (counts > 1)
        chosen, p = few.all(axis=1), np.full(len(difference), np.nan)
        if chosen.any():
            share, deviation = self.share[chosen], self.deviation[chosen]
            involved = self.involved[chosen]
            terms = deviation[:, 0] - deviation[:, 1]
            terms += difference[chosen, None] * share.mean(axis=1)
            documents = involved.sum(axis=1)
            held = np.argsort(~involved, axis=1, kind="stable")[:, : documents.max()]
            terms = without_rounding(np.take_along_axis(terms, held, axis=1), 1)
            p[chosen] = flip_p(terms, documents)
        return p
