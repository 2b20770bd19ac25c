"""The tables of results and comparisons, from any protocol's findings."""

from typing import Any

import numpy as np
import pandas as pd

from metrics.human.analysis import Measure
from metrics.human.protocol import Finding, Section, Summary
from metrics.stats.estimate import ALPHA, Codes, Floats
from metrics.stats.multiplicity import clusters, holm, letters

_COMPARISON_COLUMNS = [
    *("criterion", "condition", "measure", "system_a", "system_b", "difference", "low", "high"),
    *("p", "p_adjusted", "test", "population", "significant", "better", "se", "df"),
    *("raw_difference", "ratio", "ratio_low", "ratio_high", "blank"),
]


def results_table(summary: Summary, protocol_columns: tuple[str, ...]) -> pd.DataFrame:
    """Within a condition and criterion, the best system by the primary measure comes first."""
    if summary.results is not None:
        return summary.results
    keys = [measure.key for measure in summary.measures]
    header = [
        *("system", "condition", "criterion"),
        *(key + part for key in keys for part in ("", "_low", "_high")),
        *protocol_columns,
        "population",
        *(key + part for key in keys for part in ("_cluster", "_letters", "_blank")),
    ]
    primary = next(measure for measure in summary.measures if measure.primary)
    parts = []
    for section in summary.sections:
        columns = {
            "system": section.systems,
            "condition": section.condition,
            "criterion": section.criterion,
            "population": section.findings[primary.key].interval_population,
            **section.columns,
        }
        for measure in summary.measures:
            finding = section.findings[measure.key]
            columns |= _scores(measure, finding) | _groupings(measure, finding)
        order = _best_first(primary, section.findings[primary.key])
        parts.append(pd.DataFrame(columns).iloc[order])
    return _joined(parts, header)


def comparisons_table(summary: Summary) -> pd.DataFrame:
    parts = [
        _comparisons(section, measure)
        for section in summary.sections
        if len(section.systems) > 1
        for measure in summary.measures
    ]
    return _joined(parts, _COMPARISON_COLUMNS)


def _joined(parts: list[pd.DataFrame], header: list[str]) -> pd.DataFrame:
    return pd.concat(parts)[header] if parts else pd.DataFrame(columns=header)


def _best_first(measure: Measure, finding: Finding) -> Codes:
    scores = finding.scores.value
    return np.argsort(-scores if measure.higher_is_better else scores, kind="stable")


def _scores(measure: Measure, finding: Finding) -> dict[str, Any]:
    scores = finding.scores
    low, high = scores.ratio_bounds if measure.logarithmic else (scores.low, scores.high)
    return {
        measure.key: scores.value,
        f"{measure.key}_low": np.maximum(low, measure.minimum),
        f"{measure.key}_high": np.minimum(high, measure.maximum),
        f"{measure.key}_blank": scores.blank,
    }


def _adjusted(finding: Finding) -> Floats:
    """Holm's family is the pairs of one measure, condition and criterion."""
    p = finding.differences.p
    a, b = np.triu_indices(len(p), 1)
    adjusted = np.full(p.shape, np.nan)
    adjusted[a, b] = adjusted[b, a] = holm(p[a, b])
    return adjusted


def _advantage(measure: Measure, finding: Finding) -> Floats:
    return finding.differences.value * (1 if measure.higher_is_better else -1)


def _groupings(measure: Measure, finding: Finding) -> dict[str, Any]:
    """Blank for a system that could be tested against no other."""
    adjusted = _adjusted(finding)
    order = _best_first(measure, finding)
    order = order[np.count_nonzero(~np.isnan(adjusted[order]), axis=1) > 0]
    different = (adjusted < ALPHA)[np.ix_(order, order)]
    ahead = (_advantage(measure, finding) > 0)[np.ix_(order, order)]
    cluster, letter = np.full(len(adjusted), np.nan), np.full(len(adjusted), "", dtype=object)
    cluster[order], letter[order] = clusters(different & ahead), letters(different)
    return {
        f"{measure.key}_cluster": pd.array(cluster, dtype="Int64"),
        f"{measure.key}_letters": letter,
    }


def _comparisons(section: Section, measure: Measure) -> pd.DataFrame:
    finding = section.findings[measure.key]
    systems, scores = np.array(section.systems, dtype=object), finding.scores.value
    a, b = np.triu_indices(len(systems), 1)
    pairs, adjusted = finding.differences, _adjusted(finding)[a, b]
    test = np.where(pairs.unanimous[a, b], "sign_test", finding.test).astype(object)
    if finding.on_shared_trials is not None:
        test[finding.on_shared_trials[a, b]] += "+shared_trials"
    test[~np.isnan(pairs.flip_p[a, b])] += "+sign_flip"

    estimates = np.array([pairs.value[a, b], pairs.low[a, b], pairs.high[a, b]])
    ratios = np.full(estimates.shape, np.nan)
    if measure.logarithmic:
        test += "+log"
        with np.errstate(over="ignore"):
            ratios = np.exp(estimates)
        # The gap between two scores in that ratio whose sum is the sum of the two results.
        estimates = (scores[a] + scores[b]) * np.tanh(estimates / 2)
    better = np.where(_advantage(measure, finding)[a, b] > 0, systems[a], systems[b])
    return pd.DataFrame(
        {
            "criterion": section.criterion,
            "condition": section.condition,
            "measure": measure.key,
            "system_a": systems[a],
            "system_b": systems[b],
            **dict(zip(("difference", "low", "high"), estimates, strict=True)),
            "p": pairs.p[a, b],
            "p_adjusted": adjusted,
            "test": test,
            "population": finding.population,
            "significant": (adjusted < ALPHA).astype(int),
            "better": np.where(adjusted < ALPHA, better, ""),
            "se": pairs.se[a, b],
            "df": pairs.df[a, b],
            "raw_difference": scores[a] - scores[b],
            **dict(zip(("ratio", "ratio_low", "ratio_high"), ratios, strict=True)),
            "blank": pairs.blank[a, b],
        }
    )
