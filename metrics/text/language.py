"""What every language can do, with the rules for those that have no module of their own."""

import unicodedata
from dataclasses import dataclass

import regex

from metrics.text.characters import Span, trim

_WORD = regex.compile(r"\w+(?:['’]\w+)*")
_TOKEN = regex.compile(rf"{_WORD.pattern}|\S")
_LINE = regex.compile(r"[^\r\n]+")


@dataclass(frozen=True)
class Language:
    """A language's sentences and words. Get one from `get_language`; threads may share it."""

    tag: str
    direction: str = "ltr"

    @property
    def code(self) -> str:
        return self.tag.partition("-")[0]

    @property
    def signature(self) -> str:
        return "unicode"

    def sentence_spans(self, text: str, *, by_lines: bool = False) -> list[Span]:
        import sentencex

        spans = []
        for line in _LINE.finditer(text):
            if by_lines:
                spans.append(trim(text, *line.span()))
                continue
            for each in sentencex.get_sentence_boundaries(self.code, line[0]):
                start = line.start()
                spans.append(trim(text, start + each["start_index"], start + each["end_index"]))
        return [span for span in spans if span]

    def words(self, text: str) -> list[str]:
        return _TOKEN.findall(text)

    def content_words(self, text: str) -> list[str]:
        return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
