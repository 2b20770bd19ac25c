"""Writes the manual's reference on commands, settings, columns and exports from the declarations.

uv run python -m scripts.reference
"""

import argparse
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name

import django
from django import forms
from django.core import management

from metrics.contents import Contents, Measures

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "reference"
NOTICE = "<!-- Made by scripts/reference.py. Edit the declarations, and run it again. -->"
# In a page that is written by hand, what stands between these two comments is made here.
DECLARED = re.compile(r"(?s)<!--([\w.]+:\w+)-->.*?<!--end-->")


def pages() -> dict[str, str]:
    made = {"commands.md": commands(), "settings.md": settings(), "columns.md": columns()}
    texts = {name: "\n\n".join([NOTICE, *filter(None, made[name])]) + "\n" for name in made}
    for name in ("exports.md", "protocols.md"):
        texts[name] = DECLARED.sub(_filled_in, (FOLDER / name).read_text(encoding="utf-8"))
    return texts


def listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Type `hantei` before each of these. `CAMPAIGN/STUDY` stands for two keys, as in "
        "`news/ranking`. `hantei COMMAND --help` prints the same help."
    )
    explained: dict[str, str] = {}
    for name, app in sorted(management.get_commands().items()):
        if app in ("judging", "metrics"):
            command = management.load_command_class(app, name)
            parser = management.CommandParser(add_help=False)
            command.add_arguments(parser)
            yield f"## {name}"
            yield from _command(name, command.help, parser, explained)


def _command(
    name: str, summary: str, parser: argparse.ArgumentParser, explained: dict[str, str]
) -> Iterator[str]:
    """`explained` has the command in which each option first came, so that long help comes once."""
    actions = [a for a in parser._actions if a.help != argparse.SUPPRESS and a.dest != "help"]
    steps = [a for a in actions if isinstance(a, argparse._SubParsersAction)]
    needed = [_spelling(a) for a in actions if a.required or not a.option_strings]
    yield f"`{' '.join([name, *needed])}`: {summary}"
    options = (action for action in actions if action.help and action not in steps)
    yield bullets(_option(action, name.split()[0], explained) for action in options)
    for step in steps:
        for choice in step._choices_actions:
            yield from _command(
                f"{name} {choice.dest}", f"{choice.help}.", step.choices[choice.dest], explained
            )


def _option(action: argparse.Action, command: str, explained: dict[str, str]) -> str:
    choices = f" ({listed(action.choices)})" if action.choices else ""
    meaning = str(action.help) % vars(action)
    first = explained.get(key := _spelling(action) + meaning)
    explained.setdefault(key, command)
    if first == command:
        meaning = "as above"
    elif first and len(meaning) > 50:
        meaning = f"as in [{first}](#{first})"
    return f"`{_spelling(action)}`{choices}: {meaning}"


def _spelling(action: argparse.Action) -> str:
    value = (
        "STEP" if action.nargs == argparse.PARSER else str(action.metavar or action.dest).upper()
    )
    if action.option_strings:
        flags = ", ".join(action.option_strings)
        return flags if action.nargs == 0 else f"{flags} {value}"
    return {"?": f"[{value}]", "*": f"[{value}…]", "+": f"{value}…"}.get(str(action.nargs), value)


def settings() -> Iterator[str]:
    from judging.controls import settings as controls
    from judging.crowd.settings import RecruitmentSettings
    from judging.protocols import all_protocols
    from judging.protocols.allocation import PanelSettings
    from judging.protocols.scope import ScopeSettings
    from judging.services.importing import baselines, configuration
    from judging.services.studies.drafts import _StudyTable
    from metrics.baselines import METHODS

    yield "# Settings"
    yield (
        "These are the settings of `campaign.toml`, in the words of the forms in the browser. "
        "Where a form says “leave empty”, leave the setting out. Where it says “one a line”, "
        'write a list such as `["a", "b"]`. A box to tick is `true` or `false`.'
    )
    yield "## A campaign"
    yield _fields(configuration._CampaignTable.base_fields)
    yield "## A baseline"
    yield "Each goes under a heading `[[baselines]]`."
    yield _fields(baselines._BaselineTable.base_fields)
    yield f"The [methods](../explanation/texts.md#baselines) are {listed(METHODS)}." + "".join(
        f" `{name}` also takes {listed(method.options)}."
        for name, method in METHODS.items()
        if method.options
    )
    yield "## Every study"
    yield "Each goes under a heading `[studies.KEY]`."
    common = PanelSettings.base_fields | ScopeSettings.base_fields
    yield _fields(_StudyTable.base_fields | common)
    yield "## Each protocol"
    yield "[Protocols](protocols.md) explains the criteria, presets and results."
    for key, protocol in all_protocols().items():
        fields = protocol.settings_form.base_fields
        yield f"### {key}"
        if lacking := [name for name in common if name not in fields]:
            yield f"It does not take {listed(lacking)}."
        yield _fields(
            {
                name: field
                for name, field in fields.items()
                if name not in common or _field(name, field) != _field(name, common[name])
            }
        )
    for heading, place, form in (
        ("Recruitment", "`[studies.KEY.recruitment]`", RecruitmentSettings),
        ("Practice and checks", "`[studies.KEY.controls]`", controls._ControlsTable),
        ("A practice item or known answer", "`practice` or `known`", controls._ItemTable),
    ):
        yield f"## {heading}"
        yield f"These go under {place}."
        yield _fields(form.base_fields)
    yield (
        f"An [expectation](../recipes/quality.md#say-what-you-expect) takes "
        f"{listed(controls.ExpectationForm.base_fields)}."
    )
    yield from _scores()


def _fields(fields: Mapping[str, forms.Field]) -> str:
    return bullets(_field(name, field) for name, field in fields.items())


def _field(name: str, field: forms.Field) -> str:
    facts = []
    if choices := {value: label for value, label in getattr(field, "choices", ()) if value != ""}:
        explained = ", ".join(f"`{value}` for “{label}”" for value, label in choices.items())
        facts.append(listed(choices) if field.help_text else explained)
    low, high = getattr(field, "min_value", None), getattr(field, "max_value", None)
    if low is not None and high is not None:
        facts.append(f"{low:,}–{high:,}")
    if isinstance(field.initial, list):
        facts.append(f"default {listed(field.initial)}")
    elif field.initial is not None:
        initial = str(field.initial).lower() if isinstance(field.initial, bool) else field.initial
        facts.append(f"default `{initial}`")
    label = str(field.label or "")
    is_news = label and (label.lower() != name or not field.help_text)
    words = f"{label}. {field.help_text}" if is_news else str(field.help_text)
    details = f" ({'; '.join(facts)})" if facts else ""
    return f"`{name}`{details}: {words.strip()}"


def _scores() -> Iterator[str]:
    from metrics import available_metrics

    yield "## Automatic scores"
    yield "A parameter follows a [score's](scores.md) name, as in `chrf:word_order=2:beta=1`."
    families: dict[tuple[str, ...], list[str]] = {}
    for name, metric in available_metrics().items():
        described = (
            parameter.describe().partition(": ") for parameter in metric.parameters.values()
        )
        lines = tuple(f"`{spelling}`: {meaning}" for spelling, _colon, meaning in described)
        families.setdefault(lines, []).append(name)
    for lines, names in families.items():
        if lines:
            yield f"Parameters of {listed(names)}:"
            yield bullets(lines)


def columns() -> Iterator[str]:
    from judging.protocols import all_protocols
    from judging.services.importing import TABLES
    from metrics.human import glossary
    from metrics.human.protocols import find_protocol
    from metrics.stats.estimate import Blank

    yield "# Columns and codes"
    yield "## A campaign's tables"
    yield "The columns in bold tell one row from another."
    for name, kind in TABLES.items():
        shown = {
            c.name: f"**`{c.name}`**" if c in kind.key else f"`{c.name}`" for c in kind.columns
        }
        needed, optional = (
            ", ".join(map(shown.__getitem__, n)) for n in (kind.required, kind.optional)
        )
        yield f"### {name}"
        yield kind.about
        yield f"It needs {needed}." + (f" It may have {optional}." if optional else "")
    yield "## Tables of answers"
    yield (
        "`analyze` needs these columns, though it can [supply a few](answer-files.md). It also "
        "takes those that [an export](exports.md) and [each protocol](protocols.md) add."
    )
    yield bullets(
        f"**{key}**: {listed(find_protocol(protocol.analysis or key).required)}"
        for key, protocol in all_protocols().items()
    )
    yield "## Tests"
    yield "The column `test` joins a test and its refinements with `+`."
    yield bullets(f"`{code}`: {meaning}" for code, meaning in glossary._TESTS.items())
    yield "## Blanks"
    yield "Where a number is missing, a column whose name ends in `blank` gives the reason."
    yield bullets(f"`{blank.value}`: {glossary.describe_blank(blank)}" for blank in Blank if blank)


def _filled_in(place: re.Match[str]) -> str:
    declared = resolve_name(place[1])
    parts = map(_contents, declared if isinstance(declared, tuple) else [declared])
    return "\n\n".join([f"<!--{place[1]}-->", *parts, "<!--end-->"])


def _contents(contents: Contents) -> str:
    """A paragraph, or a list where there is much to say."""
    columns, files = contents.columns, _joined(contents.files)
    said = [f"{_joined(names)} {meaning}" for names, meaning in columns.items() if meaning]
    if isinstance(contents, Measures) or not files:
        return bullets(map(_wrapped, said))
    opening = f"{files} {contents.about}" if contents.about else f"In {files},"
    if len(said) > 3:
        return f"{_wrapped(opening, '')}\n\n{bullets(map(_wrapped, said))}"
    return _wrapped(" ".join([opening, *said]), "")


def _joined(names: str) -> str:
    *first, last = [f"`{name.rstrip('?')}`" for name in names.split()] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _wrapped(text: str, indent: str = "  ") -> str:
    lines = textwrap.wrap(text, 98, break_long_words=False, break_on_hyphens=False)
    return f"\n{indent}".join(lines)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
