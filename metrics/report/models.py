"""The part of a report on model judges. Everything else in a report rests on people alone."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from metrics.human.analysis import ModelAnalysis, primary_of
from metrics.human.wording import (
    MISSING,
    Digits,
    count,
    names,
    one_line,
    paragraph,
    quoted,
    with_direction,
)
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.report.material import MOST_SYSTEMS, Material, Section
from metrics.report.tables import Cell, ReportTable, changes, estimate
from metrics.stats.stand_in import FEWEST_ITEMS

# With fewer, the weight is too uncertain to save much.
_ADVISED_DOCUMENTS = 30
_BIASES = {
    "position_bias": gettext_noop("First place"),
    "length_bias": gettext_noop("Twice the length"),
    "self_preference": gettext_noop("Its own outputs"),
}


def title() -> str:
    return _("Model judges")


def sentences(material: Material) -> Iterator[str]:
    if not (found := material.analysis.models):
        return
    yield _("This part is about models’ answers. All other results rest on people alone.")
    for model in found.models:
        yield paragraph(_verdict(material, found, model))
    for section, rows in _combined(material):
        yield _saving(section, rows.iloc[0])
    yield from found.notes


def tables(material: Material) -> Iterator[ReportTable]:
    if not (found := material.analysis.models):
        return
    yield from filter(None, (_standing(material, found), _biases(material, found)))
    for section, rows in _combined(material):
        yield _combined_table(material, section, rows)


def methods(material: Material) -> Iterator[str]:
    if not (found := material.analysis.models):
        return
    yield from _how_asked(material, found)
    values = found.statistics.groupby("statistic")["value"].max()
    if "epsilon" in values:
        yield _(
            "The answers of the model judges (%(names)s) were kept apart from people’s. Each model "
            "was compared with each judge by the alternative annotator test (Calderon et al., "
            "2025), with ε = %(epsilon)g and errors clustered by document, and its gaps between "
            "systems were compared with people’s."
        ) % {"names": names(found.models), "epsilon": values["epsilon"]}
    for model in found.models:
        yield from _verdict(material, found, model)
    if combined := [
        rows.iloc[0] for _section, rows in _combined(material) if _has_more(rows.iloc[0])
    ]:
        yield _(
            "Combined estimates used prediction-powered inference (Angelopoulos et al., 2023): the "
            "values of %(name)s on %(all)s documents, corrected by people’s answers on a random "
            "sample of %(sample)s, with one weight for all systems and a jackknife by document."
        ) % _sizes(combined[0])


def _how_asked(material: Material, found: ModelAnalysis) -> Iterator[str]:
    runs = (material.study or {}).get("model_runs") or []
    for run in (each for each in runs if each["counted"] and each["name"] in found.models):
        about = {"name": quoted(run["name"]), "date": run["started_at"][:10]}
        if run["origin"] == "imported":
            yield _("The answers of %(name)s were collected outside Hantei.") % about
        elif run["origin"] == "simulated":
            yield _("%(name)s is no model: its answers are simulated.") % about
        else:
            yield from _about_the_calls(run, about)
    if others := sum(not each["counted"] for each in runs):
        sentence = _("Further runs that were tried, and are not reported here: %(count)d.")
        yield sentence % {"count": others}


def _about_the_calls(run: Mapping[str, Any], about: dict[str, str]) -> Iterator[str]:
    if run["prompt_edited"]:
        sentence = _(
            "Starting on %(date)s, the model %(name)s was given the judges’ texts and questions "
            "with a prompt of its own, and no system’s name."
        )
    else:
        sentence = _(
            "Starting on %(date)s, the model %(name)s was given the judges’ instructions, texts "
            "and questions, and no system’s name."
        )
    yield sentence % about
    temperature = run["settings"].get("temperature")
    yield _(
        "It was called %(calls)s times, at the temperature %(temperature)s, for %(tokens)s tokens. "
        "A screen of several outputs was asked in both orders, and one with no valid reply after "
        "%(attempts)s attempts counted as failed."
    ) % {
        "calls": count(run["calls"]),
        "temperature": _("that its server chose") if temperature is None else f"{temperature:g}",
        "tokens": count(run["prompt_tokens"] + run["reply_tokens"]),
        "attempts": run["settings"].get("attempts"),
    }


def _by_criterion(found: ModelAnalysis) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for (criterion, model), rows in found.statistics.groupby(["criterion", "model"]):
        yield criterion, model, rows.set_index("statistic")


def _verdict(material: Material, found: ModelAnalysis, model: str) -> Iterator[str]:
    outcomes: dict[str, list[str]] = {}
    for criterion, name, rows in _by_criterion(found):
        if name == model and "may_stand_in" in rows.index:
            outcomes.setdefault(_outcome(rows["value"]), []).append(
                material.criterion_label(criterion)
            )
    for sentence, criteria in outcomes.items():
        yield sentence % {"name": quoted(model), "criteria": names(criteria), "items": FEWEST_ITEMS}
    own = found.statistics[found.statistics["model"] == model]
    failed = own[own["statistic"] == "failed"].iloc[0]
    if failed["value"]:
        yield _("It failed to give %(count)s of its %(total)s answers.") % {
            "count": count(int(failed["value"])),
            "total": count(int(failed["n"])),
        }


def _outcome(values: pd.Series) -> str:
    if values["may_stand_in"]:
        return _(
            "For %(criteria)s, %(name)s may stand in for these judges on such texts: it passed the "
            "alternative annotator test, and its gaps between systems are within the margin of "
            "people’s."
        )
    if math.isnan(values["winning_rate"]):
        return _(
            "For %(criteria)s, it cannot be told whether %(name)s may stand in: no judge shares "
            "%(items)d items with both the model and another judge."
        )
    if values["winning_rate"] < 0.5:
        return _(
            "For %(criteria)s, %(name)s may not stand in for people: it did not pass the "
            "alternative annotator test."
        )
    return _(
        "For %(criteria)s, %(name)s may not stand in for people: it passed the alternative "
        "annotator test, but its gaps between systems were not shown to be within the margin of "
        "people’s."
    )


def _number(rows: pd.DataFrame, name: str) -> Cell:
    value = rows["value"].get(name, math.nan)
    return Cell(Digits(2)(value))


def _interval(rows: pd.DataFrame, name: str) -> Cell:
    if name not in rows.index:
        return Cell(MISSING)
    parts = rows.loc[name, ["value", "low", "high"]].astype(float)
    return estimate(Digits.suiting(parts), *parts)


def _standing(material: Material, found: ModelAnalysis) -> ReportTable | None:
    body = []
    for criterion, model, rows in _by_criterion(found):
        if "may_stand_in" in rows.index:
            numbers = ("alpha", "people_alpha", "winning_rate", "advantage")
            body.append(
                [
                    *(Cell(material.criterion_label(criterion)), Cell(one_line(model))),
                    *(_number(rows, name) for name in numbers),
                    _interval(rows, "largest_bias"),
                    Cell(f"{rows['value']['margin']:.3g}"),
                    Cell(_("Yes") if rows["value"]["may_stand_in"] else _("No")),
                ]
            )
    header = [
        *(Cell(_("Criterion")), Cell(_("Model"))),
        *(Cell("α", _("with people")), Cell("α", _("among people"))),
        *map(Cell, (_("Winning rate"), _("Advantage"), _("Largest bias"), _("Margin"))),
        Cell(_("May stand in")),
    ]
    note = _(
        "α is Krippendorff’s: interval for numbers, and nominal for choices and for verdicts on "
        "pairs. The winning rate is the share of judges whom the model was shown to match within "
        "ε = %(epsilon)g, and passes at 0.5. The advantage is the share of items on which it was "
        "at least as close as a judge to the other judges. A bias is the model’s gap between two "
        "systems less people’s, with its 95%% interval."
    ) % {"epsilon": found.statistics["value"][found.statistics["statistic"] == "epsilon"].max()}
    note += " " + _("A model stands in only if every bias is shown to be within the margin.")
    breaks = changes(row[0].text for row in body)
    name = _("Each model against the people.")
    return ReportTable("models", name, header, body, note, 2, breaks) if body else None


def _biases(material: Material, found: ModelAnalysis) -> ReportTable | None:
    known = [name for name in _BIASES if (found.statistics["statistic"] == name).any()]
    body = [
        [Cell(material.criterion_label(criterion)), Cell(one_line(model))]
        + [_interval(rows, name) for name in known]
        for criterion, model, rows in _by_criterion(found)
        if rows.index.isin(known).any()
    ]
    header = [Cell(_("Criterion")), Cell(_("Model")), *(Cell(_(_BIASES[name])) for name in known)]
    notes = {
        "position_bias": _(
            "First place is +1 if the output shown first always wins, and −1 if never."
        ),
        "length_bias": _("Length is in the criterion’s units, beyond what people give for it."),
        "self_preference": _("The favour for its own outputs is in the criterion’s units."),
    }
    note = paragraph([*(notes[name] for name in known), _("Brackets hold 95%% intervals.") % {}])
    name = _("What sways each model.")
    return ReportTable("model-biases", name, header, body, note, 2) if body else None


def _combined(material: Material) -> Iterator[tuple[Section, pd.DataFrame]]:
    found = material.analysis.models
    if found and found.results is not None:
        for section in material.sections:
            if len(rows := section.rows_of(found.results)):
                yield section, rows


def _has_more(row: pd.Series) -> bool:
    return bool(row["model_documents"] > row["people_documents"])


def _sizes(row: pd.Series) -> dict[str, str]:
    sample, everywhere = count(row["people_documents"]), count(row["model_documents"])
    return {"name": quoted(row["model"]), "sample": sample, "all": everywhere}


def _saving(section: Section, row: pd.Series) -> str:
    about = _sizes(row) | {"section": section.label, "saved": f"{row['saved']:.0%}"}
    # A model that always gives the same answer has no correlation.
    if not _has_more(row) and row["correlation"] > 0:
        about["saved"] = f"{row['correlation'] ** 2:.0%}"
        sentence = _(
            "%(section)s: the model has no documents beyond people’s, so it adds nothing. On many "
            "more, it could save up to %(saved)s of the judging."
        )
    elif row["saved"] > 0.005:
        sentence = _(
            "%(section)s: with %(name)s on %(all)s documents and people on %(sample)s, the same "
            "precision took %(saved)s less judging than people alone would need."
        )
    else:
        sentence = _("%(section)s: adding %(name)s saved no judging.")
    return sentence % about


def _combined_table(material: Material, section: Section, rows: pd.DataFrame) -> ReportTable:
    measure = primary_of(material.analysis.measures_on(section.criterion))
    key, digits, alone = measure.key, section.digits(measure), section.estimates(measure)
    body = [
        [
            Cell(one_line(row["system"])),
            estimate(digits, **alone.loc[row["system"]].to_dict()),
            estimate(
                digits,
                row[key],
                row[f"{key}_low"],
                row[f"{key}_high"],
                "" if material.withheld else row[f"{key}_letters_these_judges"],
            ),
        ]
        for row in rows.head(MOST_SYSTEMS).to_dict("records")
    ]
    first = rows.iloc[0]
    notes = [
        _("The model’s weight is %(weight).2f.") % {"weight": first["weight"]},
        _("Brackets hold 95%% intervals.") % {},
    ]
    if not material.withheld:
        notes.append(_("Systems that share a letter were not shown to differ, for these judges."))
    assert material.analysis.models
    if not material.analysis.models.sample_is_known:
        notes.append(_("This holds only if people’s documents were drawn at random from all."))
    if first["people_documents"] < _ADVISED_DOCUMENTS:
        notes.append(
            _("People should judge at least %(count)d documents.") % {"count": _ADVISED_DOCUMENTS}
        )
    about = {"section": section.label, "measure": with_direction(measure)}
    return ReportTable(
        f"combined-{section.slug}",
        _("%(section)s, from people and models together: %(measure)s.") % about,
        [Cell(_("System")), Cell(_("People alone")), Cell(_("Combined"))],
        body,
        paragraph(notes),
    )
