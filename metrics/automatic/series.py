"""One system's statistics under one metric, from which all its values come."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.metric import Floats, Metric


@dataclass(frozen=True, eq=False)
class Series:
    system: str
    is_reference: bool
    metric: Metric
    signature: str
    item_signature: str
    # Which of the run's items it has, in order; `statistics` has a row for each.
    rows: NDArray[np.intp]
    statistics: Floats

    @cached_property
    def value(self) -> float:
        return self.value_over(self.rows)

    @cached_property
    def item_values(self) -> Floats:
        return self.metric.for_items().aggregate(self.statistics)

    @cached_property
    def counted_rows(self) -> NDArray[np.intp]:
        """The items that have a value."""
        return self.rows[~np.isnan(self.item_values)]

    @cached_property
    def facts(self) -> dict[str, str]:
        """The parameters and facts of its signature. A score made elsewhere has none."""
        return dict(each.partition("=")[::2] for each in self.signature.split(":")[1:])

    @property
    def has_own_references(self) -> bool:
        """It is a reference, and so lacks one that the others were scored against."""
        return self.is_reference and "reference" not in self.facts

    def is_comparable_with(self, other: "Series") -> bool:
        """Whether an item of both was scored against the same texts, as far as can be told."""
        if self.has_own_references or other.has_own_references:
            return False
        if "hantei" not in self.facts or "hantei" not in other.facts:
            return True
        if any(self.facts.get(key) != other.facts.get(key) for key in ("language", "background")):
            return False
        # A range, such as 1-4, may differ only because one of the two lacks some items.
        own, theirs = (_numbers(each.facts.get("references", "")) for each in (self, other))
        return not (own and theirs) or (own[0] <= theirs[-1] and theirs[0] <= own[-1])

    def statistics_of(self, rows: NDArray[np.intp]) -> Floats:
        return self.statistics[np.searchsorted(self.rows, rows)]

    def value_over(self, rows: NDArray[np.intp]) -> float:
        return float(self.metric.aggregate(self.statistics_of(rows).sum(axis=0)))


def _numbers(text: str) -> list[int]:
    return [int(each) for each in re.findall("[0-9]{1,9}", text)]
