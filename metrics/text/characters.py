"""Counting and cutting characters."""

import unicodedata
from collections.abc import Iterator

import regex

Span = tuple[int, int]

# What a reader sees as one character: a letter with its marks, an emoji sequence, a flag.
_GRAPHEME = regex.compile(r"\X")
_LAST_PAUSE = regex.compile(r"(?r)[\s。、，！？；]")


def unify_line_ends(text: str) -> str:
    """The text with Windows and old Mac line ends as line feeds, and nothing else changed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def length(text: str) -> int:
    """The number of code points in the NFC form, line breaks not counted."""
    return len(unicodedata.normalize("NFC", text)) - text.count("\n") - text.count("\r")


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


def pieces(text: str, size: int) -> Iterator[str]:
    """The whole text in pieces of at most `size`, parted between words wherever it has a pause."""
    start = 0
    while len(text) - start > size:
        pause = _LAST_PAUSE.search(text, start, start + size)
        end = pause.end() if pause else start + size
        yield text[start:end]
        start = end
    yield text[start:]
