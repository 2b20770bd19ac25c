"""The description of a study that an export holds as study.json."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import UnionType
from typing import Any, TypeAlias

from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike, read_text
from metrics.human import Analysis, protocol_names
from metrics.human.protocols import find_protocol
from metrics.human.wording import names
from metrics.i18n import gettext as _
from metrics.report import controls, instructions, recruitment, scoring

Study: TypeAlias = Mapping[str, Any]

_CRITERION = {
    **dict.fromkeys(("name", "label", "question", "type?", "better?"), str),
    **dict.fromkeys(("low?", "high?"), int | float),
    **dict.fromkeys(("optional?", "not_applicable?"), bool),
    "choices?": [str],
}
_WAVE = {
    **dict.fromkeys(("wave", "assignments", "new_documents", "new_participants"), int),
    "late_systems": [str],
    "after_verdict": bool,
}
_DECISION = {
    "wave": int,
    **{name: [str] for name in ("dropped", "fillers", "absent")},
    **dict.fromkeys(("is_met", "is_last"), bool),
}
_GOAL = {
    **dict.fromkeys(("goal", "criterion"), str),
    "systems": [str],
    "documents": [int],
    "decisions": [_DECISION],
}
# All that the report reads. A key that ends in ? may be absent or null.
_SHAPE = {
    **dict.fromkeys(("hantei_version", "study", "name", "protocol", "state"), str),
    **dict.fromkeys(("fingerprint", "language", "instructions", "opened_at?", "closed_at?"), str),
    **dict.fromkeys(("timed", "simulated"), bool),
    "complete?": bool,
    "seed": int,
    "campaign": dict.fromkeys(("key", "name", "description", "language", "source_language"), str),
    "settings": dict.fromkeys(("sample?", "judges_per_item?"), int),
    "criteria?": [_CRITERION],
    "design": {
        **dict.fromkeys(("groups", "participants", "documents", "trials", "assignments"), int),
        "allocation": str,
        "systems": [str],
        "audit": [{"name": str, "statement": str, "holds": bool}],
    },
    "participants": [{"participant": str, "answered": int, "total": int, "replaces?": str}],
    "exclusions": [{"participant": str, "block?": int, "reason": str}],
    "waves?": [_WAVE],
    "goal?": _GOAL,
    "controls?": controls.SHAPE,
    "recruitment?": recruitment.SHAPE,
    "instruction_versions?": instructions.SHAPE,
    "scoring?": scoring.SHAPE,
    "frame?": [str],
    "model_runs?": [
        {
            **dict.fromkeys(("name", "model", "origin", "started_at"), str),
            **dict.fromkeys(("counted", "prompt_edited"), bool),
            **dict.fromkeys(("calls", "prompt_tokens", "reply_tokens"), int),
            "settings": {"temperature?": int | float, "attempts?": int},
        }
    ],
    "log": [{"action": str, "seed?": int, "participant?": str}],
}


def read_study(path: PathLike) -> Study:
    name = Path(path).name
    remedy = _("Use the study.json that export_study wrote.")
    try:
        study = json.loads(read_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        problem = Problem(_("The file is not JSON."), remedy, name, getattr(error, "lineno", None))
        raise InputError(problem) from error
    if not isinstance(study, dict) or not {"design", "settings"} & study.keys():
        raise InputError(Problem(_("The file does not describe a study."), remedy, name))
    cause = _("“%(key)s” is missing, or holds the wrong kind of value.")
    faults = list(_faults(study, _SHAPE, "")) or _faults(study["settings"], _own(study), "settings")
    if keys := dict.fromkeys(faults):
        raise InputError(*(Problem(cause % {"key": key}, remedy, name) for key in keys))
    return study


def _own(study: Study) -> dict[str, Any]:
    """The shape of the settings that only this study's protocol has."""
    if not _has_own_analysis(study):
        return {}
    shape = {f"{name}?": kind for name, kind in find_protocol(study["protocol"]).settings.items()}
    return shape if "criteria" in study else shape | {"criteria?": [_CRITERION]}


def _has_own_analysis(study: Study) -> bool:
    """One that borrows an analysis may have settings of the same names, with other meanings."""
    return study["protocol"] in protocol_names()


def _faults(value: Any, shape: Any, place: str) -> Iterator[str]:
    kind: Any = shape if isinstance(shape, type | UnionType) else type(shape)
    if not isinstance(value, kind):
        yield place
    elif isinstance(shape, list):
        for each in value:
            yield from _faults(each, shape[0], place)
    elif isinstance(shape, dict):
        for spelled, part in shape.items():
            key = spelled.removesuffix("?")
            if key == spelled or value.get(key) is not None:
                yield from _faults(value.get(key), part, f"{place}.{key}".lstrip("."))


def check_study(study: Study, analysis: Analysis, file: str = "") -> None:
    """Refuses the description of another study, from which false methods would be written."""
    causes = []
    described = study["protocol"] if study["protocol"] in protocol_names() else analysis.protocol
    if find_protocol(described) is not find_protocol(analysis.protocol):
        causes.append(
            _("This is a %(described)s study, but the answers are read as %(protocol)s.")
            % {"described": study["protocol"], "protocol": analysis.protocol}
        )
    if systems := set(analysis.results.get("system", ())) - set(study["design"]["systems"]):
        cause = _("The answers have systems that this study does not: %(names)s.")
        causes.append(cause % {"names": names(sorted(systems))})
    planned = {each["participant"] for each in study["participants"]}
    # Where accounts were joined into people, the judges have those people's names.
    judges = set(analysis.judges["participant"]) - planned
    if judges and "accounts" not in analysis.facts:
        cause = _("The answers have judges that this study does not: %(names)s.")
        causes.append(cause % {"names": names(sorted(judges))})
    if analysis.facts["answers"] and study["simulated"] != bool(
        analysis.facts["simulated_answers"]
    ):
        causes.append(_("Only one of the study and the answers is marked as simulated."))
    if causes:
        remedy = _("Use the study.json that was exported with these answers.")
        raise InputError(*(Problem(cause, remedy, file) for cause in causes))


def progress(study: Study) -> tuple[int, int]:
    """The screens answered and planned. A dropout's row of the plan counts once, as replaced."""
    seats = _seats(study)
    return sum(each["answered"] for each in seats), sum(each["total"] for each in seats)


def excluded_screens(study: Study) -> int:
    """Those among the answered whose judge is wholly excluded, and has not been replaced."""
    excluded = {each["participant"] for each in study["exclusions"] if each.get("block") is None}
    return sum(each["answered"] for each in _seats(study) if each["participant"] in excluded)


def excluded_seats(study: Study) -> int:
    """The judges who are excluded, in whole or in part, and whose work nobody has taken over."""
    excluded = {each["participant"] for each in study["exclusions"]}
    return sum(each["participant"] in excluded for each in _seats(study))


def is_complete(study: Study) -> bool:
    """Whether every row of the plan was done by a judge who is not excluded."""
    answered, planned = progress(study)
    # The counts are of real screens, so they do not show a last check that was left unanswered.
    return study.get("complete") is not False and answered >= planned and not excluded_seats(study)


def replacements(study: Study) -> int:
    """The judges whom an organizer replaced, and whose work someone has taken up since.

    A row that passed on by itself, or after an erasure, is told of with the recruitment.
    """
    taken_up = set()
    # A judge comes after the one whom they replace.
    for each in reversed(study["participants"]):
        if each["answered"] or each["participant"] in taken_up:
            taken_up.add(each.get("replaces"))
    replaced = {each.get("participant") for each in study["log"] if each["action"] == "replaced"}
    return len((replaced & taken_up) - {None})


def _seats(study: Study) -> list[Mapping[str, Any]]:
    replaced = {each.get("replaces") for each in study["participants"]}
    return [each for each in study["participants"] if each["participant"] not in replaced]


def criteria(study: Study | None) -> list[dict[str, Any]]:
    """The criteria that have labels."""
    if not study or "criteria" in study:
        return (study and study["criteria"]) or []
    return _of_version_0_1(study["settings"]) if _has_own_analysis(study) else []


def _of_version_0_1(frozen: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Hantei 0.1 listed the criteria only among the settings, beside their one scale."""
    scale = {}
    if "scale_max" in frozen:
        kind = "slider" if frozen.get("scale") == "slider" else "scale"
        ends = {"low": frozen.get("scale_min"), "high": frozen["scale_max"]}
        scale = {"type": kind, "better": "higher", **ends}
    return [each | scale for each in frozen.get("criteria") or []]


def for_the_task(study: Study | None) -> dict[str, Any]:
    """What an analysis may know of a study, to say what its judges did."""
    own = study["settings"] if study and _has_own_analysis(study) else {}
    return {**own, "criteria": declared} if (declared := criteria(study)) else dict(own)
