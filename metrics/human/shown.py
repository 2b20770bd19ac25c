"""A protocol's own tables as text under their headings, for the report and the results page."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from metrics.human.analysis import Analysis
from metrics.human.wording import MISSING, Digits, count, one_line, paragraph
from metrics.i18n import gettext as _

# The rest of a longer table is left to its CSV file.
MOST_ROWS = 200

# A text, and the interval under it.
_Cell = tuple[str, str]


class ShownTable(NamedTuple):
    """The first `text_columns` hold words, and the rest numbers."""

    name: str
    title: str
    header: list[str]
    rows: list[list[_Cell]]
    text_columns: int
    note: str


def shown_tables(analysis: Analysis, criterion_label: Callable[[str], str]) -> Iterator[ShownTable]:
    """A column `x_low` and a column `x_high` become the interval of the column `x`."""
    frames, titles = dict(analysis.details), dict(analysis.shown)
    if not analysis.compares_systems:
        frames["results"] = analysis.results
        titles = {"results": _("Results")} | titles
    headings = _common_headings() | analysis.headings
    for name, title in titles.items():
        if (whole := frames.get(name)) is None or whole.empty:
            continue
        frame = whole.head(MOST_ROWS)
        labelled = [key for key in frame.columns if key in headings]
        numbers = [key for key in labelled if pd.api.types.is_numeric_dtype(frame[key])]
        columns = {
            key: _words(frame[key], criterion_label if key == "criterion" else str)
            for key in labelled
            if key not in numbers and (frame[key].fillna("") != "").any()
        }
        text_columns = len(columns)
        columns |= {key: _numbers(frame, key) for key in numbers}
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        header, note = [headings[key] for key in columns], paragraph(_notes(name, rows, len(whole)))
        yield ShownTable(name, title, header, rows, text_columns, note)


def _common_headings() -> dict[str, str]:
    return {
        "system": _("System"),
        "topic": _("Topic"),
        "document": _("Document"),
        "condition": _("Condition"),
        "criterion": _("Criterion"),
        "participant": _("Judge"),
    }


def _words(column: pd.Series, label: Callable[[str], str]) -> list[_Cell]:
    return [(one_line(label(text)), "") for text in column.fillna("").astype(str)]


def _numbers(frame: pd.DataFrame, key: str) -> list[_Cell]:
    values = frame[key].astype(float)
    digits = Digits.suiting(values)
    if f"{key}_low" in frame and f"{key}_high" in frame:
        bounds = (frame[key + part].astype(float) for part in ("_low", "_high"))
        return list(zip(map(digits, values), map(digits.interval, *bounds), strict=True))
    if pd.api.types.is_float_dtype(frame[key]):
        return [(digits(value), "") for value in values]
    return [(MISSING if pd.isna(value) else count(int(value)), "") for value in values]


def _notes(name: str, rows: list[list[_Cell]], total: int) -> Iterator[str]:
    if any(interval for row in rows for _text, interval in row):
        yield _("Brackets hold 95%% intervals.") % {}
    if len(rows) < total:
        sentence = _("These are the first %(shown)s of the %(total)s rows in %(file)s.")
        yield sentence % {"shown": count(len(rows)), "total": count(total), "file": f"{name}.csv"}
