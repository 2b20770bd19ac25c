"""Corrected outputs, where less is better: the edits, their share of the length, and the time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.human import columns
from metrics.human.analysis import Measure
from metrics.human.judges import arrays
from metrics.human.means import output_means, section_of_means, voices
from metrics.human.protocol import OUTPUT, Protocol, Section, Summary, sections_of
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement, kendall_w, krippendorff_alpha

_MEASURES = (
    Measure("edit_rate", gettext_noop("Edit rate"), False, primary=True, minimum=0),
    Measure("insertions", gettext_noop("Insertions"), False, minimum=0),
    Measure("deletions", gettext_noop("Deletions"), False, minimum=0),
    Measure("replacements", gettext_noop("Replacements"), False, minimum=0),
    Measure(
        "time", gettext_noop("Time"), False, gettext_noop("seconds"), minimum=0, logarithmic=True
    ),
)
_KINDS = ("insertions", "deletions", "replacements")
# Each kind's part of the edit rate.
_RATES = {f"{kind[:-1]}_rate": kind for kind in _KINDS}
_COLUMNS = {"edit_rate": "value", **{kind: kind for kind in _KINDS}, "time": "seconds"}
_PLAIN_MEANS = (*_RATES, "unchanged")


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    edits = answers[list(_KINDS)].sum(axis=1, skipna=False)
    rate_of_one = (answers["value"] / edits).mask(edits == 0, 0)
    answers = answers.assign(
        **{name: answers[kind] * rate_of_one for name, kind in _RATES.items()},
        unchanged=(answers["value"] == 0).astype(float),
        log_seconds=np.log(answers["seconds"].where(answers["seconds"] > 0)),
    )
    judged = voices(answers, [*_KINDS, *_PLAIN_MEANS, "log_seconds"])
    item_scores = output_means(judged, _COLUMNS | {name: name for name in _PLAIN_MEANS})
    shares = item_scores.groupby(["condition", "criterion", "system"], observed=True)
    shares = shares[list(_PLAIN_MEANS)].mean()
    # A table from elsewhere may hold the edit rate alone.
    measures = tuple(m for m in _MEASURES if m.primary or answers[_COLUMNS[m.key]].notna().any())
    return Summary(
        measures=measures if len(answers) else _MEASURES,
        sections=[_section(*each, measures, shares) for each in sections_of(judged)],
        used=answers,
        judged=judged,
        item_scores=item_scores,
        details={"edit_shares": shares.reset_index().drop(columns="criterion")},
        notes=list(_notes(answers)),
        facts={"outputs": len(item_scores)},
        shown={"edit_shares": gettext_noop("Edits as a share of the length")},
        headings={
            "insertion_rate": gettext_noop("Insertions"),
            "deletion_rate": gettext_noop("Deletions"),
            "replacement_rate": gettext_noop("Replacements"),
            "unchanged": gettext_noop("Share left unchanged"),
        },
    )


def _section(
    condition: str,
    criterion: str,
    rows: pd.DataFrame,
    measures: tuple[Measure, ...],
    shares: pd.DataFrame,
) -> Section:
    wanted = {measure.key: _COLUMNS[measure.key] for measure in measures}
    if "time" in wanted:
        wanted["log_time"] = "log_seconds"
    bounded = [measure for measure in measures if not measure.logarithmic]
    section = section_of_means(condition, criterion, rows, wanted, bounded=bounded)
    findings = dict(section.findings)
    if logs := findings.pop("log_time", None):
        findings["time"] = replace(logs, scores=findings["time"].scores)
    own = shares.loc[[(condition, criterion, system) for system in section.systems]]
    more = {name: own[name].to_numpy() for name in _PLAIN_MEANS}
    return replace(section, findings=findings, columns=section.columns | more)


def _notes(answers: pd.DataFrame) -> Iterator[str]:
    if grown := int((answers["value"] > 1).sum()):
        yield _(
            "Answers with an edit rate over 1, where more was added than the output held: "
            "%(count)d. A few very short outputs can dominate a mean."
        ) % {"count": grown}
    if answers["seconds"].notna().any() and (untimed := int(answers["log_seconds"].isna().sum())):
        yield _("Answers left out of the comparisons of time, for want of one: %(count)d.") % {
            "count": untimed
        }


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    return {
        "krippendorff_alpha_interval": krippendorff_alpha(values, item, "interval"),
        "kendall_w": kendall_w(values, item, judge),
    }


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield _("The task was to correct systems’ outputs, beside their sources.")
    if settings.get("unit") == "word":
        yield _("Edits are the Levenshtein operations on words from an output to its correction.")
    elif settings.get("unit") == "character":
        yield _(
            "Edits are the Levenshtein operations on characters from an output to its correction."
        )
    yield _(
        "The edit rate is the number of edits over the length of the output, and time is the "
        "seconds spent on one. Each measure was averaged over the judges of an output, then over "
        "outputs."
    )


_PARTS = {
    "insertion_rate deletion_rate replacement_rate": "are the parts of the edit rate.",
    "unchanged": "is the share of answers with no edit.",
}
CONTENTS = (
    Measures(
        {
            "edit_rate": (
                "is the number of edits over the output's size before correction, so it can pass "
                "1. An empty output has 1 if anything is written."
            ),
            "insertions deletions replacements": "count the edits.",
            "time": "is in seconds.",
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "text": "is the correction.",
            "size unit": "give the output's size.",
            "insertions deletions replacements": AS_USUAL,
        },
    ),
    Contents("results.csv item_scores.csv", columns=_PARTS),
    Contents("edit_shares.csv", "repeats those four.", dict.fromkeys(_PARTS, AS_USUAL)),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", "document", "system", "value"),
    identity=(*OUTPUT, "participant", "trial", "wave"),
    columns=dict.fromkeys(("value", *_KINDS), columns.amount),
    result_columns=(*_PLAIN_MEANS, "n", "judges", "documents"),
    criteria=lambda: {"edits": _("Corrections")},
    summarize=_summarize,
    agreement=_agreement,
    allows_repeats=True,
)
