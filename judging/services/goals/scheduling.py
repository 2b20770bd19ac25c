"""Checking that a draft can have its goal, and fixing its waves."""

import math
from collections import Counter
from typing import Any

from django.utils.translation import gettext as _

from judging.models import Study
from judging.protocols.base import Protocol
from judging.protocols.criteria import NEITHER, Type
from judging.protocols.goal import PATIENCE_HOURS, in_waves
from judging.protocols.plan import Plan, Settings
from metrics.errors import InputError, Problem, suggest

Schedule = dict[str, Any]


def require_takes_goal(protocol: Protocol) -> None:
    if protocol.takes_goal:
        return
    cause = _("This protocol compares no systems, so it cannot have a goal.")
    if protocol.compares_systems:
        cause = _(
            "This protocol’s plan is balanced over all its systems, and cannot drop one, so it "
            "cannot have a goal."
        )
    raise InputError(Problem(cause, _("Leave the goal out.")))


def schedule_of(study: Study, whole: Plan) -> Schedule:
    """What the log records on opening, given the plan of all the documents at once.

    Raises InputError if the study cannot have a goal.
    """
    trials, settings = [trial for trial in whole.trials if not trial.role], whole.settings
    systems = list(dict.fromkeys(system for trial in trials for system in trial.systems))
    if len(systems) < 2:
        raise InputError(Problem(_("A goal needs two or more systems."), _("Leave the goal out.")))
    if len({trial.condition for trial in trials}) > 1:
        cause = _("Each condition has its own best system, so a goal needs a single condition.")
        raise InputError(Problem(cause, _("List one under conditions, or leave the goal out.")))
    documents = in_waves(trials, study.seed)
    counts = Counter(trial.document for trial in trials)
    return {
        "goal": settings["goal"],
        "criterion": _criterion(study.protocol_spec, settings),
        "patience_hours": settings.get("goal_patience", PATIENCE_HOURS),
        "systems": systems,
        "documents": documents,
        # The segments of one parent count as one.
        "whole_documents": len({(t.parent, "" if t.parent else t.document) for t in trials}),
        # How many each wave has unless a system is dropped.
        "trials": [sum(counts[key] for key in keys) for keys in documents],
    }


def first_wave_settings(study: Study, settings: Settings, schedule: Schedule) -> Settings:
    """Those that differ from the whole study's. A crowd's rows keep their length."""
    narrowed: Settings = {"documents": schedule["documents"][0], "sample": None, "stratify": ""}
    if study.recruitment.get("crowd"):
        rows = math.ceil(settings["participants"] / len(schedule["documents"]))
        narrowed["participants"] = max(rows, settings["judges_per_item"])
    return narrowed


def _criterion(protocol: Protocol, settings: Settings) -> str:
    """The name of the one that decides, or none where the protocol measures only one thing."""
    criteria, asked = protocol.criteria(settings), settings.get("goal_criterion", "")
    names = [each.name for each in criteria]
    if asked and asked not in names:
        cause = _("The study has no criterion called “%(name)s”.") % {"name": asked}
        raise InputError(Problem(cause, suggest(asked, names)))
    if len(criteria) < 2 and not protocol.criterion_columns:
        return ""
    usable = [
        each.name
        for each in criteria
        if each.direction != NEITHER and each.type not in (Type.CHOICE, Type.CHOICES, Type.TEXT)
    ]
    if not usable or (asked and asked not in usable):
        cause = _("A goal needs a criterion that has a better end, such as a scale.")
        raise InputError(Problem(cause, suggest("", usable) or _("Leave the goal out.")))
    return asked or usable[0]
