"""What scoring gives. Rows are named tuples, so `pandas.DataFrame(rows)` makes a table."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from metrics.automatic.bootstrap import RESAMPLES, SEED, Bootstrap, Comparison, Interval
from metrics.automatic.items import Item
from metrics.automatic.names import parse_metrics
from metrics.automatic.series import Series
from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _


class Score(NamedTuple):
    system: str
    metric: str
    value: float
    signature: str
    # The number of items that count towards the value.
    n: int
    higher_is_better: bool


class ItemScore(NamedTuple):
    system: str
    key: Hashable
    metric: str
    value: float
    signature: str


class Scores:
    """Every system's scores, with the statistics behind them. NaN is a value that is undefined."""

    def __init__(
        self, series: Sequence[Series], items: Sequence[Item], warnings: list[Problem]
    ) -> None:
        self.series = series
        self._keys = [item.key for item in items]
        self._parents = [item.parent for item in items]
        self.warnings = warnings

    def __repr__(self) -> str:
        lines = [f"{row.system}  {row.metric}  {row.value:.4f}" for row in self.by_system()]
        remarks = [_("Warning: %(message)s") % {"message": each} for each in self.warnings]
        return "\n".join(lines + remarks)

    def value(self, system: str, metric: str) -> float:
        values = {str(each.metric): each.value for each in self.series if each.system == system}
        if not values:
            cause = _("No system called “%(name)s” was scored.") % {"name": system}
            systems = dict.fromkeys(each.system for each in self.series)
            raise InputError(Problem(cause, suggest(system, systems)))
        metric = str(parse_metrics(metric, self.series[0].metric.language)[0])
        if metric not in values:
            cause = _("“%(system)s” was not scored by “%(metric)s”.")
            names = {"system": system, "metric": metric}
            raise InputError(Problem(cause % names, suggest(metric, values)))
        return values[metric]

    def by_system(self) -> list[Score]:
        return [
            Score(
                each.system,
                str(each.metric),
                each.value,
                each.signature,
                len(each.counted_rows),
                each.metric.higher_is_better,
            )
            for each in self.series
        ]

    def by_item(self) -> Iterator[ItemScore]:
        for each in self.series:
            name = str(each.metric)
            for row, value in zip(each.rows.tolist(), each.item_values.tolist(), strict=True):
                yield ItemScore(each.system, self._keys[row], name, value, each.item_signature)

    def intervals(self, *, resamples: int = RESAMPLES, seed: int = SEED) -> list[Interval]:
        """A 95% interval for each row of `by_system`."""
        return Bootstrap(self._parents, resamples, seed).intervals(self.series)

    def comparisons(self, *, resamples: int = RESAMPLES, seed: int = SEED) -> list[Comparison]:
        """Each pair of systems under each metric, on the items that both have."""
        return Bootstrap(self._parents, resamples, seed).comparisons(self.series)
