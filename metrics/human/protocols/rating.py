"""Ratings on a scale, where higher is better: the mean, and the mean of each judge's z-scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metrics.human.analysis import Measure
from metrics.human.columns import codes, document_codes, names
from metrics.human.judges import arrays, kappas
from metrics.human.protocol import (
    OUTPUT,
    Finding,
    Protocol,
    Section,
    Summary,
    sample_sizes,
    sections_of,
)
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, kendall_w, krippendorff_alpha
from metrics.stats.flips import is_coarse
from metrics.stats.jackknife import jackknife_means, judges_are_fixed

_MEASURES = (
    Measure("mean", gettext_noop("Mean rating"), True, gettext_noop("points"), primary=True),
    Measure("mean_z", gettext_noop("Mean z-score"), True, gettext_noop("standard deviations")),
)


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    by_judge = answers.groupby(["criterion", "participant"], observed=True)["value"]
    varies = by_judge.transform("max") > by_judge.transform("min")
    z = (answers["value"] - by_judge.transform("mean")) / by_judge.transform("std").where(varies)
    scale = answers.groupby("criterion", observed=True)["value"].transform("nunique")

    # A judge who rated an output twice still has one voice.
    by_voice = answers.assign(z=z, scale=scale).groupby([*OUTPUT, "participant"], observed=True)
    judged = by_voice[["value", "z", "seconds", "scale"]].mean().assign(n=by_voice.size())
    judged = judged.reset_index()
    item_scores = judged.groupby(list(OUTPUT), observed=True).agg(
        mean=("value", "mean"), mean_z=("z", "mean"), n=("n", "sum")
    )
    value_counts = answers.groupby([*OUTPUT[:3], "value"], observed=True).size()
    systems_seen = answers.groupby("participant", observed=True)["system"].nunique()
    facts = {
        "outputs": len(item_scores.index.droplevel("criterion").unique()),
        "repeated_answers": len(answers) - len(judged),
        "constant_judges": answers["participant"][~varies].nunique(),
        "single_system_judges": int((systems_seen == 1).sum()),
    }
    return Summary(
        measures=_MEASURES,
        sections=[_section(*each) for each in sections_of(judged)],
        used=answers,
        judged=judged.assign(item=codes(judged, *OUTPUT)),
        item_scores=item_scores.reset_index(),
        details={"value_counts": value_counts.reset_index(name="n")},
        notes=list(_notes(facts, answers["system"].nunique())),
        facts=facts,
    )


def _section(condition: str, criterion: str, rows: pd.DataFrame) -> Section:
    system, judge, document = (
        codes(rows, "system"),
        codes(rows, "participant"),
        document_codes(rows),
    )
    output, systems = codes(rows, *OUTPUT), names(rows["system"])
    these_judges = judges_are_fixed(system, judge)
    coarse = is_coarse(rows["scale"].max())

    def finding(column: str) -> Finding:
        known = rows[column].notna().to_numpy()
        answers = rows[column].to_numpy()[known], system[known], judge[known], document[known]
        return Finding.by_jackknife(
            jackknife_means(
                *answers,
                item=output[known],
                systems=len(systems),
                these_judges=these_judges,
                coarse=coarse,
            )
        )

    sizes = sample_sizes(system, judge, document)
    sizes["n"] = np.bincount(system, rows["n"]).astype(np.intp)
    findings = {"mean": finding("value"), "mean_z": finding("z")}
    return Section(condition, criterion, systems, findings, sizes)


def _notes(facts: dict[str, int], systems: int) -> Iterator[str]:
    if count := facts["repeated_answers"]:
        yield ngettext(
            "%(count)d answer repeats a judge's rating of an output. Repeats are averaged first.",
            "%(count)d answers repeat a judge's rating of an output. Repeats are averaged first.",
            count,
        ) % {"count": count}
    if count := facts["constant_judges"]:
        yield ngettext(
            "%(count)d judge gave a single value throughout a criterion, and has no z-scores "
            "there.",
            "%(count)d judges gave a single value throughout a criterion, and have no z-scores "
            "there.",
            count,
        ) % {"count": count}
    if systems > 1 and (count := facts["single_system_judges"]):
        yield ngettext(
            "%(count)d judge saw only one system. Such a judge's z-scores average zero however "
            "good the system is, so prefer the mean rating.",
            "%(count)d judges saw only one system. Such a judge's z-scores average zero however "
            "good the system is, so prefer the mean rating.",
            count,
        ) % {"count": count}


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    return {
        "krippendorff_alpha_ordinal": krippendorff_alpha(values, item, "ordinal"),
        "krippendorff_alpha_interval": krippendorff_alpha(values, item, "interval"),
        "kendall_w": kendall_w(values, item, judge),
        **kappas(values, item, judge, points=int(judged["scale"].max())),
    }


PROTOCOL = Protocol(
    task=lambda settings: [_("The task was to rate systems' outputs on a scale.")],
    required=("participant", "document", "system", "criterion", "value"),
    identity=(*OUTPUT, "participant", "trial"),
    result_columns=("n", "judges", "documents"),
    summarize=_summarize,
    agreement=_agreement,
    allows_repeats=True,
)
