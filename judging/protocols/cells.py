"""One answer as a table of values, with a cell for each output, criterion and part."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from judging.protocols.plan import Payload, Settings, Trial

if TYPE_CHECKING:
    from judging.protocols.base import Protocol


class Cell(NamedTuple):
    """`output` is an index of the trial's items, and `part` counts from 1."""

    output: int
    criterion: str
    part: int


Values = dict[Cell, Any]


def values_of(
    rules: "Protocol",
    settings: Settings,
    trial: Trial,
    order: Sequence[int],
    payload: Payload,
    version: int | None = None,
) -> Values:
    """An answer's observations, by output and not by place on the screen."""
    parts: Counter[tuple[int, str]] = Counter()
    values = {}
    for given in rules.observations(payload, version or rules.version):
        output = order[given.place]
        done = rules.completed(given, trial, trial.items[output], settings)
        parts[output, done.criterion] += 1
        values[Cell(output, done.criterion, parts[output, done.criterion])] = done.value
    return values


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)
