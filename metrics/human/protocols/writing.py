"""Summaries written or marked by people: how many there are, how long, and how long they took."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import regex

from metrics.contents import AS_USUAL, Contents
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns
from metrics.human.protocol import Protocol, Summary
from metrics.human.summaries import UNIT, limit_sentence
from metrics.human.wording import Digits, count
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement
from metrics.stats.estimate import Blank

_CRITERION = "summary"
_PARTS = regex.compile(r"([0-9]{1,9}:[0-9]{1,9}(\||$))*+")

_Parts = list[tuple[int, ...]]


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    wrong = [row for row, text in answers["parts"].items() if _parts(text) is None]
    cause = _("These are not the offsets of parts.")
    remedy = _("Write them in order, as in %(example)s.") % {"example": "0:12|40:55"}
    return table.flag(wrong, "parts", cause, remedy)


def _parts(text: str) -> _Parts | None:
    if not _PARTS.fullmatch(text):
        return None
    parts = [tuple(map(int, each.split(":"))) for each in text.split("|") if each]
    edges = [edge for part in parts for edge in part]
    return parts if edges == sorted(edges) and all(a < b for a, b in parts) else None


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    judged = answers.assign(
        criterion=_CRITERION,
        item=columns.codes(answers, *UNIT),
        used=answers["value"] / answers["limit"].where(answers["limit"] > 0),
    )
    by_unit = judged.groupby(list(UNIT), observed=True)
    results = by_unit.agg(
        judges=("value", "size"),
        limit=("limit", "max"),
        size=("value", "mean"),
        used=("used", "mean"),
        seconds=("seconds", "mean"),
    ).reset_index()
    results["limit"] = results["limit"].round().astype("Int64")
    overlaps = _overlaps(judged)
    headings = {
        "judges": gettext_noop("Judges"),
        "limit": gettext_noop("Limit"),
        "size": gettext_noop("Mean length"),
        "used": gettext_noop("Share of the limit"),
        "seconds": gettext_noop("Mean seconds"),
    }
    if overlaps.notna().any():
        headings["overlap"] = gettext_noop("Overlap")
    each_summary = judged[[*UNIT, "participant", "value", "limit", "seconds"]]
    return Summary(
        measures=(),
        sections=[],
        used=answers,
        judged=judged,
        item_scores=each_summary.rename(columns={"value": "size"}),
        results=results.assign(overlap=overlaps.to_numpy()),
        headline=list(_headline(judged)),
        shown={"results": gettext_noop("Summaries, by document")},
        headings=headings,
    )


def _overlaps(judged: pd.DataFrame) -> pd.Series:
    """For each item, the F between two judges' marked characters, averaged over its pairs."""
    means = []
    for _item, texts in judged.groupby("item")["parts"]:
        marked = [parts for text in texts if (parts := _parts(text))]
        pairs = [_f(one, other) for n, one in enumerate(marked) for other in marked[:n]]
        means.append(np.mean(pairs) if pairs else np.nan)
    return pd.Series(means, dtype=float)


def _f(one: _Parts, other: _Parts) -> float:
    total = sum(end - start for start, end in one + other)
    shared = reached = 0
    for start, end in sorted(one + other):
        shared += max(0, min(end, reached) - start)
        reached = max(reached, end)
    return 2 * shared / total


def _headline(judged: pd.DataFrame) -> Iterator[str]:
    yield _("Summaries made: %(summaries)s. Documents: %(documents)s.") % {
        "summaries": count(len(judged)),
        "documents": count(judged["document"].nunique()),
    }
    if judged["used"].notna().any():
        share = f"{judged['used'].mean():.0%}"
        yield _("On average a summary uses %(share)s of its limit.") % {"share": share}
    if judged["seconds"].notna().any():
        seconds = Digits(0)(judged["seconds"].median())
        yield _("The median time for one was %(seconds)s seconds.") % {"seconds": seconds}


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    """Free summaries have none: a score such as cosine compares them, once they are outputs."""
    if (judged["parts"] == "").all():
        return {}
    overlaps = _overlaps(judged).dropna()
    blank = "" if len(overlaps) else Blank.NO_OVERLAP.value
    return {"part_overlap": Agreement(float(overlaps.mean()), len(overlaps), blank)}


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings.get("kind") == "parts":
        yield _("The task was to mark the important parts of a document, to make a summary.")
    elif settings.get("kind") == "free":
        yield _("The task was to summarize a document in the judge’s own words.")
    else:
        yield _("The task was to summarize a document.")
    yield from limit_sentence(settings)


CONTENTS = (
    Contents(
        "answers.csv",
        columns={
            "kind limit unit": "say what was asked for.",
            "text": "is the summary, whose size is the `value`.",
            "parts": "has the offsets of marked parts, as in `0:12|40:55`.",
        },
    ),
    Contents(
        "results.csv",
        columns={
            "judges limit overlap": AS_USUAL,
            "size used seconds": "are a summary's mean size, share of the limit and time.",
        },
    ),
    Contents("item_scores.csv", columns={"size limit seconds": "describe each summary."}),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", "document", "value"),
    identity=(*UNIT, "participant"),
    columns={"value": columns.amount, "limit": columns.amount, "parts": columns.key},
    check=_check,
    result_columns=(),
    criteria=lambda: {_CRITERION: _("Human summary")},
    summarize=_summarize,
    agreement=_agreement,
    terms={"part_overlap": gettext_noop("Overlap of two judges’ marked characters (F)")},
)
