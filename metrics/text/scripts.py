"""Whether a language, or a set of texts, parts its words with spaces."""

from collections.abc import Sequence
from enum import Enum

import regex

# Scripts whose words only a dictionary could find. Complex_Context is Thai, Lao, Khmer, Myanmar,
# the Tai scripts and Ahom.
WORDLESS = (
    r"[\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}"
    r"\p{Yi}\p{Javanese}\p{Balinese}\p{Batak}\p{Buginese}\p{Tangut}\p{Nushu}]"
)
# Tibetan marks its syllables and Katakana stands out from its neighbours, but neither has spaces.
UNSPACED = rf"[{WORDLESS}\p{{Tibetan}}\p{{Katakana}}\p{{Bopomofo}}]"
UNSPACED_CODES = {
    *("Hans", "Hant", "Hani", "Hanb", "Bopo", "Jpan", "Hira", "Kana", "Hrkt", "Yiii", "Tang"),
    *("Nshu", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Lana", "Tale", "Talu", "Tavt", "Ahom"),
    *("Java", "Bali", "Batk", "Bugi"),
}

_UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}&&\p{{L}}]", regex.VERSION1)
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_BEGINNING = 300
# Fewer texts than this share are stray lines, for which no test set changes its tokenizer.
_LEAST_SHARE = 0.05


class Writing(Enum):
    """How texts are written, as far as it decides their tokens."""

    SPACED = "spaced"
    # With spaces, but not in Latin letters as their language would have it.
    OTHER_LETTERS = "other letters"
    # Some of the texts have spaces between words, and some have none.
    MIXED = "mixed"
    UNSPACED = "unspaced"


def is_unspaced(text: str) -> bool:
    """Whether most of its first letters are of a script that is written without spaces."""
    if (start := text[:_BEGINNING]).isascii():
        return False
    return 2 * len(_UNSPACED_LETTER.findall(start)) > sum(map(str.isalpha, start))


def writing_of(texts: Sequence[str], *, expect_latin: bool) -> Writing:
    starts = [start for text in texts if any(map(str.isalpha, start := text[:_BEGINNING]))]
    unspaced = sum(map(is_unspaced, starts))
    if 2 * unspaced > len(starts):
        return Writing.UNSPACED
    if unspaced > _LEAST_SHARE * len(starts):
        return Writing.MIXED
    if expect_latin and sum(map(_is_not_latin, starts)) > _LEAST_SHARE * len(starts):
        return Writing.OTHER_LETTERS
    return Writing.SPACED


def _is_not_latin(text: str) -> bool:
    return not text.isascii() and 2 * len(_LATIN_LETTER.findall(text)) < sum(map(str.isalpha, text))
