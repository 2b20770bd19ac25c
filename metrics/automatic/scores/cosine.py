"""TSC's content-based score: the cosine between tf·idf vectors of content words."""

import math
from collections import Counter
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Corpus, Panel
from metrics.automatic.items import plain
from metrics.automatic.metric import Floats, Metric, as_mean, mean_over_references
from metrics.automatic.parameters import Name
from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop

NO_WEIGHT = gettext_noop(
    "Outputs of “%(system)s” have a cosine of 0 because they have no content word, or only words "
    "that are in every document of the background. Count: %(count)d (%(items)s)."
)
# Enough different words to tell a background in another language from a small one.
FEWEST_WORDS_TO_JUDGE = 20
LEAST_KNOWN_SHARE = 0.25


class Cosine(Metric):
    name = "cosine"
    summary = gettext_noop(
        "tf·idf similarity of content words (TSC), to each reference and as their mean"
    )
    inputs = ("references", "background")

    reference = Name(gettext_noop("score against this reference alone"))

    def facts(self, panel: Panel) -> dict[str, str]:
        return {"background": panel.corpus.background.digest, "words": self.language.signature}

    def reference_counts(self, panel: Panel) -> set[int]:
        return super().reference_counts(panel) if self.reference is None else {1}

    def companions(self, corpus: Corpus) -> list[Self]:
        if self.reference is not None or self.claims or len(corpus.reference_names) < 2:
            return []
        return [self.with_values(reference=name) for name in corpus.reference_names]

    def applies_to(self, panel: Panel) -> bool:
        known = panel.corpus.reference_names
        if self.reference is not None and self.reference not in known:
            cause = _("No reference is called “%(name)s”.") % {"name": self.reference}
            raise InputError(Problem(cause, suggest(self.reference, known)))
        return self.reference is None or self.reference in panel.reference_names

    def statistics(self, batch: Batch) -> NDArray:
        cosines = batch.once(_cosines)
        if self.reference is not None:
            chosen = np.zeros_like(batch.has_reference)
            chosen[batch.has_reference] = [
                name == self.reference for item in batch.items for name in item.references
            ]
            cosines = np.where(chosen[:, None], cosines, math.nan)
        return as_mean(mean_over_references(cosines))


def _cosines(batch: Batch) -> Floats:
    """By item, system and reference."""
    background, language = batch.corpus.background, batch.corpus.language
    idf = cache(background.idf)

    @cache
    def unit_vector(text: str) -> dict[str, float]:
        counts = Counter(language.content_words(text))
        weights = {word: count * idf(word) for word, count in counts.items()}
        norm = math.hypot(*weights.values())
        return {word: weight / norm for word, weight in weights.items() if weight}

    items, places = batch.has_reference.shape
    cosines = np.full((items, len(batch.systems), places), math.nan)
    weightless = np.zeros(cosines.shape[:2], bool)
    words: set[str] = set()
    for row in range(items):
        references = [unit_vector(plain(text)) for text in batch.references[row]]
        words.update(*references)
        for column, text in enumerate(map(plain, batch.outputs[row])):
            output = unit_vector(text)
            weightless[row, column] = not output and bool(text.strip())
            cosines[row, column, : len(references)] = [_dot(output, each) for each in references]
    batch.remark(NO_WEIGHT, weightless)
    known = sum(word in background.frequencies for word in words)
    if not batch.start and FEWEST_WORDS_TO_JUDGE <= len(words) > known / LEAST_KNOWN_SHARE:
        cause = _("The background lacks most of the references' words, so their idf says little.")
        remedy = _(
            "Give a larger background, in the language of the outputs: with --background, or as a "
            "campaign’s setting “background”."
        )
        batch.corpus.remarks.add(Problem(cause, remedy))
    return cosines


def _dot(one: dict[str, float], other: dict[str, float]) -> float:
    # fsum gives the same last digit in whatever order the set comes.
    return min(math.fsum([one[word] * other[word] for word in one.keys() & other.keys()]), 1.0)
