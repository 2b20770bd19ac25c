"""The findings of rankings, each with its claim about these judges and about new ones."""

import numpy as np

from metrics.human.protocol import Finding, jackknife_terms, population
from metrics.stats.bradley_terry import BradleyTerry, Confirmed
from metrics.stats.estimate import Estimate, Flags
from metrics.stats.jackknife import FEW_JUDGES, judges_are_fixed
from metrics.stats.rankings import Rankings


def findings_of_ranks(
    rankings: Rankings, anchors: Flags, model: BradleyTerry | None = None
) -> dict[str, Finding]:
    """By the measure's key. `model` is fitted to the same rankings, which must then be pairs."""
    fixed = judges_are_fixed(rankings.system, rankings.judge)
    found = rankings.scores(anchors, these_judges=fixed)
    few = len(np.unique(rankings.judge)) < FEW_JUDGES and found["mean_rank"].same_judges
    test, holds_for = jackknife_terms(few, "document")

    def finding(
        scores: Estimate,
        these_judges: Estimate,
        new_judges: Estimate,
        adjusted: Estimate | None = None,
        on_shared_trials: Flags | None = None,
    ) -> Finding:
        return Finding(
            scores,
            these_judges if few else new_judges,
            test,
            holds_for,
            population(fixed, "document"),
            on_shared_trials,
            adjusted=adjusted,
            these_judges=None if few else these_judges,
            new_judges=new_judges if few else None,
        )

    shared = rankings.on_shared_trials(anchors)
    findings = {
        key: finding(each.intervals, each.these_judges, each.new_judges, each.adjusted, shared)
        for key, each in found.items()
    }
    if model:
        these, new = (
            model.jackknife(rankings.judge, rankings.document, these_judges=these_judges)
            for these_judges in (True, False)
        )
        rates = found["win_rate"]
        unmatched = np.isnan(rates.these_judges.value) & (not fixed)
        narrower = these.differences.replaced(unmatched, new.differences)
        findings["bradley_terry"] = finding(
            (these if fixed else new).intervals,
            Confirmed.by(narrower, rates.these_judges, rankings.sides.kept_apart),
            Confirmed.by(new.differences, rates.new_judges, rankings.sides.kept_apart),
        )
    return findings
