"""Duplicates among a topic's relevant texts. A pair is two rows, with 1 for a text that is kept."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metrics.contents import AS_USUAL, Contents
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns
from metrics.human.grades import TEXT, by_topic, totals
from metrics.human.protocol import Protocol, Summary
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop

_HEADINGS = {
    "pairs": gettext_noop("Pairs"),
    "confirmed": gettext_noop("Confirmed"),
    "dropped": gettext_noop("Texts dropped"),
    "duplicate_of": gettext_noop("Duplicate of"),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    rows = columns.as_plain(answers[[*TEXT, "other", "value"]])
    lost = rows[rows["value"] == 0]
    dropped = _dropped(lost)
    ends = np.sort(rows[["document", "other"]].to_numpy(), axis=1)
    confirmed = (rows["value"] == 0).groupby([rows["topic"], *ends.T]).any()
    results = by_topic(confirmed.to_frame("confirmed").assign(pairs=1)[["pairs", "confirmed"]])
    by_count = dropped["topic"].value_counts()
    results["dropped"] = by_count.reindex(results["topic"], fill_value=0).to_numpy(int)
    return Summary(
        measures=(),
        sections=[],
        results=results,
        used=answers,
        judged=answers.assign(item=columns.codes(answers, *TEXT, "other"), criterion="kept"),
        item_scores=rows.rename(columns={"value": "kept"}).astype({"kept": int}),
        details={"dropped": dropped},
        headline=list(_headline(results)),
        shown={
            "results": gettext_noop("Duplicates by topic"),
            "dropped": gettext_noop("Texts dropped"),
        },
        headings=_HEADINGS,
    )


def _dropped(lost: pd.DataFrame) -> pd.DataFrame:
    """Every text that an answer gave up, unless none of its editions would then be left."""
    kept_instead = {(topic, document): other for topic, document, other, _kept in lost.to_numpy()}
    links = [((topic, one), (topic, other)) for topic, one, other, _kept in lost.to_numpy()]
    texts = sorted({text for link in links for text in link})
    number = {text: place for place, text in enumerate(texts)}
    ends = np.array([[number[text] for text in link] for link in links], int).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(links)), tuple(ends)), shape=(len(texts), len(texts)))
    family = connected_components(graph, directed=False)[1] if texts else []
    with_a_survivor = {family[number[text]] for text in texts if text not in kept_instead}
    rows = []
    for text in sorted(kept_instead):
        if (own := family[number[text]]) in with_a_survivor:
            rows.append((*text, kept_instead[text]))
        with_a_survivor.add(own)
    return pd.DataFrame(rows, columns=[*TEXT, "duplicate_of"])


def _headline(results: pd.DataFrame) -> Iterator[str]:
    about = totals(results)
    yield _("Pairs confirmed as duplicates: %(confirmed)s of the %(pairs)s proposed.") % about
    yield _("Texts that a selection will leave out: %(dropped)s.") % about


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    other = answers["other"].astype(object)
    wrong = (other == "") | (other == answers["document"].astype(object))
    cause, remedy = _("A pair needs two documents."), _("Name the pair’s other document here.")
    return table.flag(answers.index[wrong], "other", cause, remedy)


CONTENTS = (
    Contents(
        "answers.csv",
        columns={
            "grade": AS_USUAL,
            "other similarity": "name the pair's other text, and say how alike they are.",
        },
    ),
    Contents(
        "results.csv",
        columns={
            "pairs confirmed dropped": "count each topic's pairs, duplicates and dropped texts."
        },
    ),
    Contents("item_scores.csv", columns={"other": AS_USUAL, "kept": "is 1 for a text that stays."}),
    Contents(
        "dropped.csv",
        "lists the dropped texts.",
        {"duplicate_of": "is the one that was preferred."},
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=lambda settings: [
        _(
            "A program proposed near-duplicates among each topic’s A and B texts. A judge saw each "
            "pair with its differences marked, and kept one text where the content was the same."
        )
    ],
    required=("participant", *TEXT, "other", "value"),
    identity=(*TEXT, "other"),
    columns={"value": columns.yes_or_no, "other": columns.key},
    result_columns=(),
    criteria=lambda: {"kept": _("Kept or dropped")},
    summarize=_summarize,
    agreement=lambda judged: {},
    check=_check,
)
