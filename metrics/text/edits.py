"""The fewest insertions, deletions and replacements that turn one text into another."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from metrics.text.characters import GRAPHEME, normalize
from metrics.text.language import Language

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"
_SHOWN_PIECES = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|{GRAPHEME}", regex.V1)


class Edits(NamedTuple):
    insertions: int
    deletions: int
    replacements: int
    # Of the text before it was edited, in the same unit.
    size: int

    @property
    def rate(self) -> float:
        """An empty text has no length to take a share of: whatever is written into it is 1."""
        total = self.insertions + self.deletions + self.replacements
        return total / self.size if self.size else float(total > 0)


def count_edits(before: str, after: str, words_of: Language | None = None) -> Edits:
    """In that language's words, or else in the characters that `length` counts."""
    old, new = (_units(text, words_of) for text in (before, after))
    counts = Counter(each.tag for each in Levenshtein.editops(old, new))
    return Edits(counts["insert"], counts["delete"], counts["replace"], len(old))


def _units(text: str, language: Language | None) -> str | list[str]:
    text = normalize("NFC", text)
    return language.words(text) if language else text.replace("\n", "")


def changes(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Both texts in matching stretches, for reading. A stretch that was kept is the same twice."""
    old, new = _SHOWN_PIECES.findall(before), _SHOWN_PIECES.findall(after)
    old_at = new_at = 0
    for old_start, new_start, size in Levenshtein.editops(old, new).as_matching_blocks():
        if (old_start, new_start) != (old_at, new_at):
            yield "".join(old[old_at:old_start]), "".join(new[new_at:new_start])
        if kept := "".join(old[old_start : old_start + size]):
            yield kept, kept
        old_at, new_at = old_start + size, new_start + size
