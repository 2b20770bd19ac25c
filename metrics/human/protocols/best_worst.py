"""Best–worst scaling: 1 for the best output of a screen, -1 for the worst, and 0 for the others.

Such an answer is a ranking in which the others tie, and a system's score is its margin over the
outputs that it met. So systems are compared as in a ranking, on the same mix of opponents.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.criteria import HIGHER
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns
from metrics.human.analysis import Measure
from metrics.human.columns import codes
from metrics.human.judges import arrays, kappas
from metrics.human.protocol import OUTPUT, Protocol, Summary, sections_of
from metrics.human.ranks import RANKING, TRIAL, oversized, rankings_of, section_of_ranks
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement, krippendorff_alpha
from metrics.stats.estimate import Floats

BEST, NEITHER, WORST = 1, 0, -1
_SCORE = Measure(
    "best_worst", gettext_noop("Best–worst score"), True, primary=True, minimum=-1, maximum=1
)


def as_ranks(values: Floats) -> Floats:
    """Only their order counts toward a margin."""
    return 2 - values


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    by_screen = answers.groupby(codes(answers, *RANKING))["value"]
    complete = (by_screen.transform("max") == BEST) & (by_screen.transform("min") == WORST)
    used = answers[complete]
    sections, matched = [], False
    for condition, criterion, rows in sections_of(used):
        rankings = rankings_of(rows, as_ranks(rows["value"].to_numpy()), np.ones(len(rows)))
        section = section_of_ranks(condition, criterion, rows, rankings)
        sections.append(replace(section, findings={_SCORE.key: section.findings["margin"]}))
        matched |= not rankings.are_complete
    facts = {
        "rankings": len(used.drop_duplicates(list(RANKING))),
        "incomplete_screens": len(answers[~complete].drop_duplicates(list(RANKING))),
        "trials": len(used.drop_duplicates([name for name in TRIAL if name != "criterion"])),
        "matched": matched,
    }
    counts = used.groupby([*OUTPUT[:3], "value"], observed=True).size().reset_index(name="n")
    return Summary(
        measures=(_SCORE,),
        sections=sections,
        used=used,
        judged=used.assign(item=codes(used, *TRIAL, "system")),
        item_scores=_item_scores(used),
        details={"choices": _choices(used), "value_counts": counts},
        notes=list(_notes(facts)),
        facts=facts,
        shown={"choices": gettext_noop("How often each system was chosen")},
        headings={
            "n": gettext_noop("Screens"),
            "best": gettext_noop("Best"),
            "worst": gettext_noop("Worst"),
        },
    )


def _item_scores(answers: pd.DataFrame) -> pd.DataFrame:
    by_trial = answers.groupby([*OUTPUT, "trial"], observed=True)["value"].agg(["mean", "size"])
    by_output = by_trial.groupby(list(OUTPUT), observed=True)
    return by_output.agg(best_worst=("mean", "mean"), n=("size", "sum")).reset_index()


def _choices(answers: pd.DataFrame) -> pd.DataFrame:
    chosen = answers.assign(n=1, best=answers["value"] == BEST, worst=answers["value"] == WORST)
    by_system = chosen.groupby(list(OUTPUT[:3]), observed=True)
    return by_system[["n", "best", "worst"]].sum().reset_index()


def _notes(facts: dict[str, Any]) -> Iterator[str]:
    if count := facts["incomplete_screens"]:
        sentence = _("Answers left out because they lack a best or a worst output: %(count)d.")
        yield sentence % {"count": count}


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    return {
        "krippendorff_alpha_ordinal": krippendorff_alpha(values, item, "ordinal"),
        **kappas(values, item, judge, points=3),
    }


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    values = answers["value"]
    problems = table.flag(
        answers.index[~values.isin((BEST, NEITHER, WORST))],
        "value",
        _("This is not a best–worst answer."),
        _("Write 1 for the best output of a screen, -1 for the worst, and 0 for the others."),
    )
    repeated = values.isin((BEST, WORST)) & answers.duplicated([*RANKING, "value"])
    problems += table.flag(
        answers.index[repeated],
        "value",
        _("This screen already has a best output, or a worst one."),
        _("Choose one of each, and give each screen of outputs a trial of its own."),
    )
    return problems + oversized(table, answers)


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield _(
        "The task was best–worst scaling: to choose the best and the worst of several systems' "
        "outputs for the same source."
    )
    if size := settings.get("size"):
        yield _("A screen showed %(size)d outputs.") % {"size": size}


CONTENTS = (
    Measures(
        {
            "best_worst": (
                "is a system's mean value, so being best on 6 of 12 screens and worst on 3 "
                "gives 0.25."
            )
        }
    ),
    Contents("results.csv", columns={"anchor": "is as in a ranking."}),
    Contents(
        "choices.csv",
        "has a row for each system.",
        {"n": "counts its screens.", "best worst": "say how often it was picked."},
    ),
    Contents("value_counts.csv", "counts the same by value.", {"value n": AS_USUAL}),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    settings={"size": int},
    required=("participant", "trial", "document", "system", "criterion", "value"),
    identity=(*RANKING, "system"),
    result_columns=("n", "judges", "documents", "anchor"),
    summarize=_summarize,
    compares=HIGHER,
    agreement=_agreement,
    columns={"anchor": columns.mark},
    check=_check,
    left_out={
        "incomplete_screens": gettext_noop("answers without a best or a worst output (%(count)s)")
    },
)
