"""A first look at uploaded files, for the organizer to say which table and column is which."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from judging.services.importing.configuration import read_settings_file
from judging.services.importing.layout import Found, Layout, TableFile, find_files
from judging.services.importing.reading import read_file, system_columns
from judging.services.importing.tables import DOCUMENTS, TABLES
from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike
from metrics.formats.lines import read_lines
from metrics.shortening import start_of

SHOWN_ROWS = 5
_SHOWN_LENGTH = 200


@dataclass(frozen=True)
class TablePreview:
    # What `Layout.tables` and `Layout.renames` call this file or sheet.
    label: str
    # One of TABLES; "source", "reference", "system" or "parents" for a line-aligned file; or "".
    table: str
    headings: list[str] = field(default_factory=list)
    # For each heading: the column that it is read as, or "" if it is not.
    columns: list[str] = field(default_factory=list)
    # The headings that are read as systems, in the wide layout.
    systems: list[str] = field(default_factory=list)
    # Required columns that no heading gives.
    missing: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    row_count: int = 0
    # Why the file cannot be read at all. A dry run finds the problems within it.
    problems: list[Problem] = field(default_factory=list)


def preview_import(
    path: PathLike | Found | None, layout: Layout | None = None
) -> list[TablePreview]:
    """Every file and sheet that an import would consider. Needs no database."""
    layout = layout or Layout()
    with find_files(path, layout) as found:
        if found.settings and not layout.encoding:
            with suppress(InputError):
                encoding = read_settings_file(found.settings).get("encoding", "")
                layout = replace(layout, encoding=str(encoding))
        previews = [TablePreview(each.file, "", problems=[each]) for each in found.problems]
        previews += [_table(each, layout) for each in found.tables]
        lined = [
            ("source", found.source),
            ("parents", found.parents),
            *(("reference", each) for each in found.references),
            *(("system", each) for each in found.systems),
        ]
        return previews + [
            _lines(file, found.name_of(file), role, layout) for role, file in lined if file
        ]


def _lines(path: Path, name: str, role: str, layout: Layout) -> TablePreview:
    try:
        lines = read_lines(path, encoding=layout.encoding, name=name)
    except InputError as error:
        return TablePreview(name, role, problems=error.problems)
    rows = [[_shortened(line)] for line in lines[:SHOWN_ROWS]]
    return TablePreview(name, role, rows=rows, row_count=len(lines))


def _table(file: TableFile, layout: Layout) -> TablePreview:
    kind = TABLES.get(file.table)
    try:
        try:
            # The required columns are the surest sign of the header's row.
            table = read_file(file, kind or DOCUMENTS, layout)
        except InputError:
            table = read_file(file, kind or DOCUMENTS, layout, strict=False)
    except InputError as error:
        return TablePreview(file.label, file.table, problems=error.problems)
    known = [column.name for column in kind.columns] if kind else []
    systems = system_columns(table, kind, layout) if kind else []
    missing = [name for name in kind.required if name not in table.frame] if kind else []
    if file.table == "outputs":
        if systems:
            missing.remove("system")
        elif "text" not in table.frame and "sentences" not in table.frame:
            missing.append("text")
    return TablePreview(
        file.label,
        file.table,
        headings=list(table.headings.values()),
        columns=[name if name in known else "" for name in table.frame],
        systems=[table.headings[name] for name in systems],
        missing=missing,
        rows=[list(map(_shortened, row)) for row in table.frame[:SHOWN_ROWS].to_numpy().tolist()],
        row_count=len(table.frame),
    )


def _shortened(text: str) -> str:
    return start_of(text, _SHOWN_LENGTH)
