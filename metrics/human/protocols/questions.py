"""Multiple-choice questions answered from a summary: accuracy beside chance, TIME and LENGTH."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns, timed
from metrics.human.analysis import Measure
from metrics.human.columns import as_plain, codes, names
from metrics.human.consistency import contradictions
from metrics.human.notes import about_times
from metrics.human.plan import Blocks
from metrics.human.protocol import OUTPUT, Protocol, Section, Summary, sections_of
from metrics.human.wording import Digits
from metrics.human.wording import names as quoted_names
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.estimate import BoundedMeans, distinct

_MEASURES = (
    Measure("accuracy", gettext_noop("Accuracy"), True, primary=True, minimum=0, maximum=1),
    *timed.MEASURES,
)
_SUMMARY = ("condition", "system", "parent", "document")
# One screen's questions share its time.
_SCREEN = ("participant", *_SUMMARY, "trial")

_MISSING_CELLS = gettext_noop(
    "Summaries with no finished block: %(count)d. Systems are thus averaged over different "
    "documents; the comparisons and the adjusted scores allow for that."
)


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    # The plan's topics are whole documents.
    wholes = np.where(table["parent"] == "", table["document"], table["parent"])
    table = table.assign(topic=pd.Categorical(wholes), criterion=pd.Categorical([""] * len(table)))
    asked = pd.Series(codes(table, "document", "question"), table.index)
    used, unfinished = timed.by_completion(answers, table, asked.where(table["question"] != ""))
    blocks = _blocks(used)
    sections = [_section(condition, rows) for condition, _criterion, rows in sections_of(blocks)]
    facts = {"criteria": [], "topics": 0, **timed.block_facts(unfinished, blocks)}
    chance = _beside_chance(sections)
    by_question = used.groupby([*_SUMMARY, "question"], observed=True)["value"]
    screens = used.drop_duplicates(list(_SCREEN))
    return Summary(
        measures=_MEASURES,
        sections=sections,
        used=used,
        judged=used.assign(item=codes(used, *_SUMMARY, "question")),
        item_scores=_item_scores(used),
        details={
            "chance": chance,
            "blocks": blocks.rename(columns={"topic": "document"}).astype({"block": "Int64"}),
            "questions": by_question.agg(accuracy="mean", n="size").reset_index(),
        },
        judge_columns=as_plain(blocks).groupby("participant")[["accuracy"]].mean(),
        notes=[
            *_about_chance(chance),
            *timed.block_notes(facts, _MISSING_CELLS),
            *about_times(screens),
        ],
        facts=facts,
        shown={"chance": gettext_noop("Accuracy beside the chance level")} if len(chance) else {},
        headings={
            "accuracy": gettext_noop("Accuracy"),
            "chance": gettext_noop("Chance level"),
            "above_chance": gettext_noop("Above chance by"),
        },
    )


def _with_shares(answers: pd.DataFrame) -> pd.DataFrame:
    """With each row's part of its screen's time and of its summary's length, so that they add."""
    screen, summary = codes(answers, *_SCREEN), codes(answers, "participant", *_SUMMARY)
    return answers.assign(
        time=answers["seconds"] / np.bincount(screen)[screen],
        length=answers["length"] / np.bincount(summary)[summary],
    )


def _blocks(answers: pd.DataFrame) -> pd.DataFrame:
    block, layout = timed.layout(answers)
    shares, asked = _with_shares(answers), np.bincount(block)
    return layout.assign(
        criterion=pd.Categorical([""] * len(layout)),
        questions=asked,
        accuracy=np.bincount(block, answers["value"]) / asked,
        chance=np.bincount(block, 1 / answers["choices"]) / asked,
        time=np.bincount(block, shares["time"]),
        length=np.bincount(block, shares["length"]),
    )


def _item_scores(answers: pd.DataFrame) -> pd.DataFrame:
    """For each summary, under its own keys, so that automatic scores can be set beside it."""
    shares = _with_shares(answers).assign(topic="")
    by_voice = shares.groupby([*OUTPUT, "participant"], observed=True)
    voices = by_voice[["time", "length"]].sum(min_count=1)
    voices.insert(0, "accuracy", by_voice["value"].mean())
    means = voices.groupby(list(OUTPUT), observed=True).mean()
    return means.assign(n=shares.groupby(list(OUTPUT), observed=True).size()).reset_index()


def _section(condition: str, rows: pd.DataFrame) -> Section:
    blocks = Blocks.of(rows, "document")
    accuracy = blocks.finding(rows["accuracy"].to_numpy())
    scores, adjusted = (
        BoundedMeans.within(replace(each, value=each.value.clip(0, 1)), 0, 1)
        for each in (accuracy.scores, accuracy.standing)
    )
    findings = {"accuracy": replace(accuracy, scores=scores, adjusted=adjusted)}
    findings |= timed.time_and_length(blocks, rows)
    chances = pd.Series(rows["chance"].to_numpy()).groupby([blocks.system, blocks.topic]).mean()
    sizes = {
        "chance": chances.groupby(level=0).mean(skipna=False).to_numpy(),
        "blocks": np.bincount(blocks.system),
        "n": np.bincount(blocks.system, rows["questions"]).astype(int),
        "judges": distinct(blocks.system, blocks.judge),
        "documents": distinct(blocks.system, blocks.topic),
    }
    return Section(condition, "", names(rows["system"]), findings, sizes)


def _beside_chance(sections: list[Section]) -> pd.DataFrame:
    """The systems whose chance level is known, best first."""
    header = ["condition", "system", "accuracy", "chance"]
    header += ["above_chance", "above_chance_low", "above_chance_high"]
    rows = []
    for section in sections:
        scores, chance = section.findings["accuracy"].scores, section.columns["chance"]
        above = np.clip([scores.value, scores.low, scores.high], 0, 1) - chance
        rows += [
            (section.condition, section.systems[n], scores.value[n], chance[n], *above[:, n])
            for n in np.argsort(-scores.value, kind="stable")
            if not np.isnan(chance[n])
        ]
    return pd.DataFrame(rows, columns=header)


def _about_chance(table: pd.DataFrame) -> Iterator[str]:
    if table.empty:
        return
    yield _(
        "Guessing at random would give an accuracy of %(chance)s. A judge can often do better "
        "than that with no summary, from general knowledge or the wording of the choices."
    ) % {"chance": Digits(2)(table["chance"].mean())}
    if doubtful := table["system"][table["above_chance_low"] <= 0].unique().tolist():
        sentence = _("The interval of accuracy reaches down to the chance level for %(names)s.")
        yield sentence % {"names": quoted_names(doubtful)}


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    rows, choices = answers.index, answers["choices"]
    cause, remedy = _("The cell is empty."), _("Fill it in, or remove the row.")
    problems = table.flag(rows[answers["question"] == ""], "question", cause, remedy)
    cause = _("The number of choices must be a whole number from 2 up.")
    remedy = _("Correct it, or leave the cell empty.")
    problems += table.flag(rows[(choices < 2) | (choices % 1 > 0)], "choices", cause, remedy)
    remedy = _(
        "Give each row the time of its whole screen. Where questions had screens of their own, "
        "number those in a column named trial."
    )
    problems += contradictions(table, answers, _SCREEN, "seconds", remedy)
    remedy = _("Give a summary the same length in every row.")
    return problems + contradictions(table, answers, _SUMMARY, "length", remedy)


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield _(
        "The task was to answer multiple-choice questions about a document from one system's "
        "summary alone, against the clock."
    )
    yield _(
        "A block is one judge's questions on one summary. "
        "Accuracy is a block's share of right answers, averaged over judges, then over documents. "
        "The chance level is that of guessing at random among each question's choices."
    )


CONTENTS = (
    Measures(
        {
            "accuracy": "is the share of right answers for a document.",
            "time length": "are as in timed relevance.",
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "question choice right_choice": "say what was asked, chosen and right.",
            "choices block_size": "count its choices, and the document's questions.",
        },
    ),
    Contents(
        "results.csv",
        columns={"chance": "is the accuracy of guessing.", "blocks": "counts the finished blocks."},
    ),
    Contents("judges.csv", columns={"accuracy": "is the judge's mean."}),
    Contents(
        "chance.csv",
        "sets accuracy beside chance.",
        {
            "accuracy chance": AS_USUAL,
            "above_chance above_chance_low above_chance_high": "give the gap with its interval.",
        },
    ),
    Contents(
        "questions.csv",
        "has each question's accuracy, which shows any that is too easy or has a wrong key.",
        {"question accuracy n": AS_USUAL},
    ),
    Contents(
        "blocks.csv",
        "has each block's measures.",
        {"group block accuracy chance time length": AS_USUAL, "questions": "counts its questions."},
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    required=("participant", "document", "system", "question", "value", "seconds", "length"),
    identity=(*_SUMMARY, "participant", "question"),
    result_columns=("chance", "blocks", "n", "judges", "documents"),
    criteria=lambda: {"correct": _("Right or wrong")},
    summarize=_summarize,
    agreement=timed.yes_or_no_agreement,
    columns=timed.COLUMNS | {"question": columns.key, "choices": columns.number},
    check=_check,
    terms={
        "documents": gettext_noop(
            "The results hold for documents like these, whoever the judges are."
        ),
        "document_cell_model": gettext_noop(
            "A t-test on least-squares effects of system, document and group, fitted to the means "
            "of document–system cells, with an error variance for each system."
        ),
        "document_paired_t": gettext_noop("A paired t-test over documents."),
    },
)
