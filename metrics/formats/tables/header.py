"""Finding the row of column names, under whatever title stands above it."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from metrics.errors import Problem

SEARCHED_ROWS = 50


def column_name(heading: str) -> str:
    """The name that a heading stands for: `Higher is better ` is `higher_is_better`."""
    return "_".join(unicodedata.normalize("NFKC", heading).replace("\ufeff", "").lower().split())


@dataclass
class Grid:
    """A file's cells. `rows[0]` is row number `first_row`, and rows may differ in length."""

    name: str
    rows: list[list[str]]
    first_row: int = 1
    warnings: list[Problem] = field(default_factory=list)
    # Set for delimited text, where a cell too many means a text that was split by mistake.
    delimiter: str = ""
    header_is_first: bool = False


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller looks for."""

    required: Sequence[str]
    optional: Sequence[str]
    renames: Mapping[str, str]

    def name_of(self, heading: str) -> str:
        name = column_name(heading)
        return self.renames.get(name, name)

    def knows(self, name: str) -> bool:
        return name in self.required or name in self.optional

    def fit(self, row: Sequence[str]) -> tuple[int, int]:
        """How many of the required and of the optional columns a row names."""
        names = {self.name_of(cell) for cell in row if len(cell) < 200}
        return len(names.intersection(self.required)), len(names.intersection(self.optional))

    def find_header(self, rows: Sequence[Sequence[str]]) -> int:
        """The first row that names the most wanted columns; failing that, the first full row."""
        rows = rows[:SEARCHED_ROWS]
        usual = usual_width(rows)[0]

        def merit(index: int) -> tuple[int, bool, int]:
            required, optional = self.fit(rows[index])
            return required, width(rows[index]) >= usual, optional

        filled = [index for index, row in enumerate(rows) if width(row)]
        best = max(filled, key=merit, default=0)
        if filled and not self.fit(rows[best])[0]:
            # A heading like any other word proves nothing further down: it may be a row's value.
            best = next((index for index in filled if any(self.fit(rows[index]))), best)
            best = min(best, next(index for index in filled if width(rows[index]) >= usual))
        return best


def width(row: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((count for count in range(len(row), 0, -1) if row[count - 1].strip()), 0)


def usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The commonest width, and how many rows have it."""
    counts = Counter(filter(None, map(width, rows)))
    return max(counts.items(), key=lambda item: (item[1], item[0]), default=(0, 0))
