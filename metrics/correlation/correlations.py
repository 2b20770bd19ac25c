"""Every metric of one condition against every human measure, at both levels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from metrics.automatic.metric import as_mean
from metrics.correlation.item_level import item_findings
from metrics.correlation.matching import Judged
from metrics.correlation.resampling import Resamples
from metrics.correlation.system_level import system_findings
from metrics.correlation.systems import Condition, MetricRows
from metrics.human import Analysis, Measure
from metrics.stats.estimate import Blank, Floats, ratio


class _Side:
    """What a metric, or people, say of the systems and the outputs. Higher is better."""

    def __init__(self, systems: pd.DataFrame, outputs: Floats, pairs: pd.DataFrame, sign: int):
        self.systems = sign * systems
        self.outputs = sign * outputs
        names = systems.columns
        a, b = names.get_indexer(pairs["system_a"]), names.get_indexer(pairs["system_b"])
        half, lead = pairs["p"].to_numpy(float) / 2, sign * pairs["difference"].to_numpy(float)
        # The last row and column take the pairs with a system that has no result.
        p = np.full((len(names) + 1,) * 2, np.nan)
        p[a, b] = np.where(lead > 0, half, 1 - half)
        p[b, a] = 1 - p[a, b]
        self._p = p

    def among(self, systems: pd.Index) -> tuple[Floats, Floats]:
        """Their resamples, and for each pair the one-sided p-value of the first being better."""
        places = self.systems.columns.get_indexer(systems)
        a, b = np.triu_indices(len(places), 1)
        return self.systems.to_numpy()[:, places], self._p[places[a], places[b]]


class Correlator:
    def __init__(self, condition: Condition, judged: Judged, analysis: Analysis, seed: int):
        self._condition, self._judged, self._analysis = condition, judged, analysis
        self._seed = seed
        tables = [judged.outputs, *(metric.rows for metric in condition.metrics)]
        self._resamples = Resamples(
            (name for rows in tables for name in judged.documents_of(rows).unique()), seed
        )
        # By metric, each judged output's score, or NaN.
        self.scores = {str(each.rule): judged.scores(each) for each in condition.metrics}

    def rows(self, criteria: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
        """`criteria` has the one criterion of each metric that is not about them all."""
        people = {
            (criterion, measure.key): self._people(criterion, measure)
            for criterion in sorted(set(self._judged.rows["criterion"]))
            for measure in self._analysis.measures_on(criterion)
            # A fitted score, such as Bradley–Terry's, has no value for one output to resample.
            if measure.key in self._judged.rows and measure.directed
        }
        for metric in self._condition.metrics:
            side = self._metric(metric)
            for (criterion, measure), human in people.items():
                if criteria.get(str(metric.rule), criterion) != criterion:
                    continue
                about = (str(metric.rule), criterion, self._condition.name, measure)
                for level, n, findings in self._levels(side, human):
                    yield from ((*about, level, *each[:4], n, each.blank) for each in findings)

    def _levels(self, metric: _Side, human: _Side) -> Iterator[tuple[str, int, list[Any]]]:
        systems = metric.systems.columns.intersection(human.systems.columns)
        (scores, score_p), (results, human_p) = metric.among(systems), human.among(systems)
        yield "system", len(systems), system_findings(scores, results, score_p - human_p)
        both = ~np.isnan(metric.outputs + human.outputs)
        scores, results = metric.outputs[both], human.outputs[both]
        item, document = self._judged.item[both], self._judged.document[both]
        yield "item", len(scores), item_findings(scores, results, item, document, self._seed)

    def _metric(self, metric: MetricRows) -> _Side:
        name, systems, pairs = (
            str(metric.rule),
            self._condition.systems,
            self._condition.comparisons,
        )
        apart = self._condition.apart(metric)
        resampled = self._resamples.of(
            systems[systems["metric"] == name].set_index("system")["value"].drop(apart),
            metric.rows["system"],
            self._judged.documents_of(metric.rows),
            metric.statistics,
            metric.rule.aggregate,
        )
        pairs = pairs[pairs["measure"] == name]
        # A lead that is the same in every document has no t. It gets the sign test, as people's.
        pairs = pairs.assign(p=pairs["p"].fillna((0.5 ** (pairs["n"] - 1)).where(pairs["n"] > 1)))
        outputs = np.where(self._judged.outputs["system"].isin(apart), np.nan, self.scores[name])
        return _Side(resampled, outputs, pairs, metric.rule.sign)

    def _people(self, criterion: str, measure: Measure) -> _Side:
        results, pairs, rows = (
            table[(table["condition"] == self._condition.name) & (table["criterion"] == criterion)]
            for table in (self._analysis.results, self._analysis.comparisons, self._judged.rows)
        )
        values = rows[measure.key].to_numpy(float)
        resampled = self._resamples.of(
            results.set_index("system")[measure.key].dropna(),
            rows["system"],
            self._judged.documents_of(rows),
            as_mean(values),
            lambda totals: ratio(totals[..., 0], totals[..., 1]),
        )
        outputs = np.full(len(self._judged.outputs), np.nan)
        outputs[rows["output"]] = values
        pairs = pairs[pairs["measure"] == measure.key]
        equal = (pairs["blank"] == Blank.NO_VARIATION.value) & (pairs["difference"] == 0)
        pairs = pairs.assign(p=pairs["p"].mask(equal, 1))
        return _Side(resampled, outputs, pairs, 1 if measure.higher_is_better else -1)
