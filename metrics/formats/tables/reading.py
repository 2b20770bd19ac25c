"""From a file of any kind to a Table."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.formats.cells import shorten
from metrics.formats.decoding import PathLike, read_text
from metrics.formats.tables.delimited import read_delimited
from metrics.formats.tables.header import Grid, Wanted, column_name, width
from metrics.formats.tables.json_lines import read_json_lines
from metrics.formats.tables.table import Table, abridged
from metrics.formats.tables.workbook import read_workbook
from metrics.i18n import gettext as _
from metrics.shortening import first_few

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")

_SPREADSHEET_ERRORS = {"#NAME?", "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"}


def read_table(
    path: PathLike,
    *,
    required: Iterable[str],
    optional: Iterable[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    renames: Mapping[str, str] | None = None,
    name: str = "",
) -> Table:
    """Reads a table, or raises InputError. An optional column that the file lacks stays absent.

    `renames` maps the file's headings to column names, or to "" for a column to leave out.
    `name` is what messages call the file.
    """
    wanted = Wanted(
        tuple(required),
        tuple(optional),
        {column_name(old): column_name(new) for old, new in (renames or {}).items()},
    )
    name = name or Path(path).name
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        cause = _("Files of the kind %(suffix)s cannot be read.") % {"suffix": suffix}
        raise InputError(Problem(cause, _("Save the table as xlsx or CSV."), name))
    if suffix in (".xlsx", ".xlsm"):
        return _tabulate(read_workbook(path, name, sheet, wanted), wanted)
    read = read_json_lines if suffix in (".jsonl", ".ndjson", ".json") else read_delimited
    return _tabulate(read(read_text(path, encoding=encoding, name=name), name, wanted), wanted)


def _tabulate(grid: Grid, wanted: Wanted) -> Table:
    import numpy as np
    import pandas as pd

    filled = next((index for index, row in enumerate(grid.rows) if width(row)), None)
    if filled is None:
        raise InputError(Problem(_("The table is empty."), _header_remedy(wanted), grid.name))
    top = 0 if grid.header_is_first else filled + wanted.find_header(grid.rows[filled:])
    header = grid.rows[top][: width(grid.rows[top])]
    limits.check_shape(grid.name, rows=len(grid.rows) - top - 1, columns=len(header))
    places, problems = _place_columns(grid, top, header, wanted)
    numbers, rows, overflowing = _body(grid, top, header)
    if grid.delimiter and not problems:
        cause = _("The row has more cells than the header has names.")
        remedy = _(
            "Put quotation marks around a text that holds the separator, or name the column."
        )
        problems += abridged(overflowing, lambda row: Problem(cause, remedy, grid.name, row))
    cells = np.array(rows, dtype=object).reshape(len(rows), len(header))
    columns = cells.T.tolist()
    for name, place in places.items():
        if max(map(len, columns[place]), default=0) > limits.MAX_CELL_LENGTH:
            longest = columns[place].index(max(columns[place], key=len))
            problems.append(limits.too_long(grid.name, numbers[longest], name))
    if problems:
        raise InputError(*problems)

    index = pd.Index(numbers, dtype="int64")
    frame = pd.DataFrame(cells[:, list(places.values())], index, list(places), dtype=object)
    headings = {name: header[place].strip() for name, place in places.items()}
    table = Table(grid.name, frame, grid.warnings, headings)
    unnamed = (columns[place] for place, cell in enumerate(header) if not cell.strip())
    if overflowing or any("".join(column).strip() for column in unnamed):
        cause = _("Cells in a column without a name are left out.")
        table.warnings.append(table.problem(cause, _("Name the column if it is needed.")))
    for name, place in places.items():
        if wanted.knows(name) and not _SPREADSHEET_ERRORS.isdisjoint(columns[place]):
            table.warnings += table.flag(
                frame.index[frame[name].isin(_SPREADSHEET_ERRORS)],
                name,
                _("The cell holds a spreadsheet's error message in place of its content."),
                _("Format the column as text, and enter the content again."),
            )
    return table


def _header_remedy(wanted: Wanted) -> str:
    if not wanted.required:
        return _("Start the table with a row of column names.")
    return _("The table needs a row of column names with: %(names)s.") % {
        "names": ", ".join(wanted.required)
    }


def _place_columns(
    grid: Grid, top: int, header: list[str], wanted: Wanted
) -> tuple[dict[str, int], list[Problem]]:
    row = None if grid.header_is_first else grid.first_row + top
    places: dict[str, int] = {}
    problems = []
    for place, heading in enumerate(header):
        name = wanted.name_of(heading)
        if name in places and wanted.knows(name):
            cause = _("Two columns are called “%(name)s”.") % {"name": name}
            problems.append(Problem(cause, _("Rename or remove one."), grid.name, row, name))
        elif name:
            while name in places:
                name += f"_{place + 1}"
            places[name] = place
    others = {name[:200]: header[place] for name, place in places.items() if not wanted.knows(name)}
    for name in wanted.required:
        if name in places:
            continue
        if near := difflib.get_close_matches(name, others, n=1):
            remedy = _("If “%(heading)s” is that column, rename it.") % {
                "heading": shorten(others[near[0]])
            }
        else:
            remedy = _("Add it, or rename one of the columns found: %(names)s.") % {
                "names": first_few((shorten(cell) for cell in header if cell.strip()), 20)
            }
        cause = _("The column “%(name)s” is missing.") % {"name": name}
        problems.append(Problem(cause, remedy, grid.name, row, name))
    return places, problems


def _body(grid: Grid, top: int, header: list[str]) -> tuple[list[int], list[list[str]], list[int]]:
    """The numbers and cells of the rows that hold something, and those that run past the header."""
    size = len(header)
    numbers, rows, overflowing, repeats = [], [], [], []
    for number, row in enumerate(grid.rows[top + 1 :], start=grid.first_row + top + 1):
        if len(row) != size:
            if "".join(row[size:]).strip():
                overflowing.append(number)
            row = row[:size] + [""] * (size - len(row))
        if not any(map(str.strip, row)):
            continue
        # Files joined end to end bring their headers, and their BOMs, along.
        if size > 1 and row[1:] == header[1:] and row[0].strip('\ufeff"') == header[0]:
            repeats.append(number)
            continue
        numbers.append(number)
        rows.append(row)
    cause = _("The row repeats the header, and is left out.")
    grid.warnings += abridged(repeats, lambda row: Problem(cause, "", grid.name, row))
    return numbers, rows, overflowing
