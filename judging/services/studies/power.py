"""Forecasts for a stored study, with another study of its campaign as the pilot."""

from dataclasses import replace
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from judging.models import Study
from judging.power.assumptions import Assumptions
from judging.power.designs import Design, PanelDesign, RatingDesign
from judging.protocols import all_protocols
from judging.protocols.plan import Trial
from judging.services.goals.course import Course, has_goal
from judging.services.model_judges.analysis import answers_with_models, version_with_models
from judging.services.remembering import remembered
from judging.services.studies.counts import counts_of
from judging.services.studies.outlines import characters_on, outline_of
from judging.services.studies.trials import TrialReader
from judging.services.waves.history import last_wave, settings_now
from metrics.errors import InputError, Problem, suggest

# With fewer, even a system that is better on every document passes no sign test.
_FEWEST_DOCUMENTS = 6


class Planned(NamedTuple):
    design: Design
    # On a screen, on average.
    characters: float


def has_forecast(study: Study) -> bool:
    """Raises InputError for a draft that cannot work."""
    return _planned(study) is not None


def planned(study: Study) -> Planned:
    """Raises InputError for a draft that cannot work, or a study that has no forecast."""
    if found := _planned(study):
        return found
    cause = _("Power cannot be given for the protocol “%(name)s”.") % {"name": study.protocol}
    others = [key for key, each in all_protocols().items() if each.power_design]
    raise InputError(Problem(cause, suggest("", (key for key in others if key != study.protocol))))


def power_warning(study: Study) -> str:
    """A warning if the study could detect almost nothing under the default assumptions."""
    if (warning := count_warning(study)) or not has_forecast(study):
        return warning
    from judging.power.forecasts import Forecast

    design, characters = planned(study)
    assumed = Assumptions.default(design)
    return Forecast(design, assumed, characters, "goal" in study.settings).warning()


def count_warning(study: Study) -> str:
    """A warning of a flaw that a forecast would miss, such as having only one system."""
    if not study.protocol_spec.compares_systems:
        return ""
    kind = study.protocol_spec.power_design
    if kind and not issubclass(kind, RatingDesign):
        return ""
    counts = counts_of(study)
    if counts.systems < 2:
        return _("This study has one system, so it can compare nothing.")
    if counts.systems_for_a_judge < 2:
        return _(
            "This study could detect almost nothing: each judge sees one system, so a lenient "
            "judge cannot be told from a good system. Use fewer judges, with more work each."
        )
    if not kind and (count := counts.whole_documents) < _FEWEST_DOCUMENTS:
        return _(
            "This study could detect almost nothing: it has too few documents (%(count)d), "
            "counting the segments of one parent as one. Add documents."
        ) % {"count": count}
    return ""


def possible_pilots(study: Study) -> QuerySet[Study]:
    alike = [
        key
        for key, each in all_protocols().items()
        if each.analysis == study.protocol_spec.analysis
    ]
    others = study.campaign.studies.filter(protocol__in=alike)
    return others.exclude(state=Study.State.DRAFT).select_related("campaign")


@remembered(16, lambda pilot, *rest: version_with_models(pilot))
def from_pilot_study(pilot: Study, design: Design, guess: Assumptions) -> Assumptions:
    from judging.power.pilots import from_pilot

    return from_pilot(answers_with_models(pilot), str(pilot), design, guess)


def _planned(study: Study) -> Planned | None:
    if study.protocol_spec.power_design is None:
        return None
    if not study.is_draft:
        return _as_stored(study, study.created_at, last_wave(study))
    outline = outline_of(study)
    if outline.design is None:
        return None
    outline.design.check()
    return Planned(outline.design, outline.characters)


@remembered(16)
def _as_stored(study: Study, _created_at: datetime, _wave: int) -> Planned | None:
    """It skips reading who gets which trial, which an outline would need."""
    trials = [each.trial for each in TrialReader(study).real()]
    if has_goal(study):
        design = _with_every_wave(study, trials)
    else:
        design = study.protocol_spec.counted(settings_now(study), trials)
    return Planned(design, fmean(characters_on(trials))) if design else None


def _with_every_wave(study: Study, trials: list[Trial]) -> Design | None:
    """A goal's later waves are not stored ahead. At their largest they are like its first."""
    schedule = Course.of(study).schedule
    first, sizes = set(schedule["documents"][0]), schedule["trials"]
    own = [trial for trial in trials if trial.document in first]
    design = study.protocol_spec.counted(study.frozen["settings"], own)
    if not isinstance(design, PanelDesign):
        return design
    wholes = schedule["whole_documents"]
    return replace(
        design,
        documents=wholes,
        segments=design.documents * design.segments * sum(sizes) / sizes[0] / wholes,
        # Each of a crowd's waves has rows of its own.
        participants=design.participants * (len(sizes) if study.recruitment.get("crowd") else 1),
    )
