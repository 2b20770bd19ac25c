"""Ratings on a scale, where higher is better: the mean, and the mean of each judge's z-scores."""

from collections.abc import Iterator

import pandas as pd

from metrics.human.analysis import Measure
from metrics.human.judges import arrays, kappas
from metrics.human.means import output_means, section_of_means, voices, z_scores
from metrics.human.protocol import (
    OUTPUT,
    Protocol,
    Summary,
    sections_of,
)
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, kendall_w, krippendorff_alpha
from metrics.stats.flips import is_coarse

_MEASURES = (
    Measure("mean", gettext_noop("Mean rating"), True, gettext_noop("points"), primary=True),
    Measure("mean_z", gettext_noop("Mean z-score"), True, gettext_noop("standard deviations")),
)
_COLUMNS = {"mean": "value", "mean_z": "z"}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    z = z_scores(answers)
    scale = answers.groupby("criterion", observed=True)["value"].transform("nunique")
    judged = voices(answers.assign(z=z, scale=scale), ["z", "scale"])
    item_scores = output_means(judged, _COLUMNS)
    value_counts = answers.groupby([*OUTPUT[:3], "value"], observed=True).size()
    systems_seen = answers.groupby("participant", observed=True)["system"].nunique()
    facts = {
        "outputs": len(item_scores.drop_duplicates([n for n in OUTPUT if n != "criterion"])),
        "repeated_answers": len(answers) - len(judged),
        "constant_judges": answers["participant"][z.isna()].nunique(),
        "single_system_judges": int((systems_seen == 1).sum()),
    }
    return Summary(
        measures=_MEASURES,
        sections=[
            section_of_means(
                condition, criterion, rows, _COLUMNS, coarse=is_coarse(rows["scale"].max())
            )
            for condition, criterion, rows in sections_of(judged)
        ],
        used=answers,
        judged=judged,
        item_scores=item_scores,
        details={"value_counts": value_counts.reset_index(name="n")},
        notes=list(_notes(facts, answers["system"].nunique())),
        facts=facts,
    )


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
