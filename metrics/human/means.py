"""Measures that are plain means: over the judges of each output, and then over the outputs.

An analysis adds a column to its answers for each measure, and then calls, in this order,
`voices`, `sections_of_means` and `output_means`. Both of the last two take `measures`, which maps
each measure's key in the results to its column. `bounded` lists the measures that may crowd against
their minimum or maximum, as counts of errors and high scores do, and whose intervals allow for it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from metrics.human.analysis import Measure
from metrics.human.columns import codes, document_codes, names
from metrics.human.protocol import OUTPUT, Finding, Section, sample_sizes, sections_of
from metrics.stats.estimate import BoundedMeans, Codes, Floats
from metrics.stats.flips import is_coarse
from metrics.stats.jackknife import jackknife_means, judges_are_fixed


def z_scores(answers: pd.DataFrame) -> pd.Series:
    """Each value among its judge's values on that criterion. NaN if those are all the same."""
    by_judge = answers.groupby(["criterion", "participant"], observed=True)["value"]
    varies = by_judge.transform("max") > by_judge.transform("min")
    spread = by_judge.transform("std").where(varies)
    return (answers["value"] - by_judge.transform("mean")) / spread


def voices(answers: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """A row for each judge and output, so that one who answered twice still has one voice.

    It has the mean of each of `columns` and of `value` and `seconds`, the number of answers as
    `n`, and a code for the output as `item`. So it can serve as `Summary.judged`.
    """
    by_voice = answers.groupby([*OUTPUT, "participant"], observed=True)
    averaged = list(dict.fromkeys(["value", "seconds", *columns]))
    judged = by_voice[averaged].mean().assign(n=by_voice.size()).reset_index()
    return judged.assign(item=codes(judged, *OUTPUT))


def output_means(judged: pd.DataFrame, measures: Mapping[str, str]) -> pd.DataFrame:
    """Each output's mean over its judges, as `Summary.item_scores`."""
    means = {key: (column, "mean") for key, column in measures.items()}
    return judged.groupby(list(OUTPUT), observed=True).agg(**means, n=("n", "sum")).reset_index()


def sections_of_means(
    judged: pd.DataFrame, measures: Mapping[str, str], *, bounded: Sequence[Measure] = ()
) -> list[Section]:
    """`section_of_means` for each condition and criterion."""
    return [section_of_means(*each, measures, bounded=bounded) for each in sections_of(judged)]


def section_of_means(
    condition: str,
    criterion: str,
    rows: pd.DataFrame,
    measures: Mapping[str, str],
    *,
    coarse: bool | None = None,
    bounded: Sequence[Measure] = (),
) -> Section:
    """Each system's means with their jackknife, and the columns `n`, `judges` and `documents`.

    `rows` are one condition's and criterion's part of `voices`. A NaN leaves its row out of that
    measure alone, and segments with one parent are one document. `coarse` says whether the
    answers take so few values that t needs the sign-flip check; by default each column tells.
    """
    system, judge = codes(rows, "system"), codes(rows, "participant")
    document, output = document_codes(rows), codes(rows, *OUTPUT)
    bounds = {each.key: (each.minimum, each.maximum) for each in bounded}
    findings = {
        key: finding_of_means(
            rows[column].to_numpy(float),
            system,
            judge,
            document,
            output,
            coarse=coarse,
            bounds=bounds.get(key),
        )
        for key, column in measures.items()
    }
    sizes = sample_sizes(system, judge, document)
    sizes["n"] = np.bincount(system, rows["n"]).astype(np.intp)
    return Section(condition, criterion, names(rows["system"]), findings, sizes)


def finding_of_means(
    values: Floats,
    system: Codes,
    judge: Codes,
    document: Codes,
    output: Codes,
    *,
    coarse: bool | None = None,
    bounds: tuple[float, float] | None = None,
) -> Finding:
    """One measure of `section_of_means`, on plain arrays."""
    known = ~np.isnan(values)
    fixed = judges_are_fixed(system, judge, document)
    jackknife, other = (
        jackknife_means(
            values[known],
            system[known],
            judge[known],
            document[known],
            item=output[known],
            systems=int(system.max()) + 1,
            these_judges=these_judges,
            coarse=is_coarse(len(np.unique(values[known]))) if coarse is None else coarse,
        )
        for these_judges in (fixed, not fixed)
    )
    finding = Finding.by_jackknife(jackknife)
    if fixed:
        finding = replace(finding, new_judges=other.differences())
    if bounds and -np.inf < bounds[0] < bounds[1]:
        return replace(finding, scores=BoundedMeans.within(finding.scores, *bounds))
    return finding
