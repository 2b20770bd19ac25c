"""Timed relevance judgments (TSC's Task B): recall, precision, F, TIME and LENGTH."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.formats.tables.table import abridged
from metrics.human import columns, timed
from metrics.human.analysis import Measure
from metrics.human.columns import as_plain, codes, names
from metrics.human.notes import about_times
from metrics.human.plan import Blocks
from metrics.human.protocol import OUTPUT, Protocol, Section, Summary, sections_of
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.estimate import distinct, ratio

_RELEVANT_AT = {"A": ["A"], "B": ["A", "B"]}
_MEASURES = (
    Measure("recall", gettext_noop("Recall"), True, minimum=0, maximum=1),
    Measure("precision", gettext_noop("Precision"), True, minimum=0, maximum=1),
    Measure("f", gettext_noop("F"), True, primary=True, minimum=0, maximum=1),
    *timed.MEASURES,
)
_KEYS = [measure.key for measure in _MEASURES]


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    texts = table["document"].where(table["document"] != "")
    used, unfinished = timed.by_completion(answers, table, texts)
    blocks = _blocks(used)
    scored = blocks[blocks["relevant"] > 0]

    cells = scored.groupby(list(OUTPUT[:4]), observed=True)
    item_scores = cells[_KEYS].mean().assign(n=cells["texts"].sum()).reset_index()
    item_scores.insert(4, "parent", "")
    item_scores.insert(5, "document", "")
    facts = _facts(unfinished, blocks)
    return Summary(
        measures=_MEASURES,
        sections=[_section(*each) for each in sections_of(scored)],
        used=used,
        judged=used.assign(
            criterion="relevant", item=codes(used, "condition", "topic", "system", "document")
        ),
        item_scores=item_scores,
        details={"blocks": scored.astype({"block": "Int64"})},
        judge_columns=as_plain(scored)
        .pivot_table("f", "participant", "criterion")
        .reindex(columns=list(_RELEVANT_AT))
        .rename(columns=lambda level: f"f_{level.lower()}"),
        notes=[*timed.block_notes(facts), *_notes(facts), *about_times(used)],
        facts=facts,
    )


def _blocks(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each block at each answer level."""
    block, layout = timed.layout(answers)

    def total(values: Any) -> Any:
        return np.bincount(block, np.asarray(values, dtype=float))

    texts, marked = np.bincount(block), total(answers["value"])
    levels = []
    for level, grades in _RELEVANT_AT.items():
        is_relevant = answers["grade"].isin(grades)
        relevant, found = total(is_relevant), total(is_relevant * answers["value"])
        levels.append(
            layout.assign(
                criterion=pd.Categorical([level] * len(layout), list(_RELEVANT_AT)),
                texts=texts,
                relevant=relevant.astype(int),
                marked=marked.astype(int),
                found=found.astype(int),
                recall=ratio(found, relevant),
                precision=found / np.maximum(marked, 1),
                f=ratio(2 * found, relevant + marked),
                time=total(answers["seconds"]),
                length=total(answers["length"]) / texts,
            )
        )
    return pd.concat(levels, ignore_index=True)


def _section(condition: str, level: str, rows: pd.DataFrame) -> Section:
    blocks = Blocks.of(rows)
    findings = {key: blocks.finding(rows[key].to_numpy()) for key in ("recall", "precision", "f")}
    findings |= timed.time_and_length(blocks, rows)
    sizes = {
        "answer_level": level,
        "blocks": np.bincount(blocks.system),
        "n": np.bincount(blocks.system, rows["texts"]).astype(int),
        "judges": distinct(blocks.system, blocks.judge),
        "topics": distinct(blocks.system, blocks.topic),
    }
    return Section(condition, level, names(rows["system"]), findings, sizes)


def _facts(unfinished: pd.DataFrame, blocks: pd.DataFrame) -> dict[str, Any]:
    return {
        "criteria": list(_RELEVANT_AT),
        **timed.block_facts(unfinished, blocks[blocks["criterion"] == "A"]),
        "blocks_without_relevant_text": {
            level: int(((blocks["criterion"] == level) & (blocks["relevant"] == 0)).sum())
            for level in _RELEVANT_AT
        },
    }


def _notes(facts: dict[str, Any]) -> Iterator[str]:
    for level, count in facts["blocks_without_relevant_text"].items():
        if count:
            yield ngettext(
                "%(count)d block has no relevant text at Answer Level %(level)s, "
                "and is left out of that level.",
                "%(count)d blocks have no relevant text at Answer Level %(level)s, "
                "and are left out of that level.",
                count,
            ) % {"count": count, "level": level}


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    graded = answers[answers["grade"].isin(["A", "B", "C"])]
    text = codes(graded, "condition", "topic", "document")
    first = np.unique(text, return_index=True)[1][text]
    grades, rows = graded["grade"].to_numpy(), graded.index

    def describe(place: int) -> Problem:
        cause = _("This text has the grade %(grade)s here, but %(other)s in row %(row)d.") % {
            "grade": grades[place],
            "other": grades[first[place]],
            "row": rows[first[place]],
        }
        remedy = _("Give a text one grade for each topic.")
        return table.problem(cause, remedy, rows[place], "grade")

    return abridged(np.flatnonzero(grades != grades[first]).tolist(), describe)


CONTENTS = (
    Measures(
        {
            "f": "is 2 × recall × precision ÷ (recall + precision).",
            "recall": "is the share of the relevant texts that the judge marked.",
            "precision": "is the share of the marked texts that are relevant.",
            "time": (
                "(TIME) is the [seconds](../explanation/judging.md#how-time-is-measured) for the "
                "whole block."
            ),
            "length": "(LENGTH) is the mean number of characters in a summary.",
        }
    ),
    Contents(
        "answers.csv",
        columns={"grade": "is the text's grade.", "block_size": "counts the texts of its block."},
    ),
    Contents(
        "results.csv",
        columns={"answer_level": "is A or B.", "topics blocks": "count what the row rests on."},
    ),
    Contents("judges.csv", columns={"f_a f_b": "are the judge's mean F at each level."}),
    Contents(
        "blocks.csv",
        "has each finished block's measures at each level.",
        {
            "group block f recall precision time length": AS_USUAL,
            "texts relevant marked found": "are the counts behind them.",
        },
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=lambda settings: [
        _(
            "The task was to decide from a system's summary, against the clock, whether its source "
            "text is relevant to a topic."
        )
    ],
    required=("participant", "topic", "system", "document", "value", "grade", "seconds", "length"),
    identity=(*timed.BLOCK, "document"),
    result_columns=("answer_level", "blocks", "n", "judges", "topics"),
    criteria=lambda: {
        "relevant": _("Relevant or not"),
        **{level: _("Answer Level %(level)s") % {"level": level} for level in _RELEVANT_AT},
    },
    summarize=_summarize,
    agreement=timed.yes_or_no_agreement,
    columns=timed.COLUMNS | {"grade": columns.grade},
    check=_check,
)
