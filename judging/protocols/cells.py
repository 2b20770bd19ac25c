"""One answer as a table of values, with a cell for each output, criterion and part."""

from typing import Any, NamedTuple


class Cell(NamedTuple):
    """`output` is an index of the trial's items, and `part` counts from 1."""

    output: int
    criterion: str
    part: int


Values = dict[Cell, Any]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)
