"""A score that needs no reference."""

import math

import numpy as np

from metrics.automatic.items import plain
from metrics.automatic.metric import Metric, as_mean


class Novelty(Metric):
    name = "novelty"
    summary = "the share of an output's words that its source lacks"
    inputs = ("source",)
    higher_is_better = False

    def statistics(self, batch):
        shares = [
            [_novel(plain(output).split(), set(plain(item.source).split())) for output in outputs]
            for item, outputs in zip(batch.items, batch.outputs, strict=True)
        ]
        return as_mean(np.array(shares))


def _novel(words, known):
    return sum(word not in known for word in words) / len(words) if words else math.nan
