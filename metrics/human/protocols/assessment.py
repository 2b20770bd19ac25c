"""Relevance grades from full texts: where the assessors agree, and what is left to settle."""

from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement
from typing import Any

import pandas as pd

from metrics.contents import AS_USUAL, Contents
from metrics.human import columns
from metrics.human.grades import (
    LETTERS,
    TEXT,
    VALUES,
    by_topic,
    grade_agreement,
    grade_value,
    totals,
)
from metrics.human.protocol import Protocol, Summary
from metrics.human.wording import Digits
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import krippendorff_alpha
from metrics.stats.estimate import cross

_HEADINGS = {
    "documents": gettext_noop("Texts"),
    "a": gettext_noop("All say A"),
    "b": gettext_noop("All say B"),
    "c": gettext_noop("All say C"),
    "disagreements": gettext_noop("Disagreements"),
    "unsure": gettext_noop("Unsure"),
    "to_settle": gettext_noop("To settle"),
    "alpha": gettext_noop("Ordinal alpha"),
    "grades": gettext_noop("The two grades"),
    "pairs": gettext_noop("Pairs"),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    given = {f"answers_{letter.lower()}": answers["value"] == n for letter, n in VALUES.items()}
    marks = answers[list(TEXT)].assign(answers=1, **given, unsure=answers["unsure"])
    texts = marks.groupby(list(TEXT), observed=True).sum().astype(int)
    agreed = {letter: texts[f"answers_{letter}"] == texts["answers"] for letter in "abc"}
    disagreed = ~(agreed["a"] | agreed["b"] | agreed["c"])
    to_settle = disagreed | (texts["unsure"] > 0)
    counts = texts.assign(
        documents=1,
        **agreed,
        disagreements=disagreed,
        unsure=texts["unsure"] > 0,
        to_settle=to_settle,
    )
    order = ["documents", *"abc", "disagreements", "unsure", "to_settle", "answers", *given]
    judged = answers.assign(item=columns.codes(answers, *TEXT), criterion="grade")
    results = by_topic(counts[order]).assign(alpha=_alphas(judged))
    grade = pd.Series("", texts.index, dtype=object)
    for letter, is_agreed in agreed.items():
        grade[is_agreed & ~to_settle] = letter.upper()
    alone = int((texts["answers"] == 1).sum())
    return Summary(
        measures=(),
        sections=[],
        results=results,
        used=answers,
        judged=judged,
        item_scores=texts.assign(to_settle=to_settle.astype(int), grade=grade).reset_index(),
        details={"grade_pairs": _grade_pairs(texts)},
        headline=list(_headline(results, judged)) if len(answers) else [],
        shown={
            "results": gettext_noop("Grades by topic"),
            "grade_pairs": gettext_noop("How two assessors graded the same text"),
        },
        headings=_HEADINGS,
        notes=list(_notes(alone)),
        facts={"texts": len(texts), "texts_with_one_grade": alone},
    )


def _alpha(judged: pd.DataFrame) -> float:
    items = cross(judged["item"].to_numpy())
    return krippendorff_alpha(judged["value"].to_numpy(), items, "ordinal").value


def _alphas(judged: pd.DataFrame) -> list[float]:
    return [_alpha(rows) for _topic, rows in judged.groupby("topic", observed=True)]


def _grade_pairs(texts: pd.DataFrame) -> pd.DataFrame:
    """Over every two assessors of every text."""
    rows = []
    for first, second in combinations_with_replacement(LETTERS.values(), 2):
        one, other = (texts[f"answers_{letter.lower()}"] for letter in (first, second))
        pairs = one * (one - 1) // 2 if first == second else one * other
        rows.append((f"{first}–{second}", int(pairs.sum())))
    found = pd.DataFrame(rows, columns=["grades", "pairs"])
    return found if found["pairs"].any() else found.head(0)


def _headline(results: pd.DataFrame, judged: pd.DataFrame) -> Iterator[str]:
    about = totals(results)
    yield _("Texts that a final judge must settle: %(to_settle)s of %(documents)s.") % about
    yield _("Disagreements: %(disagreements)s. Texts with an unsure grade: %(unsure)s.") % about
    yield _("Texts with the same grade from all: %(a)s A, %(b)s B and %(c)s C.") % about
    if not pd.isna(alpha := _alpha(judged)):
        yield _("Krippendorff's ordinal alpha is %(alpha)s.") % {"alpha": Digits(2)(alpha)}


def _notes(alone: int) -> Iterator[str]:
    if alone:
        sentence = _("Texts with a single grade, which nobody could disagree with: %(count)d.")
        yield sentence % {"count": alone}


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield _(
        "Assessors read each text in full, and graded it A (the topic is its subject), B (partly "
        "related) or C (unrelated)."
    )
    if "depth" in settings:
        yield _(
            "For each topic, the texts were those that a search ranked highest (at most "
            "%(depth)s), shown in random order. An assessor could mark a grade as unsure."
        ) % {"depth": settings["depth"]}


CONTENTS = (
    Contents(
        "answers.csv",
        columns={
            "grade": "is A, B or C, whose `value` is 2, 1 or 0.",
            "unsure": "is 1 if the judge was unsure.",
            "rank": "is the text's rank in the search.",
        },
    ),
    Contents(
        "results.csv",
        columns={
            "documents": "counts each topic's texts.",
            "a b c": "count those that got that grade from every judge.",
            "answers answers_a answers_b answers_c": "count the grades.",
            "disagreements unsure to_settle": "count the texts that need a final judge.",
            "alpha": "is Krippendorff's ordinal alpha.",
        },
    ),
    Contents(
        "item_scores.csv",
        columns={
            "answers answers_a answers_b answers_c unsure to_settle": AS_USUAL,
            "grade": "is each text's agreed grade.",
        },
    ),
    Contents(
        "grade_pairs.csv",
        "shows how two judges graded one text.",
        {"grades pairs": "say which grades, and how often."},
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", *TEXT, "value"),
    identity=(*TEXT, "participant"),
    columns={"value": grade_value, "unsure": columns.mark},
    result_columns=(),
    criteria=lambda: {"grade": _("Grade")},
    summarize=_summarize,
    agreement=grade_agreement,
)
