"""JSON Lines: an object on each line, whose keys are the columns."""

import json
from collections.abc import Iterator
from typing import Any

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.formats.tables.header import Grid, Wanted
from metrics.formats.tables.table import abridged
from metrics.formats.tables.values import cell_text, is_structure
from metrics.i18n import gettext as _


def read_json_lines(text: str, name: str, wanted: Wanted) -> Grid:
    places: dict[str, int] = {}
    structures: dict[str, int] = {}
    rows: list[list[str]] = []
    broken = []
    for number, record in enumerate(json_records(text, name), start=1):
        if not isinstance(record, dict):
            broken.append(number)
            record = {}
        for key in record:
            places.setdefault(key, len(places))
        limits.check_shape(name, rows=number, columns=len(places))
        row = [""] * len(places)
        for key, value in record.items():
            row[places[key]] = cell_text(value)
            if is_structure(value):
                structures.setdefault(key, number)
        rows.append(row)
    if broken:
        raise InputError(*abridged(broken, lambda row: not_an_object(name, row)))
    cause = _("A list or an object stands here, and is read as its JSON text.")
    warnings = [
        Problem(cause, "", name, number, key)
        for key, number in structures.items()
        if wanted.knows(wanted.name_of(key))
    ]
    header = [cell_text(key) for key in places]
    return Grid(name, [header, *rows], first_row=0, warnings=warnings, header_is_first=True)


def not_an_object(name: str = "", row: int | None = None) -> Problem:
    cause = _("This line is not one JSON object, or is nested more than %(limit)d levels deep.")
    remedy = _("Write each row as {…} on a line of its own, with no comma after it.")
    return Problem(cause % {"limit": limits.MAX_NESTING}, remedy, name, row)


def json_records(text: str, name: str) -> Iterator[Any]:
    """A value for each line, or each item if the whole file is one array. None is a bad line."""
    limits.check_shape(name, rows=max(text.count("\n"), text.count("\r")))
    if text.lstrip().startswith("["):
        limits.check_shape(name, rows=text.count("},"))
        if isinstance(array := load_json(text), list):
            yield from array
            return
    # JSON allows no raw carriage return in a string, so each one ends a line.
    for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
        yield load_json(line.removeprefix("\ufeff")) if line.strip() else {}


def load_json(text: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    level = [value]
    for _depth in range(limits.MAX_NESTING):
        nested = [each for each in level if isinstance(each, list | dict)]
        level = [x for each in nested for x in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return value
    return None
