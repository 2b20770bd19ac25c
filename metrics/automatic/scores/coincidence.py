"""Scores of an extract by the sentences that it shares with experts' extracts."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Panel
from metrics.automatic.explanations import ExtractExplanation
from metrics.automatic.extracts import extract_items
from metrics.automatic.metric import Floats, Metric, as_mean, f_measure, mean_over_references
from metrics.automatic.parameters import Integer
from metrics.automatic.wang import check_conditions
from metrics.i18n import gettext_noop


class OnSentences(Metric):
    inputs = ("references", "source")
    measure: ClassVar[str]

    prefix = Integer(
        0, 0, 1000, gettext_noop("compare only so many characters, 15 for Wang's rule; 0 is all")
    )

    def facts(self, panel: Panel) -> dict[str, str]:
        return {"sentences": panel.sentence_signature}

    def statistics(self, batch: Batch) -> NDArray:
        batch.once(check_conditions, self.prefix)
        return as_mean(mean_over_references(batch.once(_measures, self.prefix)[self.measure]))

    def explain(self, batch: Batch) -> ExtractExplanation:
        [item] = extract_items(batch, self.prefix)
        return item.explain(item.outputs[0])


class Coincidence(OnSentences):
    name = "coincidence"
    summary = gettext_noop("the share of an expert's sentences that the extract has (Wang)")
    measure = "recall"


class ExtractPrecision(OnSentences):
    name = "extract-precision"
    summary = gettext_noop("the share of the extract's sentences that an expert has (TSC)")
    measure = "precision"


class ExtractRecall(OnSentences):
    name = "extract-recall"
    summary = gettext_noop("TSC's name for coincidence")
    measure = "recall"


class ExtractF(OnSentences):
    name = "extract-f"
    summary = gettext_noop("the harmonic mean of extract-precision and extract-recall (TSC)")
    measure = "f"


def _measures(batch: Batch, prefix: int) -> dict[str, Floats]:
    """Each by item, system and expert."""
    items, places = batch.has_reference.shape
    precision, recall = np.full((2, items, len(batch.systems), places), math.nan)
    for row, item in enumerate(batch.once(extract_items, prefix)):
        for column, output in enumerate(item.outputs):
            for place, expert in enumerate(item.experts):
                shared = len(output.spans.keys() & expert.spans.keys())
                precision[row, column, place] = shared / max(len(output.spans), 1)
                recall[row, column, place] = shared / len(expert.spans)
    return {"precision": precision, "recall": recall, "f": f_measure(precision, recall)}
