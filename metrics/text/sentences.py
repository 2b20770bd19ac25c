"""Finding the stops that could end a sentence, and splitting at those that do."""

import re
from collections.abc import Iterator

import regex

from metrics.text import endings
from metrics.text.characters import Span, trim
from metrics.text.quotations import Quotations

_LINE = re.compile(r"[^\r\n]+")
# Unicode's stops, less the Burmese comma, with the Tibetan shad and the Greek question mark.
_STOPS = regex.compile(
    r"[[\p{Sentence_Terminal}།\u037e]--[၊]]+|(?<=\p{Greek}\p{M}?);", regex.VERSION1
)
_CLOSER = regex.compile(r"""(\s{0,2})(''|[\p{Pe}\p{Pf}\p{Pi}"'＂])""")
_STRAY_CLOSER = regex.compile(r"""[\p{Pe}]|(?:\p{Pf}|'')(?!\p{Latin})|(?<=\S)["'](?!\S)""")
# Marks and emoji that trail a stop belong to its sentence.
_TRAILER = regex.compile(r"[\p{M}\p{Emoji_Modifier}\p{Emoji_Presentation}\u200d♪…]*")
_SPACE = re.compile(r"\s*")
_LAST_WORD_CHARACTER = regex.compile(r"(?r)[\p{L}\p{N}]")
_WORD_CHARACTER = regex.compile(r"[\p{L}\p{N}]")


def lines(text: str) -> list[Span]:
    """Each line that is not blank, without the white space around it."""
    return [span for line in _LINE.finditer(text) if (span := trim(text, *line.span()))]


def split(text: str, code: str) -> list[Span]:
    """The sentences of a text in the language with this code."""
    return [
        (offset + start, offset + end)
        for offset, line_end in lines(text)
        for start, end in _split_line(text[offset:line_end], code)
    ]


def _split_line(line: str, code: str) -> Iterator[Span]:
    quotations = Quotations(line)
    ends_sentence = endings.rule_for(code, line)
    # Punctuation alone is no sentence: it stays with the words beside it.
    last_word = _LAST_WORD_CHARACTER.search(line)
    first_word = _WORD_CHARACTER.search(line)
    start = end = 0
    while first_word and last_word and (stop := _STOPS.search(line, max(end, first_word.end()))):
        end, opening = _after_closers(line, stop.end(), quotations)
        following = _skip(_SPACE, line, end)
        if following > last_word.start():
            break
        if quotations.enclose(end):
            continue
        candidate = endings.Stop(line, start, stop.start(), stop.end(), end, following, opening)
        if ends_sentence(candidate):
            yield start, end
            start = following
            first_word = _WORD_CHARACTER.search(line, start)
    yield start, len(line)


def _skip(pattern: re.Pattern[str] | regex.Pattern[str], line: str, place: int) -> int:
    found = pattern.match(line, place)
    return found.end() if found else place


def _after_closers(line: str, end: int, quotations: Quotations) -> tuple[int, int | None]:
    """The place past the marks that close after a stop, and where the last pair was opened."""
    opening = None
    end = _skip(_TRAILER, line, end)
    while closer := _CLOSER.match(line, end):
        place = closer.start(2)
        if place in quotations.opened_at:
            opening = quotations.opened_at[place]
        elif place in quotations.openings or not _STRAY_CLOSER.match(line, place):
            break
        end = closer.end()
    return end, opening
