"""Timed relevance judgments (TSC's Task B): recall, precision, F, TIME and LENGTH."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.formats.tables.table import abridged
from metrics.human import columns
from metrics.human.analysis import Measure
from metrics.human.columns import as_plain, codes, names
from metrics.human.judges import arrays, kappas
from metrics.human.notes import about_times
from metrics.human.plan import Blocks, block_places
from metrics.human.protocol import OUTPUT, Protocol, Section, Summary, sections_of
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, krippendorff_alpha
from metrics.stats.estimate import distinct, ratio

_RELEVANT_AT = {"A": ["A"], "B": ["A", "B"]}
_BLOCK = ["participant", "condition", "topic", "system"]
_MEASURES = (
    Measure("recall", gettext_noop("Recall"), True, minimum=0, maximum=1),
    Measure("precision", gettext_noop("Precision"), True, minimum=0, maximum=1),
    Measure("f", gettext_noop("F"), True, primary=True, minimum=0, maximum=1),
    Measure(
        "time", gettext_noop("TIME"), False, gettext_noop("seconds"), minimum=0, logarithmic=True
    ),
    Measure("length", gettext_noop("LENGTH"), False, gettext_noop("characters"), minimum=0),
)
_KEYS = [measure.key for measure in _MEASURES]
_COUNTED = {
    "missing_cells": gettext_noop(
        "Pairs of a topic and a system with no finished block: %(count)d. Systems are thus "
        "averaged over different topics; the comparisons allow for that where they can."
    ),
    "blocks_without_time": gettext_noop(
        "Blocks left out of TIME because an answer has no time: %(count)d."
    ),
    "blocks_of_zero_time": gettext_noop(
        "Blocks left out of the comparisons of TIME because they took no time: %(count)d."
    ),
    "blocks_without_length": gettext_noop(
        "Blocks left out of LENGTH because a summary has no length: %(count)d."
    ),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    block = codes(table, *_BLOCK)
    texts = table["document"].where(table["document"] != "")
    answers = table.assign(
        block=block_places(table, block)[block],
        block_size=table["block_size"].fillna(
            texts.groupby(codes(table, "condition", "topic")).transform("nunique")
        ),
    ).loc[answers.index]
    by_block = answers.groupby(codes(answers, *_BLOCK))
    finished = by_block["value"].transform("size") >= by_block["block_size"].transform("max")
    used = answers[finished]
    blocks = _blocks(used)
    scored = blocks[blocks["relevant"] > 0]

    cells = scored.groupby(list(OUTPUT[:4]), observed=True)
    item_scores = cells[_KEYS].mean().assign(n=cells["texts"].sum()).reset_index()
    item_scores.insert(4, "parent", "")
    item_scores.insert(5, "document", "")
    facts = _facts(answers[~finished], blocks)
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
        notes=[*_notes(facts), *about_times(used)],
        facts=facts,
    )


def _blocks(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each block at each answer level."""
    block = codes(answers, *_BLOCK)

    def total(values: Any) -> Any:
        return np.bincount(block, np.asarray(values, dtype=float))

    first = np.unique(block, return_index=True)[1]
    layout = answers.iloc[first][["participant", "group", "block", *_BLOCK[1:]]]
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
    findings["time"] = blocks.finding(rows["time"].to_numpy(), logarithmic=True)
    findings["length"] = blocks.finding_by_topic(rows["length"].to_numpy())
    sizes = {
        "answer_level": level,
        "blocks": np.bincount(blocks.system),
        "n": np.bincount(blocks.system, rows["texts"]).astype(int),
        "judges": distinct(blocks.system, blocks.judge),
        "topics": distinct(blocks.system, blocks.topic),
    }
    return Section(condition, level, names(rows["system"]), findings, sizes)


def _facts(unfinished: pd.DataFrame, blocks: pd.DataFrame) -> dict[str, Any]:
    once = blocks[blocks["criterion"] == "A"]
    cells = len(once.drop_duplicates(["condition", "topic", "system"]))
    by_condition = once.groupby("condition", observed=True)
    possible = (by_condition["topic"].nunique() * by_condition["system"].nunique()).sum()
    return {
        "criteria": list(_RELEVANT_AT),
        "blocks": len(once),
        "unfinished_blocks": len(unfinished.drop_duplicates(_BLOCK)),
        "unfinished_answers": len(unfinished),
        "blocks_without_relevant_text": {
            level: int(((blocks["criterion"] == level) & (blocks["relevant"] == 0)).sum())
            for level in _RELEVANT_AT
        },
        "missing_cells": int(possible) - cells,
        "blocks_without_time": int(once["time"].isna().sum()),
        "blocks_of_zero_time": int((once["time"] == 0).sum()),
        "blocks_without_length": int(once["length"].isna().sum()),
    }


def _notes(facts: dict[str, Any]) -> Iterator[str]:
    if count := facts["unfinished_blocks"]:
        yield ngettext(
            "%(count)d unfinished block is left out (answers in it: %(answers)d).",
            "%(count)d unfinished blocks are left out (answers in them: %(answers)d).",
            count,
        ) % {"count": count, "answers": facts["unfinished_answers"]}
        if not facts["blocks"]:
            yield _("No block is finished yet. Results need a judge's answer to all its texts.")
    for level, count in facts["blocks_without_relevant_text"].items():
        if count:
            yield ngettext(
                "%(count)d block has no relevant text at Answer Level %(level)s, "
                "and is left out of that level.",
                "%(count)d blocks have no relevant text at Answer Level %(level)s, "
                "and are left out of that level.",
                count,
            ) % {"count": count, "level": level}
    for fact, sentence in _COUNTED.items():
        if facts[fact]:
            yield _(sentence) % {"count": facts[fact]}


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    alpha = krippendorff_alpha(values, item, "nominal")
    return {"krippendorff_alpha_nominal": alpha, **kappas(values, item, judge, points=2)}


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


PROTOCOL = Protocol(
    task=lambda settings: [
        _(
            "The task was to decide from a system's summary, against the clock, whether its source "
            "text is relevant to a topic."
        )
    ],
    required=("participant", "topic", "system", "document", "value", "grade", "seconds", "length"),
    identity=(*_BLOCK, "document"),
    result_columns=("answer_level", "blocks", "n", "judges", "topics"),
    summarize=_summarize,
    agreement=_agreement,
    columns={
        "value": columns.yes_or_no,
        "grade": columns.grade,
        "length": columns.amount,
        "block_size": columns.amount,
        "block": columns.place,
        "position": columns.place,
        "answered_at": columns.moment,
    },
    check=_check,
)
