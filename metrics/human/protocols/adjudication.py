"""The final grades: what the final judge made of the assessors' grades."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns
from metrics.human.grades import (
    LETTERS,
    TEXT,
    VALUES,
    about_missing_a,
    by_topic,
    grade_value,
    totals,
)
from metrics.human.protocol import Protocol, Summary
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement, krippendorff_alpha

_HEADINGS = {
    "documents": gettext_noop("Texts"),
    **{letter.lower(): letter for letter in VALUES},
    "settled": gettext_noop("Settled"),
    "changed": gettext_noop("Agreed, but changed"),
    "assessed": gettext_noop("The assessors’ grades"),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    grade = answers["value"].map(LETTERS).astype(object)
    assessed = pd.Series(
        ["|".join(sorted(_grades(cell))) for cell in answers["assessed"]], answers.index, object
    )
    is_changed = [
        _grades(given)[:1] not in ([], [final])
        for given, final in zip(assessed, grade, strict=True)
    ]
    counts = answers[list(TEXT)].assign(
        documents=1,
        **{letter.lower(): grade == letter for letter in VALUES},
        settled=answers["queued"],
        changed=~answers["queued"] & np.array(is_changed, dtype=bool),
    )
    results = by_topic(counts.set_index(list(TEXT)))
    outcomes = counts[list("abc")].groupby(assessed.rename("assessed")).sum().astype(int)
    is_rehearsal = bool(table["assessed_in_dry_run"].any())
    return Summary(
        measures=(),
        sections=[],
        results=results,
        used=answers,
        judged=answers.assign(item=columns.codes(answers, *TEXT), criterion="grade"),
        item_scores=counts[[*TEXT, "settled", "changed"]]
        .astype({"settled": int, "changed": int})
        .assign(assessed=assessed, grade=grade),
        details={"outcomes": outcomes.reset_index()},
        headline=list(_headline(results, is_rehearsal)),
        shown={
            "results": gettext_noop("Final grades by topic"),
            "outcomes": gettext_noop("Final grades by the assessors’ grades"),
        },
        headings=_HEADINGS,
        notes=[*_notes(answers), *about_missing_a(results)],
        # The grades that stand are then simulated ones, so every table and page must say so.
        facts={"simulated": True} if is_rehearsal else {},
    )


def _grades(cell: str) -> list[str]:
    return [grade.strip().upper() for grade in cell.split("|")] if cell else []


def _headline(results: pd.DataFrame, is_rehearsal: bool) -> Iterator[str]:
    if is_rehearsal:
        yield _rehearsal()
    about = totals(results)
    yield _("The final grades are %(a)s A, %(b)s B and %(c)s C.") % about
    yield (
        _("Grades that the final judge settled: %(settled)s. Agreed grades changed: %(changed)s.")
        % about
    )


def _rehearsal() -> str:
    return _("A rehearsal: the assessors’ grades are simulated.")


def _notes(answers: pd.DataFrame) -> Iterator[str]:
    if len(answers):
        yield _("The agreement is that of the assessors, before the final judge.")


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    given = [_grades(cell) for cell in judged["assessed"]]
    values = np.array([VALUES[grade] for grades in given for grade in grades], dtype=float)
    item = np.repeat(np.arange(len(given)), [len(grades) for grades in given])
    return {"krippendorff_alpha_ordinal": krippendorff_alpha(values, item, "ordinal")}


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    wrong = [not set(_grades(cell)) <= VALUES.keys() for cell in answers["assessed"]]
    cause, remedy = _("These are not grades."), _("Write the assessors’ grades as in A|B.")
    return table.flag(answers.index[np.array(wrong, dtype=bool)], "assessed", cause, remedy)


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings.get("assessed_in_dry_run"):
        yield _rehearsal()
    yield _(
        "A final judge, who saw the assessors’ grades, settled every disagreement and every "
        "unsure or missing grade, and could change any other."
    )


CONTENTS = (
    Contents(
        "answers.csv",
        columns={
            "grade unsure": AS_USUAL,
            "assessed": "lists the earlier grades.",
            "queued": "is 1 for a text that had to be settled.",
            "assessed_in_dry_run": "marks a rehearsal.",
        },
    ),
    Contents(
        "results.csv",
        columns={
            "documents a b c": "count each topic's texts by final grade.",
            "settled changed": "count those that were settled, and agreed ones that were changed.",
        },
    ),
    Contents(
        "item_scores.csv",
        columns={"settled changed assessed": AS_USUAL, "grade": "is each text's final grade."},
    ),
    Contents(
        "outcomes.csv", "counts the final grades by the earlier ones.", {"assessed a b c": AS_USUAL}
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", *TEXT, "value", "assessed", "queued"),
    identity=TEXT,
    columns={
        "value": grade_value,
        "assessed": columns.key,
        "queued": columns.mark,
        "assessed_in_dry_run": columns.mark,
    },
    result_columns=(),
    criteria=lambda: {"grade": _("Grade")},
    summarize=_summarize,
    agreement=_agreement,
    check=_check,
)
