"""From scored sentences to a summary within a limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from metrics.text import Passage, length


@dataclass(frozen=True)
class Summary:
    """A baseline's output, and the source's sentences (from 1) that it holds, whole or in part."""

    passage: Passage
    sentence_numbers: list[int]


def take_best(source: Passage, scores: Sequence[int | Fraction], unit: str, limit: int) -> Summary:
    """The best sentences until they reach the limit, in the text's order, less any excess."""
    sentences = source.sentences
    numbers = []
    used = 0
    # The sort is stable, so a tie goes to the earlier sentence.
    for place in sorted(range(len(sentences)), key=scores.__getitem__, reverse=True):
        if used >= limit:
            break
        numbers.append(place + 1)
        used += 1 if unit == "sentence" else length(sentences[place])
    passage = source.extract(numbers).cut(unit, limit)
    return Summary(passage, sorted(numbers)[: len(passage.spans)])
