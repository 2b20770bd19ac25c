"""chrF and chrF++ (Popović 2015, 2017), as sacrebleu computes them."""

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.metric import Floats, Metric, best_reference, f_measure, ratio
from metrics.automatic.ngrams import Overlap, ngram_totals
from metrics.automatic.parameters import Integer, Number, Switch
from metrics.automatic.tokenizers import Tokenizer
from metrics.i18n import gettext_noop


class Chrf(Metric):
    name = "chrf"
    summary = gettext_noop("F-score of character n-grams")
    limits = (0, 100)

    char_order = Integer(6, 1, 12, gettext_noop("the longest n-gram of characters"))
    word_order = Integer(0, 0, 9, gettext_noop("the longest n-gram of words; 2 gives chrF++"))
    beta = Number(2, 0.1, 10, gettext_noop("the weight of recall against precision"))
    lowercase = Switch(gettext_noop("ignore case"))
    whitespace = Switch(gettext_noop("count white space as characters"))

    def statistics(self, batch: Batch) -> NDArray:
        """Against the best reference: for each order, its n-grams, the output's and the shared."""
        characters = Tokenizer("char-and-space" if self.whitespace else "char", self.lowercase)
        counts = _counts(batch.overlap(characters), self.char_order)
        if self.word_order:
            words = _counts(batch.overlap(Tokenizer("chrf", self.lowercase)), self.word_order)
            counts = np.concatenate([counts, words], axis=-1)
        counts = counts.reshape(*counts.shape[:3], -1)
        best = best_reference(batch, self.aggregate(counts))
        return np.take_along_axis(counts, best[..., None], axis=2)[:, :, 0]

    def aggregate(self, totals: Floats) -> Floats:
        in_reference, in_output, shared = np.split(totals, 3, axis=-1)
        orders = (in_output > 0).sum(axis=-1)
        # Added strictly in order, as sacrebleu does: rounding decides between tied references.
        precision = ratio(ratio(shared, in_output).cumsum(axis=-1)[..., -1], orders)
        recall = ratio(ratio(shared, in_reference).cumsum(axis=-1)[..., -1], orders)
        return 100 * f_measure(precision, recall, self.beta)


def _counts(overlap: Overlap, longest: int) -> NDArray:
    """By item, system, reference, kind of count and order."""
    shared = np.stack([overlap.counts(order).shared() for order in range(1, longest + 1)], -1)
    in_reference = ngram_totals(overlap.reference_lengths, longest)[:, None]
    # An order that the reference is too short for does not count against the output.
    in_output = ngram_totals(overlap.output_lengths, longest)[:, :, None] * (in_reference > 0)
    return np.stack(np.broadcast_arrays(in_reference, in_output, shared), axis=-2)
