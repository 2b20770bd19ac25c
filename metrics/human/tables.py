"""The tables of results and comparisons, from any protocol's findings."""

from typing import Any

import numpy as np
import pandas as pd

from metrics.human.analysis import Measure, primary_of
from metrics.human.contents import COMPARISONS
from metrics.human.protocol import Finding, Section, Summary
from metrics.stats.estimate import ALPHA, Codes, Estimate, Floats
from metrics.stats.multiplicity import clusters, holm, letters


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
        *(f"{key}_adjusted{part}" for key in keys for part in ("", "_low", "_high")),
        *(f"{key}_{part}_these_judges" for key in keys for part in ("cluster", "letters")),
    ]
    parts = []
    for section in summary.sections:
        measures = summary.measures_on(section.criterion)
        primary = primary_of(measures)
        columns = {
            "system": section.systems,
            "condition": section.condition,
            "criterion": section.criterion,
            "population": section.findings[primary.key].interval_population,
            **section.columns,
        }
        for measure in measures:
            finding = section.findings[measure.key]
            columns |= _scores(measure, finding) | _groupings(measure, finding)
        for key in set(keys) - {each.key for each in measures}:
            columns |= _no_scores(key, len(section.systems))
        order = _best_first(primary, section.findings[primary.key])
        parts.append(pd.DataFrame(columns).iloc[order])
    return _joined(parts, header)


def comparisons_table(summary: Summary) -> pd.DataFrame:
    parts = [
        _comparisons(section, measure)
        for section in summary.sections
        if len(section.systems) > 1
        for measure in summary.measures_on(section.criterion)
    ]
    return _joined(parts, COMPARISONS.header)


def _joined(parts: list[pd.DataFrame], header: list[str]) -> pd.DataFrame:
    return pd.concat(parts)[header] if parts else pd.DataFrame(columns=header)


def _best_first(measure: Measure, finding: Finding) -> Codes:
    scores = finding.standing.value
    return np.argsort(-scores if measure.higher_is_better else scores, kind="stable")


def _scores(measure: Measure, finding: Finding) -> dict[str, Any]:
    columns: dict[str, Any] = {f"{measure.key}_blank": finding.scores.blank}
    # An adjustment can carry a score past the end of its scale.
    ends = measure.minimum, measure.maximum
    for suffix, scores in (("", finding.scores), ("_adjusted", finding.standing)):
        low, high = scores.ratio_bounds if measure.logarithmic else (scores.low, scores.high)
        columns |= {
            f"{measure.key}{suffix}": np.clip(scores.value, *ends),
            f"{measure.key}{suffix}_low": np.clip(low, *ends),
            f"{measure.key}{suffix}_high": np.clip(high, *ends),
        }
    return columns


def _no_scores(key: str, systems: int) -> dict[str, Any]:
    """The columns of a measure that only other criteria have."""
    parts = [adjusted + part for adjusted in ("", "_adjusted") for part in ("", "_low", "_high")]
    columns: dict[str, Any] = {key + part: np.nan for part in parts} | {f"{key}_blank": ""}
    for claim in ("", "_these_judges"):
        columns[f"{key}_cluster{claim}"] = pd.array([None] * systems, dtype="Int64")
        columns[f"{key}_letters{claim}"] = ""
    return columns


def holm_of_pairs(differences: Estimate) -> Floats:
    """Holm's family is the pairs of one measure, condition and criterion."""
    p = differences.p
    a, b = np.triu_indices(len(p), 1)
    adjusted = np.full(p.shape, np.nan)
    adjusted[a, b] = adjusted[b, a] = holm(np.append(p[a, b], differences.family))[: len(a)]
    return adjusted


def _advantage(measure: Measure, differences: Estimate) -> Floats:
    return differences.direction * (1 if measure.higher_is_better else -1)


def _groupings(measure: Measure, finding: Finding) -> dict[str, Any]:
    order = _best_first(measure, finding)
    broadest = narrower = _clusters_and_letters(measure, finding.differences, order)
    if finding.these_judges:
        narrower = _clusters_and_letters(measure, finding.these_judges, order)
    return {
        f"{measure.key}_{name}{claim}": column
        for claim, columns in (("", broadest), ("_these_judges", narrower))
        for name, column in zip(("cluster", "letters"), columns, strict=True)
    }


def _clusters_and_letters(measure: Measure, differences: Estimate, order: Codes) -> tuple[Any, Any]:
    """Blank for a system that could be tested against no other."""
    adjusted = holm_of_pairs(differences)
    order = order[np.count_nonzero(~np.isnan(adjusted[order]), axis=1) > 0]
    different = (adjusted < ALPHA)[np.ix_(order, order)]
    ahead = (_advantage(measure, differences) > 0)[np.ix_(order, order)]
    cluster, letter = np.full(len(adjusted), np.nan), np.full(len(adjusted), "", dtype=object)
    cluster[order], letter[order] = clusters(different & ahead), letters(different)
    if not measure.directed:
        cluster[:] = np.nan
    return pd.array(cluster, dtype="Int64"), letter


def _comparisons(section: Section, measure: Measure) -> pd.DataFrame:
    finding = section.findings[measure.key]
    systems, scores = np.array(section.systems, dtype=object), finding.scores.value
    a, b = np.triu_indices(len(systems), 1)
    pairs = finding.differences
    test = np.where(pairs.unanimous[a, b], "sign_test", finding.test).astype(object)
    if finding.on_shared_trials is not None:
        test[finding.on_shared_trials[a, b]] += "+shared_trials"
    check = np.where(np.isnan(pairs.flip_p), "", "+sign_flip").astype(object)
    if finding.near_ceiling is not None:
        check[finding.near_ceiling] = "+rare_failures"
    test += check[a, b]
    ratios = np.full((3, len(a)), np.nan)
    if measure.logarithmic:
        test += "+log"
        with np.errstate(over="ignore"):
            ratios = np.exp([pairs.value[a, b], pairs.low[a, b], pairs.high[a, b]])

    broadest = narrower = _claim(section, measure, pairs)
    if finding.these_judges:
        narrower = _claim(section, measure, finding.these_judges)
    wider = {"p": np.nan, "p_adjusted": np.nan, "significant": 0}
    if new_judges := finding.for_new_judges:
        wider = broadest if new_judges is pairs else _claim(section, measure, new_judges)
    return pd.DataFrame(
        {
            "criterion": section.criterion,
            "condition": section.condition,
            "measure": measure.key,
            "system_a": systems[a],
            "system_b": systems[b],
            **broadest,
            "test": test,
            "population": finding.population,
            "se": pairs.se[a, b],
            "df": pairs.df[a, b],
            "raw_difference": scores[a] - scores[b],
            **dict(zip(("ratio", "ratio_low", "ratio_high"), ratios, strict=True)),
            "blank": pairs.blank[a, b],
            **{
                f"{name}_these_judges": narrower[name]
                for name in ("p", "significant", "low", "high", "better")
            },
            "p_these_judges_adjusted": narrower["p_adjusted"],
            "se_these_judges": finding.for_these_judges.se[a, b],
            "df_these_judges": finding.for_these_judges.df[a, b],
            "p_new_judges": wider["p"],
            "p_new_judges_adjusted": wider["p_adjusted"],
            "significant_new_judges": wider["significant"],
        }
    )


def _claim(section: Section, measure: Measure, pairs: Estimate) -> dict[str, Any]:
    """The columns that depend on whom the comparisons are to hold for."""
    systems = np.array(section.systems, dtype=object)
    a, b = np.triu_indices(len(systems), 1)
    adjusted = holm_of_pairs(pairs)[a, b]
    estimates = np.array([pairs.value[a, b], pairs.low[a, b], pairs.high[a, b]])
    if measure.logarithmic:
        # The gap between two scores in that ratio whose sum is the sum of the two results.
        scores = section.findings[measure.key].standing.value
        estimates = (scores[a] + scores[b]) * np.tanh(estimates / 2)
    better = np.where(_advantage(measure, pairs)[a, b] > 0, systems[a], systems[b])
    return {
        **dict(zip(("difference", "low", "high"), estimates, strict=True)),
        "p": pairs.p[a, b],
        "p_adjusted": adjusted,
        "significant": (adjusted < ALPHA).astype(int),
        "better": np.where((adjusted < ALPHA) & measure.directed, better, ""),
    }
