"""Hantei's public names, a line for each. A release may add lines, but none that "needs" more."""

import inspect
from types import NoneType

from django.core import management
from django.urls import get_resolver

import hantei
import metrics
from judging.controls import settings as controls
from judging.crowd.settings import RecruitmentSettings
from judging.protocols import all_protocols
from judging.services.importing import TABLES, baselines, configuration
from judging.services.studies.drafts import _StudyTable
from metrics.baselines import METHODS
from metrics.formats.answers import format_names
from metrics.human.protocols import find_protocol, protocol_names

TOML_TABLES = {
    "campaign": configuration._CampaignTable,
    "baselines": baselines._BaselineTable,
    "studies": _StudyTable,
    "recruitment": RecruitmentSettings,
    "controls": controls._ControlsTable,
    "controls.item": controls._ItemTable,
    "controls.expect": controls.ExpectationForm,
}


def surface():
    return sorted({*_commands(), *_python(), *_routes(), *_files()})


def own_commands():
    commands = management.get_commands().items()
    return {name: app for name, app in commands if app in ("judging", "metrics")}


def _commands():
    for name, app in own_commands().items():
        command = management.load_command_class(app, name)
        parser = management.CommandParser(add_help=False)
        command.add_arguments(parser)
        yield from _arguments(f"command {name}", parser)


def _arguments(owner, parser):
    yield owner
    positions = iter(range(1, 99))
    for action in parser._actions:
        for flag in action.option_strings or [f"argument-{next(positions)}"]:
            yield f"{owner} {flag}"
            if action.required and action.nargs != "*":
                yield f"{owner} needs {flag}"
            if action.default and type(action.default) in (str, int, float):
                yield f"{owner} {flag} default {action.default}"
            for choice in action.choices or ():
                yield f"{owner} {flag} takes {choice}"
                if isinstance(action.choices, dict) and action.nargs == "A...":
                    yield from _arguments(f"{owner} {choice}", action.choices[choice])


def _python():
    for kind, package in (("python", metrics), ("client", hantei)):
        for name in package.__all__:
            thing = getattr(package, name)
            yield from _signature(f"{kind} {name}", thing)
            for member, value in vars(thing).items() if inspect.isclass(thing) else ():
                if not member.startswith("_"):
                    yield from _signature(f"{kind} {name}.{member}", value)


def _signature(owner, thing):
    yield owner
    if not (inspect.isfunction(thing) or inspect.isclass(thing)):
        return
    for place, each in enumerate(inspect.signature(thing).parameters.values()):
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{owner} {each.name} at {place}"
        yield f"{owner} {each.name}"
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{owner} needs {each.name}"
        elif type(each.default) in (str, int, float, bool, NoneType):
            yield f"{owner} {each.name} default {each.default!r}"


def _routes():
    def walk(patterns, prefix):
        for each in patterns:
            if hasattr(each, "url_patterns"):
                yield from walk(each.url_patterns, prefix + str(each.pattern))
            elif not each.callback.__module__.startswith("django.contrib"):
                yield f"route /{prefix}{each.pattern}"

    return walk(get_resolver().url_patterns, "")


def _files():
    for name, kind in TABLES.items():
        yield from _columns(f"table {name}", kind.required, kind.optional)
    for name in protocol_names():
        analysis = find_protocol(name)
        yield from _columns(f"answers {name}", analysis.required, analysis.columns)
    forms = TOML_TABLES | {key: each.settings_form for key, each in all_protocols().items()}
    for name, form in forms.items():
        for key, field in form.base_fields.items():
            yield f"toml {name} {key}"
            if field.initial is not None:
                yield f"toml {name} {key} default {field.initial!r}"
            for choice, _label in getattr(field, "choices", ()):
                yield f"toml {name} {key} takes {choice!r}"
    for name, metric in metrics.available_metrics().items():
        yield from _columns(f"metric {name}", [], metric.parameters)
    yield from (f"baseline {name}" for name in METHODS)
    yield from (f"format {name}" for name in format_names())


def _columns(owner, required, optional):
    yield owner
    yield from (f"{owner} {name}" for name in [*required, *optional])
    yield from (f"{owner} needs {name}" for name in required)


def breaks(released, current):
    """What a program written against `released` would trip over."""
    gone = [line for line in set(released) - set(current) if " needs " not in line]
    demanded = [
        line
        for line in set(current) - set(released)
        if " needs " in line and line.partition(" needs ")[0] in released
    ]
    return sorted(f"gone: {line}" for line in gone) + sorted(f"new: {line}" for line in demanded)
