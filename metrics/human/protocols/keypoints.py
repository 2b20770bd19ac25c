"""Key points marked present, partly present or absent: weighted coverage, by sentence and level."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns
from metrics.human.analysis import Measure
from metrics.human.columns import codes
from metrics.human.consistency import contradictions
from metrics.human.judges import arrays, kappas
from metrics.human.means import output_means, sections_of_means, voices
from metrics.human.protocol import OUTPUT, Protocol, Summary
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement, krippendorff_alpha
from metrics.stats.estimate import Codes, ratio

_MARKS = (0, 0.5, 1)
_POINT = ("parent", "document", "point")
_SUMMARY = ("condition", "system", "topic", "parent", "document")
_COVERAGE = Measure(
    "coverage", gettext_noop("Weighted coverage"), True, primary=True, minimum=0, maximum=1
)
_PER_SENTENCE = Measure(
    "coverage_per_sentence", gettext_noop("Per sentence"), True, minimum=0, maximum=1
)
_LEVELS = {
    level: Measure(f"coverage_level_{level}", label, True, minimum=0, maximum=1)
    for level, label in enumerate(
        (
            gettext_noop("Level 1"),
            gettext_noop("Level 2"),
            gettext_noop("Level 3"),
            gettext_noop("Level 4"),
            gettext_noop("Level 5"),
        ),
        start=1,
    )
}
_NOTES = {
    "incomplete_markings": gettext_noop(
        "Summaries left out because the judge did not mark all their key points: %(count)d."
    ),
    "markings_without_sentences": gettext_noop(
        "Marked summaries left out of coverage per sentence, for want of a number of sentences: "
        "%(count)d."
    ),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    named = table["point"].where(table["point"] != "")
    answers = table.assign(
        criterion=pd.Categorical([""] * len(table)),
        weight=table["weight"].fillna(1),
        level=table["level"].fillna(1),
        points=table["points"].fillna(
            named.groupby(codes(table, "parent", "document")).transform("nunique")
        ),
    ).loc[answers.index]
    by_marking = answers.groupby(_marking(answers))
    complete = by_marking["value"].transform("size") >= by_marking["points"].transform("max")
    used = answers[complete]

    levels = [level for level in _LEVELS if (used["level"] == level).any()]
    measures = [_COVERAGE]
    if used.empty or used["sentences"].notna().any():
        measures.append(_PER_SENTENCE)
    # One level alone would repeat the coverage.
    measures += [_LEVELS[level] for level in levels if len(levels) > 1]
    keys = {measure.key: measure.key for measure in measures}
    # Coverage per sentence is skewed as a rate is, with its long tail far below its maximum.
    bounded = [replace(m, maximum=np.inf) if m is _PER_SENTENCE else m for m in measures]
    markings = _markings(used)
    voiced = voices(markings, [*keys, "marks"])
    voiced["n"] = voiced["marks"].astype(int)
    facts = {
        "criteria": [],
        "levels": len(levels),
        "markings": len(markings),
        "incomplete_markings": len(np.unique(_marking(answers[~complete]))),
        "markings_without_sentences": int(markings["sentences"].isna().sum()),
    }
    by_point = used.groupby([*_SUMMARY, "point", "level", "weight"], observed=True)["value"]
    return Summary(
        measures=tuple(measures),
        sections=sections_of_means(voiced, keys, bounded=bounded),
        used=used,
        judged=used.assign(item=codes(used, *OUTPUT, "point")),
        item_scores=output_means(voiced, keys),
        details={
            "points": by_point.agg(["mean", "size"]).set_axis(["mean", "n"], axis=1).reset_index()
        },
        notes=list(_notes(facts, markings, levels)),
        facts=facts,
    )


def _marking(answers: pd.DataFrame) -> Codes:
    return codes(answers, "participant", *_SUMMARY, "wave")


def _markings(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each judge and summary, with its coverage over all points and at each level."""
    marking = _marking(answers)
    weights, marks = answers["weight"].to_numpy(), answers["value"].to_numpy()

    def coverage(counted: Any) -> Any:
        weighed = weights * counted
        return ratio(np.bincount(marking, weighed * marks), np.bincount(marking, weighed))

    rows = answers.iloc[np.unique(marking, return_index=True)[1]]
    whole = coverage(1)
    return rows.assign(
        marks=np.bincount(marking),
        value=whole,
        coverage=whole,
        coverage_per_sentence=whole / np.maximum(rows["sentences"].to_numpy(), 1),
        **{
            measure.key: coverage(answers["level"].to_numpy() == level)
            for level, measure in _LEVELS.items()
        },
    )


def _notes(facts: dict[str, Any], markings: pd.DataFrame, levels: list[int]) -> Iterator[str]:
    for fact, sentence in _NOTES.items():
        if facts[fact]:
            yield _(sentence) % {"count": facts[fact]}
    documents = len(markings.drop_duplicates(["parent", "document"]))
    for level in levels:
        having = markings.dropna(subset=_LEVELS[level].key).drop_duplicates(["parent", "document"])
        if len(having) < documents:
            yield _(
                "Level %(level)d rests on the %(count)d of %(total)d documents that have points "
                "there."
            ) % {"level": level, "count": len(having), "total": documents}


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    return {
        "krippendorff_alpha_ordinal": krippendorff_alpha(values, item, "ordinal"),
        **kappas(values, item, judge, points=len(_MARKS)),
    }


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    level, remedy = answers["level"], _("Correct it, or leave the cell empty.")
    wrong = [
        (
            "point",
            answers["point"] == "",
            _("The cell is empty."),
            _("Fill it in, or remove the row."),
        ),
        (
            "value",
            ~answers["value"].isin(_MARKS),
            _("This is not a mark."),
            _("Write 1 for present, 0.5 for partly present, or 0 for absent."),
        ),
        ("weight", answers["weight"] <= 0, _("A weight must be above 0."), remedy),
        (
            "level",
            level.notna() & ~level.isin(list(_LEVELS)),
            _("A level is a whole number from 1 to %(limit)d.") % {"limit": len(_LEVELS)},
            remedy,
        ),
    ]
    problems = [
        problem
        for column, rows, *wording in wrong
        for problem in table.flag(answers.index[rows], column, *wording)
    ]
    stated = answers.fillna({"weight": 1, "level": 1})
    for column in ("weight", "level"):
        remedy = _("Give a key point the same weight and level in every row.")
        problems += contradictions(table, stated, _POINT, column, remedy)
    remedy = _("Give a summary the same number of sentences in every row.")
    return problems + contradictions(table, answers, _SUMMARY, "sentences", remedy)


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield _(
        "The task was to mark each key point of a source as present (1), partly present (0.5) or "
        "absent (0) in a summary."
    )
    yield _(
        "Weighted coverage is the mean of a summary's marks, weighted by the points' weights; it "
        "was averaged over judges, then over summaries. Per sentence, it is divided by the "
        "summary's number of sentences. For a level of the tree, only that level's points count."
    )


CONTENTS = (
    Measures(
        {
            "coverage": "is the weighted mean of the marks.",
            "coverage_per_sentence": (
                "divides it by the summary's sentences, which rewards long sentences."
            ),
            "coverage_level_*?": "covers one level of the tree.",
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "point level weight": "describe the key point.",
            "sentences points": "count the summary's sentences and the document's points.",
        },
    ),
    Contents(
        "points.csv",
        "has each point's mean mark for each system.",
        {"point level weight mean n": AS_USUAL},
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", "document", "system", "point", "value"),
    identity=(*_SUMMARY, "participant", "point", "wave"),
    result_columns=("n", "judges", "documents"),
    criteria=lambda: {"present": _("Present or not")},
    summarize=_summarize,
    agreement=_agreement,
    columns={
        "point": columns.key,
        "weight": columns.number,
        "level": columns.number,
        "sentences": columns.amount,
        "points": columns.amount,
    },
    check=_check,
    left_out={
        "incomplete_markings": gettext_noop("summaries with unmarked key points (%(count)s)")
    },
)
