"""A few items at a time, laid out as arrays, with the work that metrics share."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from metrics.automatic.corpus import Panel, Shared
from metrics.automatic.items import Text, plain, split
from metrics.automatic.ngrams import Overlap
from metrics.automatic.tokenizers import Tokenizer
from metrics.text import Language, Passage

# Enough to keep numpy busy, and little enough for the arrays to stay in the processor's cache.
BATCH_CHARACTERS = 200_000


class Batch(Shared):
    """Consecutive items of a panel. Arrays over them are indexed by item first."""

    def __init__(self, panel: Panel, start: int, stop: int) -> None:
        self.panel = panel
        self.corpus = panel.corpus
        self.systems = panel.systems
        self.start, self.stop = start, stop
        self.items = panel.items[start:stop]
        self.outputs = [[item.outputs[name] for name in self.systems] for item in self.items]
        self.references = [list(item.references.values()) for item in self.items]
        self.words = cache(self.corpus.language.words)
        self._split = cache(split)

    @cached_property
    def has_reference(self) -> NDArray[np.bool_]:
        """By item and place: items with fewer references than others leave places empty."""
        counts = np.array([len(each) for each in self.references])
        return np.arange(counts.max()) < counts[:, None]

    def passage(self, text: Text, language: Language | None = None) -> Passage:
        if isinstance(text, Passage):
            return text
        return self._split(text, language or self.corpus.language)

    def tokens(self, tokenizer: Tokenizer, texts: Iterable[Text]) -> list[list[int]]:
        """A number for each text's tokens, the same for the same token throughout the run."""
        return self.corpus.vocabulary.numbers(tokenizer, map(plain, texts), self.words)

    def overlap(self, tokenizer: Tokenizer) -> Overlap:
        return self.once(_overlap, tokenizer)

    def remark(self, message: str, where: NDArray[np.bool_], **values: Hashable) -> None:
        """Warns of the outputs marked in an array by item and system."""
        for row, column in np.argwhere(where).tolist():
            key, system = self.items[row].key, self.systems[column]
            self.corpus.remarks.count(message, key, system=system, **values)


def batches(panel: Panel) -> Iterator[Batch]:
    start = size = 0
    for stop, item in enumerate(panel.items, 1):
        references = [len(plain(text)) + 1 for text in item.references.values()]
        outputs = [len(plain(item.outputs[name])) for name in panel.systems]
        # A short output still has a count for every n-gram of the references.
        size += max(sum(outputs), max(references, default=0) * len(outputs)) + sum(references)
        if size >= BATCH_CHARACTERS or stop == len(panel.items):
            yield Batch(panel, start, stop)
            start, size = stop, 0


def _overlap(batch: Batch, tokenizer: Tokenizer) -> Overlap:
    places = batch.has_reference.shape[1]
    texts: list[Text] = []
    for references in batch.references:
        texts += references + [""] * (places - len(references))
    for outputs in batch.outputs:
        texts += outputs
    ids, lengths = batch.corpus.vocabulary.encode(tokenizer, map(plain, texts), batch.words)
    return Overlap(ids, lengths, len(batch.items), places)
