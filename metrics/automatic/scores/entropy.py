"""Liu and Liu's score (patent publication CN1641631): few, long matches beat many short ones."""

import math

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Panel
from metrics.automatic.explanations import EntropyExplanation, Fragment
from metrics.automatic.fragments import Run, RunIndex
from metrics.automatic.items import plain
from metrics.automatic.metric import Floats, Metric, as_mean, ratio
from metrics.automatic.parameters import Number
from metrics.automatic.tokenizers import Tokenizer
from metrics.i18n import gettext_noop
from metrics.text.scripts import Writing

ONE_FRAGMENT = gettext_noop(
    "Outputs of “%(system)s” match in one fragment and have at most half the references' "
    "length. One fragment gives H = 0, which cancels the length penalty, so their entropy scores "
    "are too good. Count: %(count)d (%(items)s)."
)
NO_FRAGMENT = gettext_noop(
    "Outputs of “%(system)s” that match no reference have an infinite H, and are left out of "
    "entropy-h. Count: %(count)d (%(items)s)."
)
# 2 to a higher power is no float. The score is 0 long before.
LARGEST_EXPONENT = 1000
DEFAULT_BASE = 1.2


class OnFragments(Metric):
    @property
    def tokenizer(self) -> Tokenizer:
        schemes = {Writing.UNSPACED: "words", Writing.MIXED: "mixed"}
        return Tokenizer(schemes.get(self.language.writing, "13a"))

    @property
    def base(self) -> float:
        return self.values.get("a", DEFAULT_BASE)

    def facts(self, panel: Panel) -> dict[str, str]:
        return {"words": self.tokenizer.scheme} | self.tokenizer.facts(self.language)

    def terms(self, batch: Batch) -> tuple[Floats, Floats, Floats, Floats]:
        """H, LP, r and the score, each by item and system."""
        entropy, matched, length, reference_length = batch.once(_measures, self.tokenizer)
        batch.remark(ONE_FRAGMENT, (entropy == 0) & (2 * length <= reference_length))
        exponent = abs(ratio(length, reference_length, math.inf) - 1)
        penalty = 2 ** np.minimum(exponent, LARGEST_EXPONENT)
        share = ratio(matched, length)
        return entropy, penalty, share, self.base ** (-entropy * penalty) * share

    def explain(self, batch: Batch) -> EntropyExplanation:
        text = plain(batch.outputs[0][0])
        spans = self.tokenizer.spans(text, batch.words)
        words, *references = batch.tokens(self.tokenizer, [text, *batch.references[0]])
        fragments = []
        for first, stop in sorted(RunIndex(references).fragments(words)):
            start, end = spans[first][0], spans[stop - 1][1]
            fragments.append(Fragment(start, end, text[start:end], stop - first))
        return EntropyExplanation(fragments, *(term.item() for term in self.terms(batch)))


class Entropy(OnFragments):
    name = "entropy"
    summary = gettext_noop("how few and long the runs are that match a reference (Liu and Liu)")

    a = Number(DEFAULT_BASE, 1.1, 1.5, gettext_noop("how much broken matches cost"))

    def statistics(self, batch: Batch) -> NDArray:
        return as_mean(self.terms(batch)[-1])


class EntropyH(OnFragments):
    name = "entropy-h"
    summary = gettext_noop("the entropy of those runs' lengths alone, in bits")
    higher_is_better = False
    limits = (0, math.inf)

    def statistics(self, batch: Batch) -> NDArray:
        entropy = self.terms(batch)[0]
        batch.remark(NO_FRAGMENT, np.isinf(entropy))
        return as_mean(np.where(np.isinf(entropy), math.nan, entropy))


def _measures(batch: Batch, tokenizer: Tokenizer) -> Floats:
    """H, the words matched, the output's length and the mean reference's, by item and system."""
    rows = []
    for outputs, texts in zip(batch.outputs, batch.references, strict=True):
        references = batch.tokens(tokenizer, texts)
        index = RunIndex(references)
        mean_length = sum(map(len, references)) / len(references)
        words = batch.tokens(tokenizer, outputs)
        rows.append([(*_entropy(index.fragments(each)), len(each), mean_length) for each in words])
    return np.moveaxis(np.array(rows), -1, 0)


def _entropy(fragments: list[Run]) -> tuple[float, int]:
    if not fragments:
        return math.inf, 0
    lengths = [end - start for start, end in fragments]
    matched = sum(lengths)
    return math.fsum([each * math.log2(matched / each) for each in lengths]) / matched, matched
