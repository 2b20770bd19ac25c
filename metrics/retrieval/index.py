"""A tf·idf index of content words, and searching it.

A word weighs (1 + ln tf) · ln(N / df) in a document and in a query, and a document's score is the
cosine between the two: SMART's ltc.ltc.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_WORDS_AT_ONCE = 1000


class Hit(NamedTuple):
    document: str
    score: float


class Postings(NamedTuple):
    """The numbers of the documents that hold a word, rising, and how often each does."""

    documents: NDArray[np.integer]
    counts: NDArray[np.integer]


@dataclass(frozen=True)
class Catalog:
    """What a search needs to know of each document, by its number."""

    keys: Sequence[str]
    norms: NDArray[np.float64]
    # Each key's place among the sorted keys, which settles ties.
    places: NDArray[np.integer]

    def search(
        self,
        query: Sequence[str],
        postings: Mapping[str, Postings],
        depth: int,
        among: NDArray[np.integer] | None = None,
    ) -> list[Hit]:
        """The best of the documents that share a word with the query, or of those numbered `among`.

        As in trec_eval, of two with the same score the later key comes first.
        """
        size = len(self.keys)
        products, shares_a_word = np.zeros(size), np.zeros(size, bool)
        weights = []
        for word, times in sorted(Counter(query).items()):
            if word in postings:
                documents, counts = postings[word]
                idf = math.log(size / len(documents))
                weights.append((1 + math.log(times)) * idf)
                products[documents] += weights[-1] * idf * (1 + np.log(counts, dtype=float))
                shares_a_word[documents] = True
        found = np.flatnonzero(shares_a_word) if among is None else among[shares_a_word[among]]
        norms = self.norms[found] * math.hypot(*weights)
        # In single precision, scores that differ only by rounding are the ties that they should be.
        scores = (products[found] / np.where(norms > 0, norms, 1)).astype(np.float32)
        if len(found) > depth:
            contends = scores >= np.partition(scores, -depth)[-depth]
            found, scores = found[contends], scores[contends]
        best = np.lexsort((self.places[found], scores))[::-1][:depth]
        return [Hit(self.keys[found[each]], float(scores[each])) for each in best]


@dataclass(frozen=True)
class Index:
    """Word number n has the postings from `starts[n]` up to `starts[n + 1]`."""

    catalog: Catalog
    numbers: Mapping[str, int]
    starts: NDArray[np.integer]
    documents: NDArray[np.integer]
    counts: NDArray[np.integer]

    def postings(self, word: str) -> Postings:
        part = slice(*self.starts[self.numbers[word] : self.numbers[word] + 2])
        return Postings(self.documents[part], self.counts[part])

    def frequencies(self) -> dict[str, int]:
        """How many documents hold each word."""
        return dict(zip(self.numbers, np.diff(self.starts).tolist(), strict=True))

    def search(
        self, query: Sequence[str], depth: int, among: NDArray[np.integer] | None = None
    ) -> list[Hit]:
        postings = {word: self.postings(word) for word in query if word in self.numbers}
        return self.catalog.search(query, postings, depth, among)


def build_index(documents: Iterable[tuple[str, Iterable[str]]]) -> Index:
    """From each document's key and content words. It keeps no text, so they may be streamed."""
    from scipy import sparse

    numbers: dict[str, int] = defaultdict(count().__next__)
    keys, words, counts, starts = [], array("i"), array("i"), array("i", [0])
    for key, content in documents:
        counted = Counter(content)
        keys.append(key)
        words.fromlist(list(map(numbers.__getitem__, counted)))
        counts.fromlist(list(counted.values()))
        starts.append(len(words))
    parts = tuple(np.frombuffer(each, np.intc) for each in (counts, words, starts))
    by_word = sparse.csr_array(parts, shape=(len(keys), len(numbers))).tocsc()

    squares = np.zeros(len(keys))
    for first in range(0, len(numbers), _WORDS_AT_ONCE):
        bounds = by_word.indptr[first : first + _WORDS_AT_ONCE + 1]
        part, frequencies = slice(bounds[0], bounds[-1]), np.diff(bounds)
        weights = 1 + np.log(by_word.data[part], dtype=float)
        weights *= np.repeat(np.log(len(keys) / frequencies), frequencies)
        squares += np.bincount(by_word.indices[part], np.square(weights, out=weights), len(keys))
    places = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
    catalog = Catalog(keys, np.sqrt(squares), places)
    return Index(catalog, dict(numbers), by_word.indptr, by_word.indices, by_word.data)
