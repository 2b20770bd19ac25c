"""Extracts made by people: which sentences each picked, and how far they picked the same."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns
from metrics.human.judges import arrays, kappas
from metrics.human.protocol import Protocol, Summary
from metrics.human.summaries import UNIT, limit_sentence
from metrics.human.wording import Digits, count
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement, krippendorff_alpha
from metrics.stats.estimate import Blank

_CRITERION = "picked"


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    wrong = ~answers["value"].isin([0, 1])
    return table.flag(
        answers.index[wrong],
        "value",
        _("The value is neither 1 nor 0."),
        _("Write 1 for a sentence that the judge picked, and 0 for any other."),
    ) + table.flag(
        answers.index[answers["sentence"].astype(int) == 0],
        "sentence",
        _("This is not a sentence’s number."),
        _("Number each document’s sentences from 1."),
    )


def _sentence(table: Table, column: str, problems: list[Problem]) -> pd.Categorical:
    """As a category, so that it can tell one answer from another. 0 stands for no good number."""
    numbers = columns.place(table, column, problems)
    is_good = (numbers >= 1) & (numbers < 2**31) & (numbers == np.floor(numbers))
    return pd.Categorical(np.where(is_good, numbers, 0).astype(int))


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    judged = answers.assign(criterion=_CRITERION, item=columns.codes(answers, *UNIT, "sentence"))
    results = _by_document(judged)
    votes = judged.groupby([*UNIT, "sentence"], observed=True)["value"].agg(["sum", "size"])
    votes = votes.set_axis(["picked", "judges"], axis=1).astype(int).reset_index()
    extracts = int(results["judges"].sum())
    return Summary(
        measures=(),
        sections=[],
        used=answers,
        judged=judged,
        item_scores=votes.assign(sentence=votes["sentence"].astype(int)),
        results=results,
        headline=list(_headline(results, extracts)),
        notes=list(_notes(answers, results)),
        facts={"extracts": extracts},
        shown={"results": gettext_noop("Extracts, by document")},
        headings={
            "judges": gettext_noop("Judges"),
            "sentences": gettext_noop("Sentences"),
            "picked": gettext_noop("Picked"),
            "picked_by_all": gettext_noop("Picked by all"),
            "overlap": gettext_noop("Overlap"),
            "chance": gettext_noop("By chance"),
        },
    )


def _by_document(judged: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for unit, own in judged.groupby(list(UNIT), observed=True):
        judge, sentence = columns.codes(own, "participant"), columns.codes(own, "sentence")
        picks = np.zeros((judge.max() + 1, sentence.max() + 1))
        picks[judge, sentence] = own["value"]
        sizes = picks.sum(axis=1)
        rows.append(
            (*unit, *picks.shape, sizes.mean(), int(picks.all(axis=0).sum()), *_overlap(picks))
        )
    header = [*UNIT, "judges", "sentences", "picked", "picked_by_all", "overlap", "chance"]
    return pd.DataFrame(rows, columns=header)


def _overlap(picks: np.ndarray) -> tuple[float, float]:
    """The F of two extracts, over all pairs; and what random extracts of their sizes would get."""
    a, b = np.triu_indices(len(picks), 1)
    sizes = picks.sum(axis=1)
    kept = sizes[a] + sizes[b] > 0
    if not kept.any():
        return np.nan, np.nan
    a, b = a[kept], b[kept]
    mean_size = (sizes[a] + sizes[b]) / 2
    shared, by_chance = (picks @ picks.T)[a, b], sizes[a] * sizes[b] / picks.shape[1]
    return float(np.mean(shared / mean_size)), float(np.mean(by_chance / mean_size))


def _headline(results: pd.DataFrame, extracts: int) -> Iterator[str]:
    if results["overlap"].notna().any():
        yield _(
            "Two judges’ extracts overlap by %(overlap)s on average, where chance would give "
            "%(chance)s."
        ) % {name: Digits(2)(results[name].mean()) for name in ("overlap", "chance")}
    yield _("Extracts made: %(extracts)s. Documents: %(documents)s.") % {
        "extracts": count(extracts),
        "documents": count(results["document"].nunique()),
    }
    if results["overlap"].isna().all():
        yield _("No document has two extracts, so agreement cannot be measured.")


def _notes(answers: pd.DataFrame, results: pd.DataFrame) -> Iterator[str]:
    if len(answers) < (results["judges"] * results["sentences"]).sum():
        yield _(
            "The table may lack rows for sentences that were not picked. The overlap does not "
            "need them, but chance, alpha and kappa do."
        )


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    overlaps = _by_document(judged)["overlap"].dropna()
    blank = "" if len(overlaps) else Blank.NO_OVERLAP.value
    return {
        "krippendorff_alpha_nominal": krippendorff_alpha(values, item, "nominal"),
        **kappas(values, item, judge, points=2),
        "extract_overlap": Agreement(float(overlaps.astype(float).mean()), len(overlaps), blank),
    }


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield _("The task was to pick the most important sentences of a document.")
    yield from limit_sentence(settings)
    yield _(
        "An answer is one judge’s decision on one sentence. Overlap is the F-measure between two "
        "judges’ extracts, averaged over the pairs of a document’s judges, then over documents."
    )


CONTENTS = (
    Contents(
        "answers.csv",
        columns={
            "sentence text": (
                "are a sentence's number and words. Its `value` is 1 if it was picked."
            ),
            "limit unit": "give the limit.",
        },
    ),
    Contents(
        "results.csv",
        columns={
            "judges sentences": "count the document's judges and sentences.",
            "picked picked_by_all": "count the sentences that a judge picked, and that all did.",
            "overlap chance": "are the judges' overlap, and that of random extracts.",
        },
    ),
    Contents(
        "item_scores.csv",
        columns={
            "sentence judges": AS_USUAL,
            "picked": "counts the judges who picked each sentence.",
        },
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", "document", "sentence", "value"),
    identity=(*UNIT, "participant", "sentence"),
    columns={"sentence": _sentence},
    check=_check,
    result_columns=(),
    criteria=lambda: {_CRITERION: _("Picked or not")},
    summarize=_summarize,
    agreement=_agreement,
    terms={"extract_overlap": gettext_noop("Overlap of two judges’ extracts (F)")},
)
