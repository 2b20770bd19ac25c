"""Error spans: with a score (ESA, MQM), a rating beside the weighted errors; else those alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.errors import Problem
from metrics.formats.spans import (
    ERRORS,
    UNGRADED,
    WEIGHTS,
    Span,
    parse_spans,
    spans_cell,
    weighted_errors,
)
from metrics.formats.tables import Table
from metrics.formats.tables.values import cell_text
from metrics.human import columns, error_spans
from metrics.human.analysis import Measure
from metrics.human.judges import arrays
from metrics.human.means import output_means, sections_of_means, voices
from metrics.human.protocol import OUTPUT, Protocol, Summary
from metrics.human.protocols import rating
from metrics.human.protocols.spans import prefilled, task
from metrics.human.protocols.spans.contents import CONTENTS
from metrics.human.wording import listing, quoted
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, krippendorff_alpha
from metrics.stats.estimate import Blank, Floats

_ERRORS = "weighted_errors"
_WEIGHTED = Measure(
    _ERRORS, gettext_noop("Weighted errors"), False, gettext_noop("per output"), minimum=0
)
_ERROR_FREE = Measure("error_free", gettext_noop("Share with no error"), True, minimum=0, maximum=1)
_HEADINGS = {
    "category": gettext_noop("Category"),
    "n": gettext_noop("Answers"),
    "errors": gettext_noop("Errors"),
    "minor": gettext_noop("Minor errors"),
    "major": gettext_noop("Major errors"),
    "omissions": gettext_noop("Omissions among them"),
    _ERRORS: _WEIGHTED.label,
    _ERROR_FREE.key: _ERROR_FREE.label,
    **prefilled.HEADINGS,
}
_MOST_SEVERITIES_NAMED = 10


def _spans_column(table: Table, column: str, problems: list[Problem]) -> Any:
    """Each cell in one spelling. A blank one means that no marks were asked for."""
    if column in table.frame:
        cells = ["[]" if cell == [] else cell_text(cell) for cell in table.frame[column].tolist()]
        table = replace(table, frame=pd.DataFrame({column: cells}, table.frame.index, dtype=object))
    respelled = table.parse(
        column, lambda cell: spans_cell(parse_spans(cell)), problems, allow_blank=True, default=""
    )
    return respelled.to_numpy()


def _score_column(table: Table, column: str, problems: list[Problem]) -> Floats:
    """Where no row has a score, one with marks is still an answer. It gets Appraise's 0."""
    scores = columns.number(table, column, problems)
    if not np.isnan(scores).all():
        return scores
    marked = _spans_column(table, "spans", []) != ""
    return np.where(marked | ~np.isnan(columns.number(table, _ERRORS, [])), 0, np.nan)


def _has_no_scores(table: pd.DataFrame) -> bool:
    """Tools with no slider write 0 throughout, or MQM's score, which is the errors negated."""
    counted = table[table["value"].notna() & ~table["excluded"]]
    scores, errors = counted["value"], counted[_ERRORS]
    is_made_up = (scores == 0).all() or np.allclose(scores, -errors)
    return bool(is_made_up and errors.notna().any())


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    parsed = {cell: parse_spans(cell) for cell in set(table["spans"]) - {""}}
    totals = table["spans"].map({cell: weighted_errors(spans) for cell, spans in parsed.items()})
    table = table.assign(**{_ERRORS: table[_ERRORS].fillna(totals.astype(float))})
    answers = answers.assign(**{_ERRORS: table[_ERRORS].loc[answers.index]})
    marked = answers[answers["spans"] != ""]
    marked = marked.assign(marks=[parsed[cell] for cell in marked["spans"]])
    if len(table) and (table["criterion"] == ERRORS).all():
        severities = {span.severity for spans in parsed.values() for span in spans}
        return _with_spans(_errors_alone(answers, is_count=severities == {UNGRADED}), marked)
    if unscored := _has_no_scores(table):
        answers = answers.dropna(subset=_ERRORS)
        answers = answers.assign(value=0 - answers[_ERRORS])
        table = table.assign(value=0 - table[_ERRORS])
    scale = {} if unscored else _scale(answers)
    summary = rating.PROTOCOL.summarize(answers.assign(**scale), table)
    mean, *others = summary.measures
    mean = replace(mean, label=gettext_noop("Mean score"))
    if unscored:
        mean = replace(mean, label=gettext_noop("MQM score"), primary=False, maximum=0)
        note = _(
            "No score was given, so weighted errors are the primary measure. The MQM score is "
            "the same number with a minus sign."
        )
        summary = replace(summary, notes=[note, *summary.notes])
    summary = replace(summary, measures=(mean, *others), details={}, shown={})
    if len(answers) and answers[_ERRORS].isna().all():
        note = _("The answers have no error spans, so only their scores are analyzed.")
        return replace(summary, notes=[*summary.notes, note])
    return _with_spans(_with_weighted_errors(summary, answers), marked)


def _errors_alone(answers: pd.DataFrame, *, is_count: bool) -> Summary:
    """For a study that asks for no score. With no severities either, the errors are a count."""
    errors = answers[_ERRORS].fillna(answers["value"])
    columns = {_ERRORS: errors, _ERROR_FREE.key: (errors == 0).astype(float)}
    judged = voices(answers.assign(value=errors, **columns), columns)
    label = gettext_noop("Errors") if is_count else _WEIGHTED.label
    measures = (replace(_WEIGHTED, label=label, primary=True), _ERROR_FREE)
    keys = {name: name for name in columns}
    return Summary(
        measures=measures,
        sections=sections_of_means(judged, keys, bounded=measures),
        used=answers,
        judged=judged,
        item_scores=output_means(judged, keys),
    )


def _scale(answers: pd.DataFrame) -> dict[str, int]:
    """Another tool's scale may be any."""
    is_percent = (answers["criterion"] == "score").all() and answers["value"].between(0, 100).all()
    return {"scale_min": 0, "scale_max": 100} if is_percent else {}


def _with_weighted_errors(summary: Summary, answers: pd.DataFrame) -> Summary:
    judged, measure = voices(answers, [_ERRORS]), {_ERRORS: _ERRORS}
    counted = sections_of_means(judged, measure, bounded=[_WEIGHTED])
    sections = zip(summary.sections, counted, strict=True)
    unknown = int(answers[_ERRORS].isna().sum())
    note = ngettext(
        "%(count)d answer has no list of error spans, and is left out of the weighted errors.",
        "%(count)d answers have no list of error spans, and are left out of the weighted errors.",
        unknown,
    )
    by_judge = judged.groupby("participant", observed=True)[[_ERRORS]].mean()
    return replace(
        summary,
        measures=(*summary.measures, _WEIGHTED)
        if any(each.primary for each in summary.measures)
        else (replace(_WEIGHTED, primary=True), *summary.measures),
        sections=[
            replace(
                own, findings=own.findings | more.findings, voices={**own.voices, **more.voices}
            )
            for own, more in sections
        ],
        judged=summary.judged.assign(**{_ERRORS: judged[_ERRORS]}),
        item_scores=summary.item_scores.assign(**{_ERRORS: output_means(judged, measure)[_ERRORS]}),
        judge_columns=by_judge.set_axis(by_judge.index.astype(object)),
        notes=[*summary.notes, note % {"count": unknown}] if unknown else summary.notes,
    )


def _with_spans(summary: Summary, marked: pd.DataFrame) -> Summary:
    marked = marked.assign(share=error_spans.shares(marked))
    spans = error_spans.span_table(marked)
    details = {
        "spans": spans.drop(columns=["share", "counts_as"]),
        "errors_by_severity": error_spans.by_severity(marked, spans),
    }
    is_ungraded = set(spans["severity"]) == {UNGRADED}
    title = gettext_noop("Errors by system") if is_ungraded else gettext_noop("Errors by severity")
    shown = {"errors_by_severity": title} if len(marked) else {}
    notes = [*summary.notes, *_about_severities(Counter(spans["severity"]))]
    if len(reviewed := marked[marked["prefilled"] != ""]):
        details |= prefilled.tables(reviewed)
        shown["prefilled"] = gettext_noop("What became of the pre-filled spans")
        notes.append(prefilled.note(details["prefilled"]))
    if (spans["category"] != "").any():
        details["errors_by_category"] = error_spans.by_category(spans, subcategories=False)
        details["errors_by_subcategory"] = error_spans.by_category(spans, subcategories=True)
        shown["errors_by_category"] = gettext_noop("Errors by category")

    # A judge who answered an output twice is compared by all that they marked.
    voice = [*OUTPUT, "participant", "wave"]
    marks: dict[tuple[str, ...], list[Span]] = {}
    for key, own in zip(_keys(marked, voice), marked["marks"], strict=True):
        marks.setdefault(key, []).extend(own)
    judged = summary.judged
    return replace(
        summary,
        judged=judged.assign(marks=[marks.get(key) for key in _keys(judged, voice)]),
        details=details,
        shown=shown,
        headings=_HEADINGS | ({_ERRORS: gettext_noop("Errors per output")} if is_ungraded else {}),
        notes=notes,
        facts=summary.facts | {"spans": len(spans)},
    )


def _keys(table: pd.DataFrame, names: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(table[name].tolist() for name in names), strict=True)


def _about_severities(counts: Counter[str]) -> Iterator[str]:
    if count := counts.pop("critical", 0):
        yield _("Critical errors count as major: %(count)d.") % {"count": count}
    if others := sorted(counts.keys() - WEIGHTS.keys()):
        yield _(
            "Spans that are neither minor nor major (%(names)s) count as no error: %(count)d."
        ) % {
            "names": listing(map(quoted, others[:_MOST_SEVERITIES_NAMED])),
            "count": sum(counts[name] for name in others),
        }


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, _judge = arrays(judged)
    found = {
        f"krippendorff_alpha_{level}": krippendorff_alpha(values, item, level)
        for level in ("interval", "ordinal")
        if _ERROR_FREE.key not in judged
    }
    if _ERRORS in judged and (known := judged[_ERRORS].notna().to_numpy()).any():
        errors = judged[_ERRORS].to_numpy()[known]
        found["weighted_errors_alpha"] = krippendorff_alpha(errors, item[known], "interval")
    if _ERROR_FREE.key in judged:
        is_clean = judged[_ERROR_FREE.key].to_numpy()
        found["error_free_alpha"] = krippendorff_alpha(is_clean, item, "interval")
    if "marks" in judged and judged["marks"].notna().any():
        found["span_overlap_f1"] = _span_overlap(judged.dropna(subset="marks"))
    return found


def _span_overlap(judged: pd.DataFrame) -> Agreement:
    outputs: dict[int, list[list[Span]]] = {}
    for item, marks in zip(judged["item"], judged["marks"], strict=True):
        outputs.setdefault(item, []).append(marks)
    counts = [error_spans.overlap(judges) for judges in outputs.values() if len(judges) > 1]
    if not counts:
        return Agreement(np.nan, 0, Blank.NO_OVERLAP.value)
    shared, marked = map(sum, zip(*counts, strict=True))
    if not marked:
        return Agreement(np.nan, len(counts), Blank.NO_VARIATION.value)
    return Agreement(2 * shared / marked, len(counts))


PROTOCOL = Protocol(
    contents=CONTENTS,
    task=task.sentences,
    required=("participant", "document", "system", "criterion", "value"),
    identity=(*OUTPUT, "participant", "trial", "wave"),
    result_columns=("n", "judges", "documents"),
    criteria=lambda: {"score": _("Judges’ score"), ERRORS: _("Errors marked")},
    summarize=_summarize,
    agreement=_agreement,
    columns={
        "value": _score_column,
        "spans": _spans_column,
        "prefilled": _spans_column,
        _ERRORS: columns.amount,
    },
    scores_outputs=True,
    settings=task.SETTINGS,
    allows_repeats=True,
    terms={
        "weighted_errors_alpha": gettext_noop("Krippendorff's alpha on weighted errors (interval)"),
        "error_free_alpha": gettext_noop("Krippendorff's alpha on whether an output has an error"),
        "span_overlap_f1": gettext_noop("Overlap of the marked characters (F1)"),
    },
)
