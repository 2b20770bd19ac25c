"""Counting, comparing and cutting characters."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

import regex

Span = tuple[int, int]

# What a reader sees as one character: a letter with its marks, an emoji sequence, a flag.
# Flags come first because \X counts back through all earlier flags to pair their halves.
GRAPHEME = r"\p{Regional_Indicator}{2}[\p{M}\p{Emoji_Modifier}\u200c\u200d]*|\X"

_GRAPHEME = regex.compile(GRAPHEME)
_MARK_RUN = regex.compile(r"([\p{M}\uff9e\uff9f]{200})")
_PAUSES = [regex.compile(r"(?r)[\n。]"), regex.compile(r"(?r)[\s、，！？；,!?;]")]
# Libraries written in C stop at a NUL, and cannot be sent half of a surrogate pair.
_UNSENDABLE = re.compile("[\0\ud800-\udfff]")


def unify_line_ends(text: str) -> str:
    """The text with Windows and old Mac line ends as line feeds, and nothing else changed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def length(text: str) -> int:
    """The number of code points in the NFC form, line breaks not counted."""
    return len(normalize("NFC", text)) - text.count("\n") - text.count("\r")


def normalize(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Unicode normalization, in linear time: Python sorts a run of marks in quadratic time."""
    if len(text) < 5000 or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, part) for part in _MARK_RUN.split(text))


def end_within(text: str, limit: int) -> int:
    """Where the longest start of the text ends that has whole characters and fits the limit."""
    used = end = 0
    for grapheme in _GRAPHEME.finditer(text):
        size = length(grapheme[0])
        used += size
        if used > limit:
            break
        if size:
            end = grapheme.end()
    return end


def trim(text: str, start: int, end: int) -> Span | None:
    """The span without the white space at its ends, or None where it holds nothing else."""
    part = text[start:end]
    kept = part.strip()
    start += len(part) - len(part.lstrip())
    return (start, start + len(kept)) if kept else None


def sendable(text: str) -> str:
    """The text with a space for each character that would truncate it or crash a tokenizer."""
    return _UNSENDABLE.sub(" ", text)


def pieces(text: str, size: int) -> Iterator[str]:
    """The whole text in pieces of at most `size`, each ending at the firmest pause in reach."""
    start = 0
    while len(text) - start > size:
        found = (pause.search(text, start, start + size) for pause in _PAUSES)
        end = next((match.end() for match in found if match), start + size)
        yield text[start:end]
        start = end
    yield text[start:]
