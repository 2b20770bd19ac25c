"""A text with its sentences, and the two ways of shortening it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from metrics.text.characters import Span, end_within, length, trim

UNITS = ("sentence", "character")


@dataclass(frozen=True)
class Passage:
    """A text, the offsets of its sentences, and its headline, which is no part of the text."""

    text: str
    spans: Sequence[Span]
    title: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "spans", tuple((start, end) for start, end in self.spans))

    @property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def size(self, unit: str) -> int:
        return len(self.spans) if unit == "sentence" else length(self.text)

    def extract(self, numbers: Iterable[int]) -> "Passage":
        text, spans, previous = "", [], 0
        for number in sorted(set(numbers)):
            start, end = self.spans[number - 1]
            if text:
                text += "\n" if "\n" in self.text[previous:start] else " " * text[-1].isascii()
            spans.append((len(text), len(text) + end - start))
            text += self.text[start:end]
            previous = end
        return Passage(text, tuple(spans))

    def cut(self, unit: str, limit: int) -> "Passage":
        if self.size(unit) <= limit:
            return self
        stop = self.spans[limit - 1][1] if unit == "sentence" else end_within(self.text, limit)
        kept = (trim(self.text, start, min(end, stop)) for start, end in self.spans if start < stop)
        return replace(self, text=self.text[:stop], spans=tuple(filter(None, kept)))
