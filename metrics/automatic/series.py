"""One system's statistics under one metric, from which all its values come."""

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

    def statistics_of(self, rows: NDArray[np.intp]) -> Floats:
        return self.statistics[np.searchsorted(self.rows, rows)]

    def value_over(self, rows: NDArray[np.intp]) -> float:
        return float(self.metric.aggregate(self.statistics_of(rows).sum(axis=0)))
