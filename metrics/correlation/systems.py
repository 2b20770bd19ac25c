"""Systems' scores, intervals and comparisons, from a scores table alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metrics.automatic.bootstrap import RESAMPLES, Bootstrap, Comparison
from metrics.automatic.metric import Floats, as_mean
from metrics.automatic.series import Series
from metrics.correlation.contents import SYSTEM_SCORES
from metrics.correlation.rules import Rule, is_mean, signed_metric
from metrics.correlation.table import statistics_of
from metrics.stats.estimate import ALPHA, Codes

COMPARISON_COLUMNS = (*Comparison._fields, "significant", "better")


@dataclass(frozen=True)
class MetricRows:
    """One metric's rows that have a value, and the numbers of each that may be summed."""

    rule: Rule
    rows: pd.DataFrame
    statistics: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "MetricRows":
        first = rows.iloc[0]
        own = signed_metric(first["system_signature"] or first["signature"])
        summed = not is_mean(own) and bool(first["statistics"])
        rule = Rule(first["metric"], first["higher_is_better"], own, from_statistics=summed)
        values = rows["value"].to_numpy()
        return cls(rule, rows, statistics_of(rows["statistics"]) if summed else as_mean(values))


class Condition:
    """The scores of one condition.

    Items are resampled in the order of their keys, or of their documents' `positions`, so that
    the draws do not depend on which system's rows come first.
    """

    def __init__(
        self,
        name: str,
        rows: pd.DataFrame,
        seed: int,
        resamples: int = RESAMPLES,
        positions: Mapping[str, int] | None = None,
    ):
        self.name = name
        order = [rows["document"].map(positions)] if positions else []
        items = rows.groupby([*order, "parent", "document", "topic"], observed=True, dropna=False)
        rows = rows.assign(item=items.ngroup())
        keys = rows.drop_duplicates("item").sort_values("item")
        # One document under several topics is still one document.
        documents = [
            (parent, "" if parent else document)
            for parent, document in zip(keys["parent"], keys["document"], strict=True)
        ]
        self._bootstrap = Bootstrap(documents, resamples, seed)
        by_metric = rows[rows["value"].notna()].groupby("metric", sort=False, observed=True)
        self.metrics = [MetricRows.of(part) for _name, part in by_metric]
        self._series = [series for each in self.metrics for series in _series(each)]

    def apart(self, metric: MetricRows) -> list[str]:
        """References whose scores cannot be set beside the systems'. With no system, none."""
        family = [each for each in self._series if each.metric is metric.rule]
        names = [each.system for each in family if each.has_own_references]
        return names if len(names) < len(family) else []

    @cached_property
    def systems(self) -> pd.DataFrame:
        intervals = self._bootstrap.intervals(self._series)
        rows = [
            {
                **interval._asdict(),
                "condition": self.name,
                "higher_is_better": _sign(series) > 0,
                "n": len(series.rows),
                "is_reference": series.is_reference,
            }
            for series, interval in zip(self._series, intervals, strict=True)
        ]
        return pd.DataFrame(rows, columns=SYSTEM_SCORES.header)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        pairs = pd.DataFrame(self._bootstrap.comparisons(self._series), columns=Comparison._fields)
        signs = pairs["measure"].map({str(each.rule): each.rule.sign for each in self.metrics})
        significant = pairs["p_adjusted"] < ALPHA
        ahead = pairs["system_a"].where(pairs["difference"] * signs > 0, pairs["system_b"])
        return pairs.assign(
            condition=self.name,
            significant=significant.astype(int),
            better=ahead.where(significant, ""),
        )


def stacked(parts: list[pd.DataFrame], header: Sequence[str]) -> pd.DataFrame:
    parts = [part for part in parts if len(part)]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=header)


def sums_by(group: Codes, statistics: Floats, groups: int) -> Floats:
    return np.stack([np.bincount(group, column, groups) for column in statistics.T], axis=-1)


def _sign(series: Series) -> int:
    assert isinstance(series.metric, Rule)
    return series.metric.sign


def _series(metric: MetricRows) -> Iterator[Series]:
    rows, items = metric.rows, metric.rows["item"].to_numpy()
    names, is_reference = rows["system"].to_numpy(), rows["is_reference"].to_numpy()
    signatures = rows["signature"].to_numpy()
    if not metric.rule.is_approximate:
        whole = rows["system_signature"].to_numpy()
        signatures = np.where(whole == "", signatures, whole)
    for places in rows.groupby(pd.factorize(names)[0]).indices.values():
        places = places[np.argsort(items[places])]
        first = places[0]
        yield Series(
            system=names[first],
            is_reference=bool(is_reference[first]),
            metric=metric.rule,
            signature=signatures[first],
            item_signature=signatures[first],
            rows=items[places],
            statistics=metric.statistics[places],
        )
