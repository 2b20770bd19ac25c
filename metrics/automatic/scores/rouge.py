"""ROUGE (Lin 2004), as rouge-score computes it, and over the words of any language."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Panel
from metrics.automatic.metric import Metric, as_mean, best_reference, f_measure, ratio
from metrics.automatic.parameters import Choice, Switch
from metrics.automatic.subsequences import SentenceMatcher, common_length
from metrics.automatic.tokenizers import Tokenizer
from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.text.scripts import Writing

# What is shared, by item, system and reference; the outputs' sizes; the references' sizes.
Sizes = tuple[NDArray, NDArray, NDArray]


class Rouge(Metric):
    measure = Choice(
        "f", ("f", "precision", "recall"), gettext_noop("of the reference with the best F")
    )
    tokenize = Choice(
        lambda each: "ascii" if (each.code, each.writing) == ("en", Writing.SPACED) else "words",
        ("ascii", "words"),
        gettext_noop("runs of a-z and 0-9 (the default for English), or the language's words"),
    )
    stem = Switch(gettext_noop("apply Porter's stemmer; English only"))

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if self.stem and self.language.code != "en":
            cause = _("“%(metric)s” can stem English only.") % {"metric": self.name}
            raise InputError(Problem(cause, _("Leave out “stem=true”.")))
        fold = self.language.fold if self.tokenize == "words" else None
        self.tokenizer = Tokenizer(self.tokenize, stem=self.stem, fold=fold)

    def facts(self, panel: Panel) -> dict[str, str]:
        return self.tokenizer.facts(self.language)

    def sizes(self, batch: Batch) -> Sizes:
        raise NotImplementedError

    def statistics(self, batch: Batch) -> NDArray:
        shared, outputs, references = self.sizes(batch)
        precision, recall = ratio(shared, outputs[..., None]), ratio(shared, references[:, None])
        f = f_measure(precision, recall)
        values = {"f": f, "precision": precision, "recall": recall}[self.measure]
        return as_mean(np.take_along_axis(values, best_reference(batch, f), axis=2)[..., 0])


class Rouge1(Rouge):
    name = "rouge1"
    summary = gettext_noop("words shared with the best reference")
    order: ClassVar[int] = 1

    def sizes(self, batch: Batch) -> Sizes:
        overlap = batch.overlap(self.tokenizer)
        outputs, references = (
            np.maximum(lengths - self.order + 1, 0)
            for lengths in (overlap.output_lengths, overlap.reference_lengths)
        )
        return overlap.counts(self.order).shared(), outputs, references


class Rouge2(Rouge1):
    name = "rouge2"
    summary = gettext_noop("pairs of words shared with the best reference")
    order = 2


class RougeL(Rouge):
    name = "rougel"
    summary = gettext_noop("the longest common subsequence with the best reference")

    def sizes(self, batch: Batch) -> Sizes:
        overlap = batch.overlap(self.tokenizer)
        references, outputs = overlap.strings
        items, places = batch.has_reference.shape
        systems = len(batch.systems)
        shared = [
            common_length(output, reference)
            for row in range(items)
            for output in outputs[row * systems : (row + 1) * systems]
            for reference in references[row * places : (row + 1) * places]
        ]
        by_item = np.reshape(shared, (items, systems, places))
        return by_item, overlap.output_lengths, overlap.reference_lengths


class RougeLsum(Rouge):
    name = "rougelsum"
    summary = gettext_noop("ROUGE-L sentence by sentence")

    def facts(self, panel: Panel) -> dict[str, str]:
        return super().facts(panel) | {"sentences": panel.sentence_signature}

    def sizes(self, batch: Batch) -> Sizes:
        items, places = batch.has_reference.shape
        shared = np.zeros((items, len(batch.systems), places))
        output_sizes, reference_sizes = np.zeros(shared.shape[:2]), np.zeros((items, places))
        for row, (outputs, references) in enumerate(
            zip(batch.outputs, batch.references, strict=True)
        ):
            texts = [
                batch.tokens(self.tokenizer, batch.passage(text).sentences)
                for text in (*references, *outputs)
            ]
            count, sizes = len(references), [sum(map(len, each)) for each in texts]
            reference_sizes[row, :count], output_sizes[row] = sizes[:count], sizes[count:]
            shared[row, :, :count] = list(map(SentenceMatcher(texts[:count]).hits, texts[count:]))
        return shared, output_sizes, reference_sizes
