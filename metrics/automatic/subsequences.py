"""Longest common subsequences, for ROUGE-L.

Summary-level ROUGE-L depends on which of several equally long subsequences is taken, so it
cannot use a library's. A column of the usual table is one integer here, with a bit for each word
of the references, clear where the table rises. Many sentences lie side by side in that integer,
so one step of arithmetic advances all their tables.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, pairwise

from rapidfuzz.distance import LCSseq

common_length = LCSseq.similarity

Sentences = Sequence[list[int]]
# A word of a reference: the reference's place, and the token.
Word = tuple[int, int]

# Bounds on memory. Beyond the most columns, they are computed again on the way back.
MOST_BITS = 4096
MOST_COLUMNS = 1024

_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_DIGITS_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")


class SentenceMatcher:
    """An item's references, ready to be matched with many outputs."""

    def __init__(self, references: Sequence[Sentences]) -> None:
        self._references = references

    def hits(self, output: Sentences) -> list[int]:
        """For each reference, its words on a longest common subsequence with some sentence.

        No word counts more often than the output has it.
        """
        if len(output) == 1 and all(len(each) == 1 for each in self._references):
            return [common_length(each[0], output[0]) for each in self._references]
        available = Counter(chain.from_iterable(output))
        found = Counter(chain.from_iterable(strip.matched(output) for strip in self._strips))
        hits = [0] * len(self._references)
        for (place, token), count in found.items():
            hits[place] += min(count, available[token])
        return hits

    @cached_property
    def _strips(self) -> list["_Strip"]:
        layouts: list[list[Word | None]] = []
        for place, sentences in enumerate(self._references):
            for sentence in filter(None, sentences):
                if not layouts or len(layouts[-1]) + len(sentence) > MOST_BITS:
                    layouts.append([None])
                layouts[-1] += [*((place, token) for token in sentence), None]
        return [_Strip(layout) for layout in layouts]


class _Strip:
    """Sentences side by side, with a gap around each that stops carries and borrows."""

    def __init__(self, layout: list[Word | None]) -> None:
        self._layout = layout
        self._bytes = (len(layout) + 7) // 8
        masks: dict[int, int] = {}
        for bit, word in enumerate(layout):
            if word:
                masks[word[1]] = masks.get(word[1], 0) | 1 << bit
        self._masks = masks
        self._words = sum(masks.values())
        # The way back runs down the bits, but a borrow runs up them, so it works in a mirror.
        self._mirrored_masks = {token: self._mirror(mask) for token, mask in masks.items()}
        self._mirrored_words = words = self._mirror(self._words)
        self._gaps = (words << 1) & ~words
        self._last_words = words & ~(words << 1)

    def matched(self, output: Sentences) -> Iterator:
        taken = 0
        known = self._masks
        for sentence in output:
            # Of a run of words that no reference has, only the first can move the way back.
            tokens = [
                token
                for before, token in pairwise([-1, *sentence])
                if token in known or before in known
            ]
            taken |= self._trace(tokens, self._words, self._mirrored_words)[0]
        flags = f"{taken:0{8 * self._bytes}b}".encode().translate(_DIGITS_AS_FLAGS)
        return compress(self._layout, flags)

    def _mirror(self, bits: int) -> int:
        return int.from_bytes(
            bits.to_bytes(self._bytes, "little").translate(_MIRRORED_BYTES), "big"
        )

    def _columns(self, tokens: list[int], column: int) -> Iterator[int]:
        masks, words = self._masks, self._words
        for token in tokens:
            if token in masks:
                gained = column & masks[token]
                column = ((column + gained) | (column - gained)) & words
            yield column

    def _trace(self, tokens: list[int], column: int, ahead: int) -> tuple[int, int]:
        """Walks the tables back from their ends. Gives the words taken, and those still ahead.

        As in rouge-score, it takes a match wherever it meets one, and on a tie steps back in the
        reference. So in each column it goes as far as the first match or rise.
        """
        if len(tokens) > MOST_COLUMNS:
            first, second = tokens[: len(tokens) // 2], tokens[len(tokens) // 2 :]
            [middle] = deque(self._columns(first, column), maxlen=1)
            late, ahead = self._trace(second, middle, ahead)
            early, ahead = self._trace(first, column, ahead)
            return early | late, ahead
        masks, gaps, last_words = self._mirrored_masks, self._gaps, self._last_words
        taken, previous = 0, -1
        columns = list(self._columns(tokens, column))
        for token, column in zip(reversed(tokens), reversed(columns), strict=True):
            if column != previous:
                previous, rises = column, self._mirror(column ^ self._words)
            mask = masks.get(token, 0)
            stops = (mask | rises) & ahead | gaps
            borrowed = stops - last_words
            reached = (stops ^ borrowed) & ahead
            matched = reached & stops & mask
            taken |= matched
            ahead ^= reached & borrowed | matched
        return taken, ahead
