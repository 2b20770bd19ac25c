"""From a scores table and the analysis of a study's answers to the tables that relate them."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from metrics.automatic.bootstrap import RESAMPLES, check_settings
from metrics.correlation import notes
from metrics.correlation.contents import CORRELATIONS, SYSTEM_SCORES
from metrics.correlation.correlations import Correlator
from metrics.correlation.criteria import about_criteria, criteria_of, named_by_criterion
from metrics.correlation.matching import Judged, by_condition, with_shared_parents
from metrics.correlation.systems import COMPARISON_COLUMNS, Condition, stacked
from metrics.correlation.table import normalize
from metrics.human import Analysis
from metrics.i18n import gettext as _


@dataclass(frozen=True)
class ScoreAnalysis:
    """In `correlations`, agreement is positive whichever way a score or a measure runs.

    `comparisons` names its metric under `measure`, like the human one. `glossary` explains each
    code in the `statistic` and `blank` columns of `correlations`.
    """

    systems: pd.DataFrame
    comparisons: pd.DataFrame
    correlations: pd.DataFrame
    notes: list[str]
    glossary: dict[str, str]
    # By metric, for those that are about one criterion. They are related to that one alone.
    criteria: dict[str, str] = field(default_factory=dict)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table under the name of its file."""
        return {
            "system_scores.csv": self.systems,
            "score_comparisons.csv": self.comparisons,
            "correlations.csv": self.correlations,
        }


def relate_scores(scores: pd.DataFrame, analysis: Analysis, *, seed: int = 0) -> ScoreAnalysis:
    """The results depend on the rows of `scores` alone, and not on their order.

    Cells may be text or typed values. Raises InputError with every fault in the table.
    """
    check_settings(RESAMPLES, seed)
    scores = named_by_criterion(normalize(scores))
    scores, judged = with_shared_parents(scores, analysis.item_scores)
    criteria = criteria_of(scores)
    conditions = [Condition(*each, seed) for each in by_condition(scores, judged).items()]
    rows: list[tuple[Any, ...]] = []
    remarks = list(about_criteria(criteria, set(judged["criterion"]))) if len(judged) else []
    for condition in conditions:
        remarks += notes.about_scores(condition)
        if len(here := judged[judged["condition"] == condition.name]):
            outputs = Judged(here)
            correlator = Correlator(condition, outputs, analysis, seed)
            rows += correlator.rows(criteria)
            remarks += notes.about_coverage(outputs, correlator.scores)
    if conditions and set(judged["condition"]) - {each.name for each in conditions}:
        remarks.append(
            _("The scores are for the conditions %(scored)s, but the answers for %(judged)s.")
            % {
                "scored": ", ".join(f"“{each.name}”" for each in conditions),
                "judged": ", ".join(f"“{name}”" for name in sorted(set(judged["condition"]))),
            }
        )
    correlations = pd.DataFrame(rows, columns=CORRELATIONS.header)
    return ScoreAnalysis(
        systems=stacked([each.systems for each in conditions], SYSTEM_SCORES.header),
        comparisons=stacked([each.comparisons for each in conditions], COMPARISON_COLUMNS),
        correlations=correlations.assign(simulated=int(analysis.facts["simulated"])),
        notes=list(dict.fromkeys([*remarks, *notes.about_correlations(correlations)])),
        glossary=notes.glossary(correlations),
        criteria=criteria,
    )
