"""Forecasts for a stored study, with another study of its campaign as the pilot."""

import functools
from collections import Counter
from collections.abc import Hashable
from statistics import fmean
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from judging.models import Study
from judging.power.assumptions import Assumptions
from judging.power.designs import Design, GroupDesign, PanelDesign, RatingDesign
from judging.protocols import all_protocols
from judging.protocols.plan import Settings, Trial
from judging.protocols.scope import Scope
from judging.protocols.settings import clean_settings
from judging.services.campaigns.corpus import load_corpus
from judging.services.results.activity import answers_version
from judging.services.results.tables import answers_table
from judging.services.studies.freezing import plan_inputs
from judging.services.studies.outlines import outline_of
from judging.services.studies.plans import plan_of
from metrics.errors import InputError, Problem, suggest
from metrics.text import length

# By their analysis.
_PROTOCOLS = (GroupDesign.protocol, PanelDesign.protocol, RatingDesign.protocol)
# With fewer, even a system that is better on every document passes no sign test.
_FEWEST_DOCUMENTS = 6


class Planned(NamedTuple):
    design: Design
    # On a screen, on average.
    characters: float


def has_forecast(study: Study) -> bool:
    return study.rules.analysis in _PROTOCOLS


def planned(study: Study) -> Planned:
    """Raises InputError for a draft that cannot work."""
    if not has_forecast(study):
        cause = _("Power cannot be given for the protocol “%(name)s”.") % {"name": study.protocol}
        raise InputError(Problem(cause, suggest("", _PROTOCOLS)))
    return _planned(study, repr([study.created_at, plan_inputs(study)]))


def power_warning(study: Study) -> str:
    """Under the default assumptions. Empty unless the study could detect almost nothing."""
    if (warning := count_warning(study)) or not has_forecast(study):
        return warning
    from judging.power.forecasts import Forecast

    design, characters = planned(study)
    return Forecast(design, Assumptions.default(design), characters).warning()


def count_warning(study: Study) -> str:
    """What the plan's counts alone tell, where no forecast would."""
    if not study.rules.compares_systems:
        return ""
    forecast = has_forecast(study)
    if forecast and study.rules.analysis != RatingDesign.protocol:
        return ""
    outline = outline_of(study)
    if len(outline.systems) < 2:
        return _("This study has one system, so it can compare nothing.")
    if all(sum(map(bool, load.showings)) < 2 for load in outline.loads):
        return _(
            "This study could detect almost nothing: each judge sees one system, so a lenient "
            "judge cannot be told from a good system. Use fewer judges, with more work each."
        )
    if not forecast and (count := _whole_documents(study)) < _FEWEST_DOCUMENTS:
        return _(
            "This study could detect almost nothing: it has too few documents (%(count)d), "
            "counting the segments of one parent as one. Add documents."
        ) % {"count": count}
    return ""


def _whole_documents(study: Study) -> int:
    trials = (trial for trial in plan_of(study).trials if not trial.role)
    return len({(trial.parent, "" if trial.parent else trial.document) for trial in trials})


def possible_pilots(study: Study) -> QuerySet[Study]:
    alike = [key for key, each in all_protocols().items() if each.analysis == study.rules.analysis]
    others = study.campaign.studies.filter(protocol__in=alike)
    return others.exclude(state=Study.State.DRAFT).select_related("campaign")


def from_pilot_study(pilot: Study, design: Design, guess: Assumptions) -> Assumptions:
    version = (answers_version(pilot), translation.get_language())
    return _from_pilot_study(pilot, design, guess, version)


@functools.lru_cache(maxsize=16)
def _from_pilot_study(
    pilot: Study, design: Design, guess: Assumptions, _version: Hashable
) -> Assumptions:
    from judging.power.pilots import from_pilot

    return from_pilot(answers_table(pilot), str(pilot), design, guess)


@functools.lru_cache(maxsize=16)
def _planned(study: Study, _inputs: str) -> Planned:
    settings, trials = _screens(study)
    shown = Counter(item.text for trial in trials for item in trial.items)
    for beside in ("source", "reference"):
        shown.update(trial.context.get(beside, {}).get("text", "") for trial in trials)
    characters = sum(length(text) * count for text, count in shown.items()) / len(trials)
    design = (_groups if study.rules.analysis == GroupDesign.protocol else _panel)(settings, trials)
    if study.is_draft:
        design.check()
    return Planned(design, characters)


def _screens(study: Study) -> tuple[Settings, list[Trial]]:
    """Who sees which screen is the slow part of a plan, and a forecast does without it."""
    if not study.is_draft:
        return study.frozen["settings"], [
            trial.planned() for trial in study.trials.filter(role="").iterator()
        ]
    settings = clean_settings(study.rules.settings_form, study.settings)
    scope = Scope(load_corpus(study.campaign), dict(settings), study.seed)
    study.rules.allocation.check(scope)
    trials = study.rules.trials(scope)
    scope.check()
    return scope.settings, trials


def _groups(settings: Settings, trials: list[Trial]) -> GroupDesign:
    topics, systems = len(settings["topics"]), len(settings["systems"])
    return GroupDesign(topics, systems, settings["group_size"], len(trials) / topics / systems)


def _panel(settings: Settings, trials: list[Trial]) -> PanelDesign:
    units = {(trial.parent, trial.document, trial.topic, trial.condition) for trial in trials}
    conditions = len({trial.condition for trial in trials})
    sizes = Counter((parent, "" if parent else key) for parent, key, *_rest in units).values()
    design = PanelDesign(
        documents=len(sizes),
        systems=len(settings["systems"]),
        anchors=len(settings.get("anchors", ())),
        size=settings["size"],
        participants=settings["participants"],
        judges_per_item=settings["judges_per_item"],
        trials_per_document=len(trials) // len(units) if "anchors" in settings else None,
        segments=fmean(sizes) / conditions,
        conditions=conditions,
        criteria=len(settings["criteria"]),
        evenness=fmean(sizes) ** 2 / fmean(size**2 for size in sizes),
    )
    if "scale" in settings:
        return RatingDesign(
            **vars(design), points=settings["scale_max"] - settings["scale_min"] + 1
        )
    return design
