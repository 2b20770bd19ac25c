"""Longest common subsequences, for ROUGE-L.

Summary-level ROUGE-L depends on which of several equally long subsequences is taken, so it
cannot use a library's. A column of the usual table is one integer here, with a bit for each word
of the reference, clear where the table rises (Crochemore et al. 2001).
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from rapidfuzz.distance import LCSseq

common_length = LCSseq.similarity

# The most columns held at once. Beyond it they are computed again on the way back.
MOST_COLUMNS = 1024


class SentenceMatcher:
    """A reference's sentences, ready to be matched with those of many outputs."""

    def __init__(self, sentences: Sequence[list[int]]) -> None:
        self.sentences = [each for each in sentences if each]
        self.size = sum(map(len, self.sentences))
        self._places: dict[int, dict[int, int]] = {}

    def hits(self, output: Sequence[list[int]]) -> int:
        """The reference's words that lie on a longest common subsequence with some sentence.

        No word counts more often than the output has it.
        """
        if len(self.sentences) == len(output) == 1:
            return common_length(self.sentences[0], output[0])
        found: list[int] = []
        for number, sentence in enumerate(self.sentences):
            places = self._places_in(number)
            everywhere = (1 << len(sentence)) - 1
            taken: set[int] = set()
            for other in output:
                _trace([places.get(token, 0) for token in other], everywhere, everywhere, taken)
            found += [sentence[place] for place in taken]
        return (Counter(found) & Counter(chain.from_iterable(output))).total()

    def _places_in(self, number: int) -> dict[int, int]:
        if number not in self._places:
            places = self._places[number] = {}
            for place, token in enumerate(self.sentences[number]):
                places[token] = places.get(token, 0) | 1 << place
        return self._places[number]


def _trace(masks: list[int], column: int, open_places: int, taken: set[int]) -> int:
    """Walks the table back from its end, adds the places matched, and returns those still open.

    As in rouge-score, it takes a match wherever it meets one, and on a tie steps back in the
    reference.
    """
    if len(masks) > MOST_COLUMNS:
        half, middle = len(masks) // 2, column
        for mask in masks[:half]:
            gained = middle & mask
            middle = (middle + gained) | (middle - gained)
        open_places = _trace(masks[half:], middle, open_places, taken)
        return _trace(masks[:half], column, open_places, taken)
    columns = []
    for mask in masks:
        gained = column & mask
        column = (column + gained) | (column - gained)
        columns.append(column)
    for mask in reversed(masks):
        reach = ((mask | ~columns.pop()) & open_places).bit_length()
        if not reach:
            return 0
        if mask >> (reach - 1) & 1:
            reach -= 1
            taken.add(reach)
        open_places = (1 << reach) - 1
    return open_places
