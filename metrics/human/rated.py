"""Each criterion of a rating by its type: its measures, and its section of the results."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from metrics.contents import Contents, Measures
from metrics.criteria import LOWER, NEITHER, Type, choice_name, direction_name
from metrics.human import shares
from metrics.human.analysis import Measure
from metrics.human.means import section_of_means, with_voices
from metrics.human.mirroring import turned_back
from metrics.human.protocol import Finding, Section
from metrics.human.typed_answers import BETTER, CHOSEN, TYPE, Declared
from metrics.i18n import gettext_noop
from metrics.stats.ceilings import likely_scale
from metrics.stats.estimate import Floats
from metrics.stats.flips import is_coarse

# By each measure's key, its column in the answers.
COLUMNS = {"mean": "value", "mean_z": "z"}
_MEAN = Measure("mean", gettext_noop("Mean rating"), True, gettext_noop("points"), primary=True)
_MEAN_Z = Measure(
    "mean_z", gettext_noop("Mean z-score"), True, gettext_noop("standard deviations"), restates=True
)
_SHARE = replace(
    _MEAN, unit=gettext_noop("percent"), minimum=0, maximum=shares.PERCENT, is_percentage=True
)
_YES = replace(_SHARE, label=gettext_noop("Share of yes"))
_CHOSEN = replace(_SHARE, label=gettext_noop("Share chosen"))
_MIXED = gettext_noop("Mean rating or share")

ByCriterion = dict[str, tuple[Measure, ...]]


def measures_of(judged: pd.DataFrame, declared: Mapping[str, Declared]) -> ByCriterion:
    """By each criterion of the results that has answers."""
    ends = judged.groupby("criterion", observed=True)[["lowest", "highest"]]
    lowest, highest = ends.min()["lowest"], ends.max()["highest"]
    is_known = ends.count().min(axis=1) == ends.size()
    found: ByCriterion = {}
    for name, own in declared.items():
        for part in filter(is_known.__contains__, _parts(name, own)):
            measures: tuple[Measure, ...] = (_CHOSEN if own.choices else _YES,)
            if own.type in (Type.SCALE, Type.SLIDER):
                bounded = replace(_MEAN, minimum=float(lowest[part]), maximum=float(highest[part]))
                measures = (bounded if is_known[part] else _MEAN, _MEAN_Z)
            way = {"higher_is_better": own.direction != LOWER, "directed": own.direction != NEITHER}
            found[part] = tuple(replace(each, **way) for each in measures)  # type: ignore[arg-type]
    return found


def in_general(measures: ByCriterion) -> tuple[Measure, ...]:
    """The measures as they are named where all criteria are meant."""
    every = [each for own in measures.values() for each in own] or [_MEAN, _MEAN_Z]
    general = []
    for key in dict.fromkeys(each.key for each in every):
        first, *_others = alike = [each for each in every if each.key == key]
        least, most = min(each.minimum for each in alike), max(each.maximum for each in alike)
        measure = replace(first, minimum=least, maximum=most)
        if any(each.label != first.label for each in alike):
            is_share = all(each.is_percentage for each in alike)
            label, unit = (_CHOSEN.label, _SHARE.unit) if is_share else (_MIXED, "")
            measure = replace(measure, label=label, unit=unit, is_percentage=is_share)
        if len({(each.higher_is_better, each.directed) for each in alike}) > 1:
            measure = replace(measure, higher_is_better=True, directed=False)
        general.append(measure)
    return tuple(general)


def sections(
    judged: pd.DataFrame, declared: Mapping[str, Declared], measures: ByCriterion
) -> Iterator[Section]:
    """Within a condition, choices come last and in their own order."""
    for condition, answers in judged.groupby("condition", observed=True):
        rows = dict(iter(answers.groupby("criterion", observed=True)))
        for name, own in sorted(declared.items(), key=lambda each: each[1].type in CHOSEN):
            made = []
            for part, choice in _parts(name, own).items():
                if part in rows:
                    make = _of_ratings if own.type in (Type.SCALE, Type.SLIDER) else _of_shares
                    section = make(condition, part, rows[part], measures[part][0])
                    about = {
                        TYPE: own.type,
                        BETTER: direction_name(own.direction),
                        "choice": choice,
                    }
                    made.append(replace(section, columns=section.columns | about))
            # The second of two choices is the first one's test again.
            if len(made) > (2 if own.type == Type.CHOICE else 1):
                found = shares.tested_together([each.findings[_SHARE.key] for each in made])
                made = [
                    replace(section, findings={_SHARE.key: finding}, family=name)
                    for section, finding in zip(made, found, strict=True)
                ]
            yield from made


def _parts(name: str, declared: Declared) -> dict[str, str]:
    """A criterion's names in the results, each with its choice, if it has one."""
    return {choice_name(name, each): each for each in declared.choices} or {name: ""}


def _of_ratings(condition: str, criterion: str, rows: pd.DataFrame, mean: Measure) -> Section:
    ends = likely_scale(rows["value"].to_numpy())
    if np.isfinite([mean.minimum, mean.maximum]).all():
        ends = mean.minimum, mean.maximum
    total, given = sum(ends or ()), rows
    if not mean.higher_is_better:
        rows = rows.assign(value=total - rows["value"], z=-rows["z"])
    coarse = is_coarse(rows["scale"].max())
    section = section_of_means(
        condition, criterion, rows, COLUMNS, bounded=[mean], scale=ends, coarse=coarse
    )
    if mean.higher_is_better:
        return section
    totals = {_MEAN.key: total, _MEAN_Z.key: 0}
    findings = {key: turned_back(each, totals[key]) for key, each in section.findings.items()}
    return with_voices(replace(section, findings=findings), given, COLUMNS)


def _of_shares(condition: str, criterion: str, rows: pd.DataFrame, share: Measure) -> Section:
    def find(values: Floats) -> Finding:
        given, key = rows.assign(value=values), {share.key: "value"}
        section = section_of_means(condition, criterion, given, key, bounded=[share], coarse=True)
        return section.findings[share.key]

    finding = shares.finding_of_percentages(rows["value"].to_numpy(), find)
    section = with_voices(
        section_of_means(condition, criterion, rows, {}), rows, {share.key: "value"}
    )
    return replace(section, findings={share.key: finding})


CONTENTS = (
    Measures(
        {
            "mean": (
                "is the mean rating, or the percentage of yes. Each choice gets its percentage, as "
                "the criterion `NAME: CHOICE`."
            ),
            "mean_z?": (
                "is the mean of z-scores, taken for each judge and criterion with the sample "
                "standard deviation. A judge who always gives one value has none."
            ),
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "scale_min scale_max criterion_type criterion_better criterion_choices": (
                "describe the question."
            ),
            "comment?": "is about the whole screen.",
        },
    ),
    Contents(
        "results.csv",
        columns={"criterion_type criterion_better choice": "describe the question too."},
    ),
    Contents(
        "value_counts.csv", "counts each system's ratings.", {"value n": "say which and how often."}
    ),
    Contents(
        "unanswered.csv?",
        "has a row for each system and criterion that lacks answers.",
        {"answered not_applicable skipped": "count each case."},
    ),
    Contents("texts.csv?", "lists the written answers.", {"text": "is the judge's words."}),
)
