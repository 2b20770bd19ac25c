"""What timed tasks share: blocks (one judge, topic and system), their TIME and their LENGTH."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from metrics.human import columns
from metrics.human.analysis import Measure
from metrics.human.columns import codes
from metrics.human.judges import arrays, kappas
from metrics.human.plan import Blocks, block_places
from metrics.human.protocol import Finding
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, krippendorff_alpha
from metrics.stats.estimate import Codes

BLOCK = ["participant", "condition", "topic", "system"]
MEASURES = (
    Measure(
        "time", gettext_noop("TIME"), False, gettext_noop("seconds"), minimum=0, logarithmic=True
    ),
    Measure("length", gettext_noop("LENGTH"), False, gettext_noop("characters"), minimum=0),
)
COLUMNS: dict[str, columns.Reader] = {
    "value": columns.yes_or_no,
    "length": columns.amount,
    "block_size": columns.amount,
    "block": columns.place,
    "position": columns.place,
    "answered_at": columns.moment,
}
_MISSING_CELLS = gettext_noop(
    "Pairs of a topic and a system with no finished block: %(count)d. Systems are thus "
    "averaged over different topics; the comparisons and the adjusted scores allow for that."
)
_COUNTED = {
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


def by_completion(
    answers: pd.DataFrame, table: pd.DataFrame, asked: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The answers of finished blocks and those of the others, with each block's place.

    `asked` tells apart what the rows of `table` answer. Without a `block_size`, a block is
    finished when it covers all that the table has for its topic.
    """
    block = codes(table, *BLOCK)
    answers = table.assign(
        block=block_places(table, block)[block],
        block_size=table["block_size"].fillna(
            asked.groupby(codes(table, "condition", "topic")).transform("nunique")
        ),
    ).loc[answers.index]
    by_block = answers.groupby(codes(answers, *BLOCK))
    finished = by_block["value"].transform("size") >= by_block["block_size"].transform("max")
    return answers[finished], answers[~finished]


def layout(answers: pd.DataFrame) -> tuple[Codes, pd.DataFrame]:
    """Each answer's block, and a row for each block that says whose it is and where it stood."""
    block = codes(answers, *BLOCK)
    first = np.unique(block, return_index=True)[1]
    return block, answers.iloc[first][["participant", "group", "block", *BLOCK[1:]]]


def time_and_length(blocks: Blocks, rows: pd.DataFrame) -> dict[str, Finding]:
    return {
        "time": blocks.finding(rows["time"].to_numpy(), logarithmic=True),
        "length": blocks.finding_by_topic(rows["length"].to_numpy()),
    }


def block_facts(unfinished: pd.DataFrame, blocks: pd.DataFrame) -> dict[str, Any]:
    cells = len(blocks.drop_duplicates(["condition", "topic", "system"]))
    by_condition = blocks.groupby("condition", observed=True)
    possible = (by_condition["topic"].nunique() * by_condition["system"].nunique()).sum()
    return {
        "blocks": len(blocks),
        "unfinished_blocks": len(unfinished.drop_duplicates(BLOCK)),
        "unfinished_answers": len(unfinished),
        "missing_cells": int(possible) - cells,
        "blocks_without_time": int(blocks["time"].isna().sum()),
        "blocks_of_zero_time": int((blocks["time"] == 0).sum()),
        "blocks_without_length": int(blocks["length"].isna().sum()),
    }


def block_notes(facts: dict[str, Any], missing_cells: str = _MISSING_CELLS) -> Iterator[str]:
    if count := facts["unfinished_blocks"]:
        yield ngettext(
            "%(count)d unfinished block is left out (answers in it: %(answers)d).",
            "%(count)d unfinished blocks are left out (answers in them: %(answers)d).",
            count,
        ) % {"count": count, "answers": facts["unfinished_answers"]}
        if not facts["blocks"]:
            yield _("No block is finished yet. Results need a judge's answer to all its texts.")
    for fact, sentence in ({"missing_cells": missing_cells} | _COUNTED).items():
        if facts[fact]:
            yield _(sentence) % {"count": facts[fact]}


def yes_or_no_agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    alpha = krippendorff_alpha(values, item, "nominal")
    return {"krippendorff_alpha_nominal": alpha, **kappas(values, item, judge, points=2)}
