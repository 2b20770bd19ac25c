"""How a table is fitted to a paper: its type size, its headings' lines, and its width.

Widths are estimated for Times in an 11-point paper, whose small type has 10 points.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from metrics.report.tables import Cell, ReportTable

# In points: the 7.7 cm of a column of an ACL paper, and the 16 cm of its page.
_COLUMN, _PAGE = 219, 455
# A longer text, in ems, is set as a paragraph that takes this share of the line.
_LONGEST_UNBROKEN_TEXT, WRAPPED_SHARE = 17, 0.25
# The size of an interval or a unit under a cell, beside that of the cell.
_BELOW = 0.85
# Where a character differs from a digit, or a capital from most capitals.
_EMS = {
    character: width
    for characters, width in {
        **{"., ": 0.25, "ijlt:;/": 0.28, "frI'!()[]-": 0.335, "sJ": 0.39, "acez?": 0.445},
        **{"FPS": 0.56, "ELTZ": 0.615, "BCR": 0.67, "mw&−<>=+": 0.78, "MW@%—": 0.95},
    }.items()
    for character in characters
}
_LEADING_ZERO = re.compile(r"^0(?=\.\d+$)")


class Type(NamedTuple):
    command: str
    points: float
    # On either side of a cell.
    padding: float


_ROOMY, _TIGHT = Type(r"\small", 10, 4), Type(r"\footnotesize", 9, 3)
_SMALLEST = Type(r"\fontsize{8}{9.5}\selectfont", 8, 2.5)


@dataclass(frozen=True)
class Layout:
    """A line break in a heading of `table` starts its second line."""

    table: ReportTable
    type: Type
    is_wide: bool = False

    @cached_property
    def wrapped(self) -> list[bool]:
        return [width > _LONGEST_UNBROKEN_TEXT for width in self._ems]

    @cached_property
    def _ems(self) -> list[float]:
        return _column_ems(self.table)

    @property
    def fits(self) -> bool:
        if any(self.wrapped) and not self.is_wide:
            return False
        points, gap = self.type.points, 2 * self.type.padding
        widths = [
            WRAPPED_SHARE * _PAGE if wraps else width * points
            for width, wraps in zip(self._ems, self.wrapped, strict=True)
        ]
        total, start = sum(widths) + gap * (len(widths) - 1), 0
        for label, span in self.table.spans:
            covered = sum(widths[start : start + span]) + gap * (span - 1)
            needed = WRAPPED_SHARE * _PAGE if is_long(label) else ems(label) * points
            total += max(needed - covered, 0)
            start += span
        return total <= (_PAGE if self.is_wide else _COLUMN)


def layouts(table: ReportTable) -> Iterator[Layout]:
    """One, unless the table is too wide even for a page and must be cut between its columns."""
    if layout := _best_layout(table):
        yield layout
        return
    first, size = table.text_columns, len(table.header)
    cuts = range(first + 1, size)
    between_groups = [n for n in cuts if table.groups and table.groups[n - 1] != table.groups[n]]
    if not cuts:
        yield Layout(table, _TIGHT, is_wide=True)
        return
    cut = min(between_groups or cuts, key=lambda n: abs(n - (first + size) / 2))
    for part in (range(first, cut), range(cut, size)):
        yield from layouts(_with_columns(table, [*range(first), *part]))


def _best_layout(table: ReportTable) -> Layout | None:
    stacked = replace(
        table, header=[each._replace(text=_stack(each.text)) for each in table.header]
    )
    narrow = [Layout(each, size) for size in (_ROOMY, _TIGHT) for each in (table, stacked)]
    wide = [replace(each, is_wide=True) for each in narrow]
    if table.name == "main":
        # A paper has most need of this one in a single column.
        rows = [[*row[:1], *map(_without_leading_zero, row[1:])] for row in table.rows]
        narrow += [Layout(replace(stacked, rows=rows), size) for size in (_TIGHT, _SMALLEST)]
    return next((each for each in (*narrow, *wide) if each.fits), None)


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    return max(sum(map(_character_ems, line)) for line in text.split("\n"))


def letter_rooms(table: ReportTable) -> list[float]:
    """The ems that each column keeps for raised letters. A lone symbol hangs in the gap instead."""
    columns = zip(*table.rows, strict=True)
    return [
        width if any(cell.raised.isalnum() for cell in cells) else 0
        for width, cells in zip(table.raised_widths, columns, strict=True)
    ]


def is_long(text: str) -> bool:
    return ems(text) > _LONGEST_UNBROKEN_TEXT


def _character_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return _EMS.get(character, 0.725 if character.isupper() else 0.5)


def _column_ems(table: ReportTable) -> list[float]:
    def width(cell: Cell, raised: float = 0) -> float:
        return max(ems(cell.text) + raised, ems(cell.below) * _BELOW)

    columns = zip(table.header, letter_rooms(table), zip(*table.rows, strict=True), strict=True)
    return [
        max(width(heading), *(width(cell, raised) for cell in cells))
        for heading, raised, cells in columns
    ]


def _stack(text: str) -> str:
    """In two lines, broken at the space that leaves them most alike."""
    spaces = [found.start() for found in re.finditer(r" (?=\w)", text)]
    return min([text, *(f"{text[:at]}\n{text[at + 1 :]}" for at in spaces)], key=ems)


def _without_leading_zero(cell: Cell) -> Cell:
    return cell._replace(text=_LEADING_ZERO.sub("", cell.text))


def _with_columns(table: ReportTable, places: list[int]) -> ReportTable:
    return replace(
        table,
        header=[table.header[place] for place in places],
        rows=[[row[place] for place in places] for row in table.rows],
        groups=table.groups and [table.groups[place] for place in places],
    )
