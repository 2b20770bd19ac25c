"""How the rows of one metric in a scores table add up to the score of a system."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from metrics.automatic.directions import higher_is_better
from metrics.automatic.metric import Floats, Metric
from metrics.automatic.names import available_metrics, parse_metrics
from metrics.errors import InputError
from metrics.text import get_language


@lru_cache(maxsize=256)
def signed_metric(signature: str) -> Metric | None:
    """Hantei's metric with this signature. Anything else is a score made elsewhere."""
    language = re.search(r":language=([^:]+)", signature)
    try:
        return parse_metrics(signature, get_language(language[1]))[0] if language else None
    except InputError:
        return None


def is_mean(metric: Metric | None) -> bool:
    """BLEU, chrF and NIST are not: they sum counts over items first."""
    return metric is None or type(metric).aggregate is Metric.aggregate


def usual_direction(name: str, values: Iterable[float] = ()) -> bool:
    """Whether higher is better, for a table that does not say."""
    declared = available_metrics().get(name.partition(":")[0])
    return declared.higher_is_better if declared else higher_is_better(name, values)


class Rule(Metric):
    """A metric as far as a table tells of it, which is all that the bootstrap asks."""

    def __init__(
        self, label: str, higher_is_better: bool, own: Metric | None, *, from_statistics: bool
    ) -> None:
        self.label = label
        self.sign = 1 if higher_is_better else -1
        self.limits = own.limits if own else (-math.inf, math.inf)  # type: ignore[misc]
        self._summing = own if from_statistics else None
        # A corpus score that has to make do with the mean of its items' values.
        self.is_approximate = not from_statistics and not is_mean(own)

    def __str__(self) -> str:
        return self.label

    def aggregate(self, totals: Floats) -> Floats:
        return self._summing.aggregate(totals) if self._summing else super().aggregate(totals)
