"""Ratings, by each criterion's type: means and z-scores, percentages, or a list of texts."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from metrics.criteria import NOT_APPLICABLE, Type
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns, rated, shares, typed_answers, wording
from metrics.human.judges import arrays, kappas
from metrics.human.means import output_means, voices, z_scores
from metrics.human.protocol import OUTPUT, Protocol, Summary
from metrics.human.typed_answers import BETTER, TYPE, WORDS, Declared
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, kendall_w, krippendorff_alpha

_ENDS = ["scale_min", "scale_max"]
_RATINGS = (Type.SCALE, Type.SLIDER)
_MOST_POINTS = 11
_SHOWN = {
    "unanswered": gettext_noop("Questions that did not apply, or were left unanswered"),
    "texts": gettext_noop("What the judges wrote"),
}
_HEADINGS = {
    "answered": gettext_noop("Answered"),
    "not_applicable": gettext_noop("Does not apply"),
    "skipped": gettext_noop("No answer"),
    "text": gettext_noop("Text"),
}
_BESIDE = {
    "source": gettext_noop("The source was shown beside them."),
    "reference": gettext_noop("The reference %(name)s was shown beside them, and not the source."),
    "both": gettext_noop("The source and the reference %(name)s were shown beside them."),
    "neither": gettext_noop("Neither the source nor a reference was shown."),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    declared = typed_answers.declared_in(table)
    # A breakdown passes a part of the answers, and a judge's scale is the same in every part.
    z = z_scores(table[table["value"].notna() & ~table["excluded"]]).loc[answers.index]
    scale = answers.groupby("criterion", observed=True)["value"].transform("nunique")
    lowest, highest = answers.reindex(columns=_ENDS).to_numpy(float).T
    points = np.fmax(scale, highest - lowest + 1)
    more = {"z": z, "scale": scale, "points": points, "lowest": lowest, "highest": highest}
    averaged = voices(shares.as_percentages(answers.assign(**more), declared), more)
    own = rated.measures_of(averaged, declared)
    measures, judged = rated.in_general(own), _judged(averaged, answers, declared)
    is_rating = _is_of(answers, declared, *_RATINGS)
    value_counts = answers[is_rating].groupby([*OUTPUT[:3], "value"], observed=True).size()
    details = {"value_counts": value_counts.reset_index(name="n")}
    details |= {name: each for name, each in _lists(answers, table, declared) if len(each)}
    if not own and "texts" in details:
        return _of_texts(answers, judged, details["texts"], output_means(averaged, rated.COLUMNS))
    systems_seen = answers[is_rating].groupby("participant", observed=True)["system"].nunique()
    facts = {
        "outputs": len(answers.drop_duplicates([name for name in OUTPUT if name != "criterion"])),
        "repeated_answers": int((~_is_of(answers, declared, Type.TEXT)).sum()) - len(judged),
        "constant_judges": answers["participant"][z.isna() & is_rating].nunique(),
        "single_system_judges": int((systems_seen == 1).sum()),
    }
    return Summary(
        measures=measures,
        own_measures={name: each for name, each in own.items() if each != measures},
        sections=list(rated.sections(averaged, declared, own)),
        used=answers,
        judged=judged,
        item_scores=output_means(averaged, rated.COLUMNS),
        details=details,
        shown={name: title for name, title in _SHOWN.items() if name in details},
        headings=_HEADINGS,
        notes=list(_notes(facts, answers["system"].nunique())),
        facts=facts,
    )


def _is_of(answers: pd.DataFrame, declared: Mapping[str, Declared], *types: Type) -> pd.Series:
    return answers["criterion"].isin([name for name in declared if declared[name].type in types])


def _judged(
    averaged: pd.DataFrame, answers: pd.DataFrame, declared: Mapping[str, Declared]
) -> pd.DataFrame:
    """Judges agree on a whole answer, so a criterion's choices are one again."""
    judged = averaged[_is_of(averaged, declared, *_RATINGS, Type.YES_NO)]
    types = judged["criterion"].astype(object).map({n: own.type for n, own in declared.items()})
    judged = judged.assign(type=types, is_nominal=False)
    if not (chosen := list(shares.chosen_voices(answers, declared))):
        return judged
    parts = [each.astype({"criterion": object}) for each in (judged, *chosen) if len(each)]
    judged = pd.concat(parts, ignore_index=True)
    return judged.assign(criterion=pd.Categorical(judged["criterion"]))


def _lists(
    answers: pd.DataFrame, table: pd.DataFrame, declared: Mapping[str, Declared]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The tables of what has no place in a mean."""
    if WORDS not in table:
        return
    asked = table[~table["excluded"] & (table[TYPE] != "") & ~_is_of(table, declared, Type.TEXT)]
    is_blank, is_apart = asked["value"].isna(), asked[WORDS] == NOT_APPLICABLE
    counts = asked[list(OUTPUT[:3])].assign(
        answered=~is_blank, not_applicable=is_apart, skipped=is_blank & ~is_apart
    )
    counts = counts[asked["criterion"].isin(set(asked["criterion"][is_blank]))]
    yield "unanswered", counts.groupby(list(OUTPUT[:3]), observed=True).sum().reset_index()
    order = [
        "condition",
        "criterion",
        "topic",
        "parent",
        "document",
        "system",
        "participant",
        WORDS,
    ]
    texts = answers.loc[_is_of(answers, declared, Type.TEXT), order]
    yield "texts", texts.sort_values(order, kind="stable").rename(columns={WORDS: "text"})


def _of_texts(
    answers: pd.DataFrame, judged: pd.DataFrame, texts: pd.DataFrame, item_scores: pd.DataFrame
) -> Summary:
    return Summary(
        measures=(),
        sections=[],
        used=answers,
        judged=judged,
        item_scores=item_scores,
        results=texts,
        headline=[_("The judges answered in their own words, so no system is scored.")],
        shown={"results": _SHOWN["texts"]},
        headings=_HEADINGS,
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
    if judged["type"].iloc[0] not in _RATINGS:
        return shares.agreement(judged)
    values, item, judge = arrays(judged)
    points = int(judged["points"].max())
    alphas = [
        (f"krippendorff_alpha_{level}", krippendorff_alpha(values, item, level))
        for level in ("ordinal", "interval")
    ]
    return {
        # The report quotes the first.
        **dict(alphas if points <= _MOST_POINTS else reversed(alphas)),
        "kendall_w": kendall_w(values, item, judge),
        **kappas(values, item, judge, points=points),
    }


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    outside = (answers["value"] < answers["scale_min"]) | (answers["value"] > answers["scale_max"])
    cause = _("The rating is outside its scale, which runs from scale_min to scale_max.")
    remedy = _("Correct it, or leave the cell empty.")
    outside &= answers[WORDS] == ""
    return [
        *table.flag(answers.index[outside], "value", cause, remedy),
        *typed_answers.faults(table, answers),
    ]


def _doubts(table: Table) -> Iterator[Problem]:
    if "anchor" in table.frame:
        cause = _("This looks like a table of ranks. Read as ratings, the worst would come first.")
        yield table.problem(cause, _("If so, use --protocol ranking."), column="anchor")


def _way_to_answer(criterion: Mapping[str, Any]) -> str:
    """Of a criterion as study.json describes it, in a few words."""
    about = {"low": criterion.get("low"), "high": criterion.get("high")}
    about["choices"] = wording.names(criterion.get("choices") or ())
    scale = {
        "higher": _("from %(low)s (worst) to %(high)s (best)"),
        "lower": _("from %(low)s (best) to %(high)s (worst)"),
    }.get(criterion.get("better", ""), _("from %(low)s to %(high)s")) % about
    ways = {
        Type.SCALE: scale,
        Type.SLIDER: _("on a slider %(scale)s") % {"scale": scale},
        Type.YES_NO: _("by yes or no"),
        Type.CHOICE: _("by one of %(choices)s") % about,
        Type.CHOICES: _("by any of %(choices)s") % about,
        Type.TEXT: _("in the judges’ own words"),
    }
    return ways.get(criterion.get("type", ""), "")


def _about_the_criteria(criteria: list[Mapping[str, Any]]) -> Iterator[str]:
    ways = [_way_to_answer(each) for each in criteria]
    if not (criteria and all(ways)):
        yield _("The task was to rate systems' outputs on a scale.")
    elif len(set(ways)) == 1:
        yield _("The task was to rate systems' outputs %(way)s.") % {"way": ways[0]}
    else:
        parts = (
            _("%(criterion)s %(way)s") % {"criterion": wording.quoted(each["name"]), "way": way}
            for each, way in zip(criteria, ways, strict=True)
        )
        sentence = _("The task was to rate systems' outputs: %(ways)s.")
        yield sentence % {"ways": _("; ").join(parts)}
    for key, sentence in (
        ("optional", _("Judges could leave %(names)s unanswered.")),
        ("not_applicable", _("Judges could answer that %(names)s did not apply.")),
    ):
        if names := [each["name"] for each in criteria if each.get(key)]:
            yield sentence % {"names": wording.names(names)}


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    yield from _about_the_criteria(settings.get("criteria", []))
    if (size := settings.get("size")) == 1:
        yield _("Outputs were shown one at a time.")
    elif size:
        yield _("A screen showed %(size)d outputs.") % {"size": size}
    if sentence := _BESIDE.get(str(settings.get("beside")), ""):
        yield _(sentence) % {"name": wording.quoted(str(settings.get("reference")))}


PROTOCOL = Protocol(
    contents=rated.CONTENTS,
    task=_task,
    settings={"size": int},
    required=("participant", "document", "system", "criterion", "value"),
    identity=(*OUTPUT, "participant", "trial", "wave"),
    result_columns=("n", "judges", "documents", TYPE, BETTER, "choice"),
    summarize=_summarize,
    agreement=_agreement,
    columns=dict.fromkeys(_ENDS, columns.number) | typed_answers.READERS,
    scores_outputs=True,
    check=_check,
    doubts=_doubts,
    allows_repeats=True,
)
