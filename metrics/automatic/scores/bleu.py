"""BLEU (Papineni et al. 2002), with the tokenizers and smoothing of sacrebleu."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Panel
from metrics.automatic.metric import Floats, Metric, ratio
from metrics.automatic.ngrams import ngram_totals
from metrics.automatic.parameters import Choice, Integer, Switch
from metrics.automatic.tokenizers import Tokenizer
from metrics.i18n import gettext_noop
from metrics.text import Language
from metrics.text.scripts import Writing


def _usual_tokens(language: Language) -> str:
    if language.code == "zh":
        return "zh"
    return {Writing.UNSPACED: "char", Writing.MIXED: "mixed"}.get(language.writing, "13a")


class OnBleuTokens(Metric):
    tokenize = Choice(
        _usual_tokens,
        ("13a", "zh", "char", "mixed", "intl", "none", "words"),
        gettext_noop(
            "the tokens; by default zh for Chinese, char for other scripts without spaces, and "
            "13a otherwise"
        ),
    )
    lowercase = Switch(gettext_noop("ignore case"))

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.tokenize, self.lowercase)

    def facts(self, panel: Panel) -> dict[str, str]:
        return self.tokenizer.facts(self.language)


class Bleu(OnBleuTokens):
    name = "bleu"
    summary = gettext_noop("n-gram precision with a penalty for brevity")
    limits = (0, 100)

    order = Integer(4, 1, 9, gettext_noop("the longest n-gram"))
    smooth = Choice(
        "exp", ("exp", "floor", "add-k", "none"), gettext_noop("for orders with no match")
    )
    effective_order = Switch(
        gettext_noop("skip orders longer than the output; true for single segments")
    )

    def for_items(self) -> Self:
        return self if "effective_order" in self.given else self.with_values(effective_order=True)

    def statistics(self, batch: Batch) -> NDArray:
        """The reference length, then the matches of each order, then the n-grams of each."""
        overlap = batch.overlap(self.tokenizer)
        lengths, choices = overlap.output_lengths, overlap.reference_lengths[:, None]
        # Twice the distance, and one more for the longer of two that are equally near.
        distance = 2 * abs(choices - lengths[..., None]) + (choices > lengths[..., None])
        nearest = np.where(batch.has_reference[:, None], distance, np.inf).argmin(axis=2)
        counts = [overlap.counts(order) for order in range(1, self.order + 1)]
        return np.dstack(
            [
                np.take_along_axis(overlap.reference_lengths, nearest, axis=1),
                *(each.by_item(each.clipped()) for each in counts),
                ngram_totals(lengths, self.order),
            ]
        )

    def aggregate(self, totals: Floats) -> Floats:
        matches, ngrams = np.split(totals[..., 1:], 2, axis=-1)
        brevity = np.exp(np.minimum(1 - ratio(totals[..., 0], ngrams[..., 0]), 0))
        any_match = matches.any(axis=-1)
        if self.smooth == "add-k":
            beyond_words = np.arange(self.order) > 0
            matches, ngrams = matches + beyond_words, ngrams + beyond_words
        elif self.smooth == "floor":
            matches = np.where(matches == 0, 0.1, matches)
        elif self.smooth == "exp":
            matches = np.where(matches == 0, 0.5 ** np.cumsum(matches == 0, axis=-1), matches)
        used = (ngrams > 0) | (not self.effective_order)
        product = np.where(used, ratio(matches, ngrams), 1).prod(axis=-1)
        return 100 * any_match * brevity * product ** ratio(1, used.sum(axis=-1))
