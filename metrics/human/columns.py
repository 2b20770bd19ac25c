"""The kinds of column in an answers table. Each reads text and typed values to the same result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.errors import Problem
from metrics.formats.tables import Table, clean_key, parse_boolean, parse_grade
from metrics.i18n import gettext as _
from metrics.stats.estimate import Codes, Floats, cross

Reader = Callable[[Table, str, list[Problem]], Any]

_LARGEST = 1e15


def _distinct(table: Table, column: str) -> tuple[Codes, list[str]]:
    """The column's distinct texts and each row's place among them. The last text is the blank."""
    if column not in table.frame:
        return np.full(len(table.frame), -1), [""]
    places, values = pd.factorize(table.frame[column])
    return places, [*map(str, values), ""]


def _as_text(table: Table, column: str) -> Table:
    places, texts = _distinct(table, column)
    cells = {column: np.array(texts, dtype=object)[places]}
    return replace(table, frame=pd.DataFrame(cells, table.frame.index, dtype=object))


def key(table: Table, column: str, problems: list[Problem]) -> pd.Categorical:
    """Text, with codes in the order of the text, so that no result depends on the rows' order."""
    places, texts = _distinct(table, column)
    keys = np.array([clean_key(text) for text in texts], dtype=object)
    categories, sorted_places = np.unique(keys, return_inverse=True)
    return pd.Categorical.from_codes(sorted_places[places], pd.Index(categories, dtype=object))


def number(table: Table, column: str, problems: list[Problem]) -> Floats:
    if column not in table.frame:
        return np.full(len(table.frame), np.nan)
    if table.frame[column].dtype.kind in "iuf":
        values = table.frame[column].to_numpy(float, na_value=np.nan)
    else:
        values = _as_text(table, column).numbers(column, problems, allow_blank=True).to_numpy(float)
    cause, remedy = _("The number is too large."), _("Correct it, or leave the cell empty.")
    problems += table.flag(table.frame.index[np.abs(values) > _LARGEST], column, cause, remedy)
    return values


def amount(table: Table, column: str, problems: list[Problem]) -> Floats:
    values = number(table, column, problems)
    cause, remedy = _("The number is negative."), _("Correct it, or leave the cell empty.")
    problems += table.flag(table.frame.index[values < 0], column, cause, remedy)
    return values


def place(table: Table, column: str, problems: list[Problem]) -> Floats:
    """A place in a sequence. Other tools put names under the same headings, so text is no fault."""
    return number(table, column, [])


def moment(table: Table, column: str, problems: list[Problem]) -> Any:
    """An ISO 8601 time. It only hints at the order of blocks, so other text is no fault."""
    if column in table.frame and table.frame[column].dtype.kind == "M":
        return pd.to_datetime(table.frame[column], utc=True).array
    places, texts = _distinct(table, column)
    return pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")[places]


def yes_or_no(table: Table, column: str, problems: list[Problem]) -> Floats:
    parsed = _as_text(table, column).parse(column, parse_boolean, problems, allow_blank=True)
    return parsed.to_numpy(float, na_value=np.nan)


def mark(table: Table, column: str, problems: list[Problem]) -> Any:
    """True or false, where a blank is false."""
    return yes_or_no(table, column, problems) == 1


def grade(table: Table, column: str, problems: list[Problem]) -> pd.Categorical:
    """A wrong grade becomes "?", so that it is not reported again as a blank."""
    text = _as_text(table, column)
    grades = text.parse(column, parse_grade, problems, allow_blank=True, default="?")
    return pd.Categorical(grades.where(key(table, column, problems) != "", ""))


def codes(answers: pd.DataFrame, *columns: str) -> Codes:
    """A code from 0 for each combination of these key columns that occurs, in their order."""
    return cross(*(answers[column].cat.codes.to_numpy(np.intp) for column in columns))


def names(keys: pd.Series) -> list[str]:
    """The distinct keys, in the order of their `codes`."""
    return keys.cat.categories[np.unique(keys.cat.codes)].tolist()


def document_codes(answers: pd.DataFrame) -> Codes:
    """Segments with one parent are one document."""
    alone = (answers["parent"] == "").to_numpy()
    return cross(codes(answers, "parent"), codes(answers, "document") * alone)


def as_plain(table: pd.DataFrame) -> pd.DataFrame:
    """With ordinary text in place of the categories that make the analysis quick."""
    keys = table.select_dtypes("category").columns
    return table.astype(dict.fromkeys(keys, object)).reset_index(drop=True)
