"""NIST (Doddington 2002): n-gram precision, with each n-gram weighed by its information."""

import math

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Panel
from metrics.automatic.items import plain
from metrics.automatic.metric import Floats, ratio
from metrics.automatic.ngrams import Integers, ngram_totals
from metrics.automatic.parameters import Integer
from metrics.automatic.scores.bleu import OnBleuTokens
from metrics.automatic.tokenizers import Tokenizer
from metrics.i18n import gettext_noop

# An output two thirds as long as the references loses half its score.
BREVITY = math.log(0.5) / math.log(2 / 3) ** 2


class Nist(OnBleuTokens):
    name = "nist"
    summary = gettext_noop("n-gram precision that favours informative n-grams")
    limits = (0, math.inf)

    order = Integer(5, 1, 9, gettext_noop("the longest n-gram"))

    def statistics(self, batch: Batch) -> NDArray:
        """The mean reference length, then the information matched and the n-grams, by order."""
        overlap = batch.overlap(self.tokenizer)
        information, starts = batch.panel.once(_information, self.tokenizer, self.order)
        matched = []
        for order, row in enumerate(information[:, starts[batch.start] : starts[batch.stop]], 1):
            counts = overlap.counts(order)
            numbers = counts.starting_at
            weights = np.zeros(counts.bounds[-1] + 1)
            # The last positions may be too near the end to start an n-gram.
            numbers = numbers[overlap.is_reference_token[: len(numbers)]]
            weights[numbers] = row[: len(numbers)]
            matched.append(counts.by_item(counts.clipped() * weights[1:]))
        lengths = overlap.output_lengths
        mean_length = overlap.reference_lengths.sum(axis=1) / batch.has_reference.sum(axis=1)
        return np.dstack(
            [
                np.broadcast_to(mean_length[:, None], lengths.shape),
                *matched,
                ngram_totals(lengths, self.order),
            ]
        )

    def aggregate(self, totals: Floats) -> Floats:
        information, ngrams = np.split(totals[..., 1:], 2, axis=-1)
        shortfall = np.maximum(ratio(totals[..., 0], ngrams[..., 0]), 1)
        return ratio(information, ngrams).sum(axis=-1) * np.exp(BREVITY * np.log(shortfall) ** 2)


def _information(panel: Panel, tokenizer: Tokenizer, longest: int) -> tuple[Floats, Integers]:
    """The bits in the n-gram at each token of the references, by order; and each item's start.

    That is log2 of how often its first n - 1 tokens occur over how often it does, in all the
    references together. Items that this panel's systems lack count too, or else the same output
    would be worth more in one system than in another.
    """
    rows = set(panel.rows.tolist())
    lacking = [item for row, item in enumerate(panel.corpus.items) if row not in rows]
    items = [*panel.items, *(panel.without_own_reference(each) for each in lacking if each.outputs)]
    texts = (plain(text) for item in items for text in item.references.values())
    ids, lengths = panel.corpus.vocabulary.encode(tokenizer, texts, panel.corpus.language.words)
    positions = np.flatnonzero(ids)
    information = np.zeros((longest, len(positions)))
    tokens = np.arange(len(positions))
    grams = np.zeros(len(positions), np.int64)
    context = np.full(len(positions), len(positions))
    for offset, row in enumerate(information):
        last = ids[positions[tokens] + offset]
        # What goes on from an n-gram that occurs once can hold no information.
        kept = (last > 0) & (context > 1)
        tokens, keys = tokens[kept], grams[kept] * (ids.max() + 1) + last[kept]
        _keys, grams, counts = np.unique(keys, return_inverse=True, return_counts=True)
        row[tokens] = np.log2(context[kept] / counts[grams])
        context = counts[grams]
    first_texts = np.cumsum([0, *(len(item.references) for item in panel.items)])
    return information, np.append(0, np.cumsum(lengths))[first_texts]
