"""Systems' means as they would be had all met the same documents and the same judges.

`Design` holds who judged what, and serves any number of measures. `Design.fit` gives one's
`AdjustedMeans`, with the comparisons for these judges and for new ones.
"""

from dataclasses import dataclass, replace

import numpy as np

from metrics.stats.effects import Contrasts, Effects, of_pairs, sums
from metrics.stats.estimate import (
    Blank,
    Codes,
    Estimate,
    Flags,
    Floats,
    cross,
    distinct,
    magnitude,
    without_rounding,
)
from metrics.stats.jackknife import FEW_JUDGES, Jackknife, jackknife_means
from metrics.stats.tastes import Added, Tastes, by_jackknife

# Past these, judges' effects would take too much memory or time, and judges count as a sample.
MOST_JUDGES = 4000
_MOST_WORK = 3e9


class Design:
    """Codes from 0, one for each answer. A judge answers an output only once in a wave.

    An output is a system's item. A judge has an effect for each wave, since leniency drifts.
    """

    def __init__(
        self,
        system: Codes,
        judge: Codes,
        document: Codes,
        item: Codes,
        systems: int,
        wave: Codes | None = None,
    ) -> None:
        self.system, self.judge, self.document = system, cross(judge), cross(document)
        self.item, self.systems = cross(self.document, item), systems
        self._tastes = None
        output = cross(system, self.item)
        weight = 1 / np.bincount(output)[output]
        if wave is not None:
            # A judge who answered an output in several waves still has one voice.
            voice = cross(output, self.judge)
            weight = 1 / (np.bincount(voice)[voice] * distinct(output, self.judge)[output])
        # Where each system has segments of its own, only their documents can be alike.
        shared = np.bincount(system, weight * (distinct(self.item, system)[self.item] > 1))
        alike = self.item if (2 * shared > np.bincount(system, weight)).any() else self.document
        lenient = self._leniencies(0 * system if wave is None else wave)
        fitted = lenient if self._can_fit(lenient) else None
        self.effects = Effects(weight, system, alike, self.document, fitted, systems)
        self._within_judges = None
        if fitted is None:
            self._within_judges = Effects(weight, system, lenient, lenient, None, systems)
        else:
            self._tastes = Tastes(self.effects, system, self.judge)

    def _leniencies(self, wave: Codes) -> Codes:
        """A code for each judge's effect in each wave.

        The leniency of one who judged a single system on a single document is part of that
        document's noise. Where such judges gave most answers, they share their wave's effect.
        """
        sitting = cross(self.judge, wave)
        once = (distinct(sitting, cross(self.document, self.system)) == 1)[sitting]
        return cross(np.where(once, -1 - wave, sitting)) if once.mean() > 0.5 else sitting

    def _can_fit(self, judge: Codes) -> bool:
        judges = distinct(self.document, judge).astype(float)
        work = np.bincount(self.document) @ judges**2
        return bool(judge.max() < MOST_JUDGES and (work < _MOST_WORK or judges.max() < 100))

    def fit(self, values: Floats, *, coarse: bool = False) -> "AdjustedMeans":
        """`coarse` says that the values are points of a short scale."""
        effects, check, scale = self.effects, self._within_judges, magnitude(values)
        few = self._tastes is not None and int(self.judge.max()) + 1 < FEW_JUDGES
        plain = self._means(values, slice(None), these_judges=few)
        leads = effects.weights.T @ (effects.root * (values - values.mean()))
        scores = effects.averaging @ np.nan_to_num(plain.scores) + leads
        scores = plain.scores + without_rounding(scores - plain.scores, scale)
        residuals = without_rounding(effects.residuals(values), scale)
        left_out = effects.left_out(residuals)
        deviations = without_rounding(sums(self.document, left_out) @ effects.weights, scale)
        if self._tastes:
            added = self._tastes.added(residuals, left_out)
        else:
            added = by_jackknife(effects, self.system, self.judge, residuals)
        cleaned = None
        if coarse and (shared := distinct(effects.item, self.system)[effects.item] > 1).any():
            like = scores[self.system] + residuals / effects.root
            cleaned = self._means(like, shared, these_judges=True, coarse=True)
        return AdjustedMeans(
            plain=plain,
            scores=scores,
            contrasts=effects.contrasts,
            deviations=deviations,
            set_deviations=plain.deviations() @ effects.averaging.T,
            added=added,
            judges=distinct(self.system, self.judge, self.systems),
            scale=scale,
            noise=float(residuals @ left_out / max(len(values) - int(effects.item.max()) - 1, 1)),
            judges_fitted=self._tastes is not None,
            tastes_show=self._tastes is None or self._tastes.show,
            cleaned=cleaned,
            within_judges=WithinJudges.of(check, values) if check else None,
        )

    def _means(
        self, values: Floats, rows: Flags | slice, *, these_judges: bool, coarse: bool = False
    ) -> Jackknife:
        return jackknife_means(
            values[rows],
            self.system[rows],
            self.judge[rows],
            self.document[rows],
            item=self.item[rows],
            systems=self.systems,
            these_judges=these_judges,
            coarse=coarse,
            weight=self.effects.weight[rows],
        )


@dataclass(frozen=True)
class WithinJudges:
    """At [a, b], the difference that judges' own answers show, which no leniency can touch."""

    gaps: Floats
    variance: Floats
    linked: Flags

    @classmethod
    def of(cls, by_judge: Effects, values: Floats) -> "WithinJudges":
        """`by_judge` has the judges in the place of items."""
        leads = by_judge.weights.T @ (by_judge.root * values)
        answers = np.bincount(by_judge.item)[by_judge.item]
        errors = by_judge.residuals(values) * np.sqrt(answers / np.maximum(answers - 1, 1))
        moves = by_judge.weights * errors[:, None]
        return cls(np.subtract.outer(leads, leads), of_pairs(moves.T @ moves), by_judge.linked)


@dataclass(frozen=True)
class AdjustedMeans:
    """A system's score is the mean of the systems that it is linked with, plus its lead."""

    # The means as they are.
    plain: Jackknife
    scores: Floats
    contrasts: Contrasts
    # At [document, system], what leaving out the document takes from the lead, and from that mean.
    deviations: Floats
    set_deviations: Floats
    added: Added
    # How many each system has.
    judges: Codes
    # The size of the values, beside which a gap may be mere rounding.
    scale: float
    # The variance of a residual.
    noise: float
    judges_fitted: bool
    tastes_show: bool
    # The means of the values less their items' and judges' effects, for the sign-flip test.
    cleaned: Jackknife | None
    # The check on judges who are too many to be fitted.
    within_judges: WithinJudges | None

    def intervals(self) -> Estimate:
        """Each score, with the plain mean's error and any that the adjustment adds to it."""
        plain = self.plain.intervals()
        if np.array_equal(self.scores, plain.value, equal_nan=True):
            return plain
        before = np.sum(self.plain.deviations() ** 2, axis=0)
        after = np.sum((self.set_deviations + self.deviations) ** 2, axis=0)
        after += self.noise * self.contrasts.unseen.diagonal()
        se = np.sqrt(plain.se**2 + np.maximum(after - before, 0))
        return replace(plain, value=self.scores, se=se)

    def differences(self, *, these_judges: bool) -> Estimate:
        """At [a, b], a's score less b's. Judges without effects are a sample in either claim."""
        contrasts = self.contrasts
        variance = contrasts.correction * of_pairs(self.deviations.T @ self.deviations)
        documents = np.nan_to_num(contrasts.effective_documents).round(9)
        df = np.maximum(documents - 1, 1)
        units = np.minimum(np.minimum.outer(*[self.plain.documents] * 2), np.ceil(documents))
        blanks = {Blank.ONE_DOCUMENT: contrasts.hang_on_one_document}
        if not (these_judges and self.judges_fitted):
            fewest = np.minimum.outer(self.judges, self.judges)
            blanks[Blank.ONE_JUDGE] = (fewest < 2) | (not self.tastes_show)
            variance, df = self._for_new_judges(variance, df)
            units = np.minimum(units, fewest)
        gaps = np.subtract.outer(self.scores, self.scores)
        linked = contrasts.linked
        if within := self.within_judges:
            # Lenient judges may have met one system more often, so any disagreement is error.
            apart = without_rounding(gaps - within.gaps, self.scale)
            variance = np.maximum(variance, within.variance) + apart**2
            linked = linked & within.linked
        found = Estimate.of(without_rounding(gaps, self.scale), variance, df, units, blanks)
        if self.cleaned:
            found = replace(found, flip_p=np.where(found.blank == "", self.cleaned.flips, np.nan))
        return found.withheld(~linked & ~np.isnan(gaps), Blank.NOT_LINKED)

    def _for_new_judges(self, variance: Floats, df: Floats) -> tuple[Floats, Floats]:
        """Never less variance or more degrees of freedom, so that this claim implies the other."""
        most = self.added.degrees_of_freedom(variance, df)
        return variance + self.added.variance, np.fmin(df, np.maximum(most, 1)).round(9)
