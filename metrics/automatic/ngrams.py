"""Counts the n-grams that outputs share with their references, for a whole batch at once.

Only an n-gram of an item's own references can match, so only those get a number. An n-gram is
an (n - 1)-gram and a token, and its number is looked up by that pair; 0 is "in no reference".
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

# Up to this many possible keys, a table with a place for each beats a binary search.
LARGEST_TABLE = 1 << 23


@dataclass(frozen=True)
class Counts:
    """How often each text has each n-gram of one order. N-grams are sorted by their item."""

    references: NDArray[np.int32]  # by place and n-gram
    outputs: NDArray[np.int32]  # by system and n-gram
    bounds: Integers  # where each item's n-grams start, and where the last one's end
    starting_at: Integers  # the n-gram's number, from 1, at each position of the references

    def clipped(self) -> NDArray[np.int32]:
        """Each output's counts, but no more than the reference with the most has."""
        return np.minimum(self.outputs, self.references.max(axis=0))

    def shared(self) -> NDArray:
        """The number of n-grams in common, by item, system and reference."""
        return self.by_item(np.minimum(self.outputs[:, None], self.references))

    def by_item(self, values: NDArray) -> NDArray:
        """Sums values over the n-grams (the last axis) of each item (the result's first)."""
        sums = np.zeros((*values.shape[:-1], len(self.bounds) - 1), values.dtype)
        filled = np.flatnonzero(np.diff(self.bounds))
        sums[..., filled] = np.add.reduceat(values, self.bounds[filled], axis=-1, dtype=sums.dtype)
        return np.moveaxis(sums, -1, 0)


class Overlap:
    """Takes the tokens of every item's references and then of every item's outputs."""

    def __init__(self, ids: Integers, lengths: Integers, items: int, places: int) -> None:
        self._places = places
        self._lengths = lengths
        self.reference_lengths = lengths[: items * places].reshape(items, places)
        self.output_lengths = lengths[items * places :].reshape(items, -1)
        self._systems = self.output_lengths.shape[1]
        self.is_reference_token = ids[: self.reference_lengths.sum() + items * places] > 0
        self._table = np.zeros(0, np.int32)

        rows, columns = np.indices((items, places + self._systems))
        item = self._for_each_token(rows)
        self._column = self._for_each_token(columns)
        tokens, known = self._number(ids, int(ids.max()) + 1, ids)
        width = len(known) + 1
        self._grams, known = self._number(item * width + tokens, items * width, tokens)
        bounds = np.searchsorted(known, np.arange(items + 1) * width)
        # Numbered within their item, tokens are few, which keeps the tables of pairs small.
        self._tokens = np.maximum(self._grams - bounds[item], 0)
        self._width = int(np.diff(bounds).max()) + 1
        self._counts = [self._count(bounds)]

    def counts(self, order: int) -> Counts:
        while len(self._counts) < order:
            bounds = self._counts[-1].bounds
            last = self._tokens[len(self._counts) :]
            first = self._grams[: len(last)]
            keys = first * self._width
            keys += last
            self._grams, known = self._number(keys, (bounds[-1] + 1) * self._width, last, first)
            self._counts.append(self._count(np.searchsorted(known, (bounds + 1) * self._width)))
        return self._counts[order - 1]

    @cached_property
    def strings(self) -> tuple[list[str], list[str]]:
        """The references and outputs, item by item, with a character for each token.

        Within an item, a character of an output equals one of a reference where the tokens do.
        """
        whole = self._tokens.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        ends = np.cumsum(self._lengths + 1) - 1
        spans = zip((ends - self._lengths).tolist(), ends.tolist(), strict=True)
        texts = [whole[start:end] for start, end in spans]
        return texts[: self.reference_lengths.size], texts[self.reference_lengths.size :]

    def _for_each_token(self, by_text: Integers) -> Integers:
        in_order = np.concatenate([by_text[:, : self._places], by_text[:, self._places :]], None)
        return np.repeat(in_order, self._lengths + 1)

    def _number(self, keys: Integers, size: int, *parts: Integers) -> tuple[Integers, Integers]:
        """Numbers the references' keys that have no 0 among their parts; gives those keys too."""
        end = len(self.is_reference_token)
        known = np.sort(keys[:end][np.logical_and.reduce([part[:end] > 0 for part in parts])])
        known = known[np.diff(known, prepend=-1) > 0]
        if size > LARGEST_TABLE:
            places = np.searchsorted(known, keys)
            return np.where(np.append(known, -1)[places] == keys, places + 1, 0), known
        if len(self._table) < size:
            self._table = np.zeros(min(2 * size, LARGEST_TABLE), np.int32)
        self._table[known] = np.arange(1, len(known) + 1)
        numbers = self._table.take(keys).astype(np.int64)
        self._table[known] = 0
        return numbers, known

    def _count(self, bounds: Integers) -> Counts:
        shape = (self._places + self._systems, bounds[-1] + 1)
        cells = self._column[: len(self._grams)] * shape[1]
        cells += self._grams
        counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)[:, 1:]
        small = counts.astype(np.int32)
        starting_at = self._grams[: len(self.is_reference_token)].copy()
        return Counts(small[: self._places], small[self._places :], bounds, starting_at)


def ngram_totals(lengths: Integers, order: int) -> Integers:
    """How many n-grams texts of these lengths have, along a new last axis from 1 to `order`."""
    return np.maximum(lengths[..., None] - np.arange(order), 0)
