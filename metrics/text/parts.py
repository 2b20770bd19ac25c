"""A summary made of marked parts of its source. The judge's page has the same rules."""

from collections.abc import Iterable, Sequence

from metrics.text.characters import Span, trim
from metrics.text.conversations import within_turns
from metrics.text.passage import Passage

# A part that starts with one of these takes no space before it.
CLOSING_MARKS = ".,;:!?)]}%…’”»।॥،؛؟"


def word_gap(language_code: str) -> str:
    return "" if language_code in ("ja", "zh", "yue") else " "


def tidy_parts(text: str, spans: Iterable[Span]) -> list[Span]:
    """In the text's order, without white space at their ends, and as one wherever they meet."""
    parts: list[Span] = []
    for start, end in sorted(filter(None, (trim(text, *span) for span in spans))):
        if parts and start <= parts[-1][1]:
            parts[-1] = (parts[-1][0], max(end, parts[-1][1]))
        else:
            parts.append((start, end))
    return within_turns(text, parts)


def join_parts(source: Passage, parts: Sequence[Span], gap: str) -> str:
    """A line break is kept only after a whole sentence, so that one can be spliced across lines."""
    text, sentence_ends = source.text, {end for _start, end in source.spans}
    pieces, previous = [], None
    for start, end in parts:
        if previous in sentence_ends and "\n" in text[previous:start]:
            pieces.append("\n")
        elif previous is not None and text[start] not in CLOSING_MARKS:
            pieces.append(gap)
        pieces.append(text[start:end])
        previous = end
    return "".join(pieces)
