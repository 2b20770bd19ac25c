"""Matching an extract's sentences with those of the experts' extracts and of the source."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import regex

from metrics.automatic.batch import Batch
from metrics.automatic.explanations import ExtractExplanation, Sentence
from metrics.automatic.items import Text
from metrics.text import Language, Passage
from metrics.text.characters import Span, normalize

# What is compared of a sentence, and how often that came before in its text: a sentence that is
# said twice matches twice only where the other text also says it twice.
Key = tuple[str, int]

_IGNORED = regex.compile(r"[\p{P}\s\x1c-\x1f\u200b\ufeff]+")


@dataclass(frozen=True)
class Extract:
    text: str
    spans: dict[Key, Span]
    # Each sentence's place in the passage, from 1, counting those that are punctuation alone.
    numbers: dict[Key, int]
    size: int

    @classmethod
    def of(cls, passage: Passage, prefix: int) -> "Extract":
        spans, numbers = {}, {}
        seen: Counter[str] = Counter()
        for number, (start, end) in enumerate(passage.spans, 1):
            if form := compared_form(passage.text[start:end])[: prefix or None]:
                spans[form, seen[form]], numbers[form, seen[form]] = (start, end), number
                seen[form] += 1
        return cls(passage.text, spans, numbers, len(passage.spans))

    def sentence(self, key: Key) -> str:
        start, end = self.spans[key]
        return self.text[start:end]

    @property
    def forms(self) -> list[str]:
        return [form for form, _earlier in self.spans]


@dataclass(frozen=True)
class ExtractItem:
    """An item's texts as extracts. An expert with no sentence is no expert."""

    outputs: list[Extract]
    experts: list[Extract]
    source: Extract | None

    @cached_property
    def votes(self) -> Counter[Key]:
        return Counter(key for expert in self.experts for key in expert.spans)

    def number(self, key: Key) -> int | None:
        numbers = self.source.numbers if self.source else {}
        return numbers.get(key) or numbers.get((key[0], 0))

    def explain(self, output: Extract) -> ExtractExplanation:
        taken = [
            Sentence(output.sentence(key), self.number(key), self.votes[key], *span)
            for key, span in output.spans.items()
        ]
        missed = {
            key: Sentence(expert.sentence(key), self.number(key), self.votes[key])
            for expert in self.experts
            for key in expert.spans
            if key not in output.spans and 2 * self.votes[key] > len(self.experts)
        }
        return ExtractExplanation(
            matched=[each for each in taken if each.experts],
            wrong=[each for each in taken if not each.experts],
            missed=sorted(missed.values(), key=lambda each: (not each.number, each.number or 0)),
            experts=len(self.experts),
        )


def compared_form(sentence: str) -> str:
    return _IGNORED.sub("", normalize("NFKC", sentence))


def extract_items(batch: Batch, prefix: int) -> list[ExtractItem]:
    def extract(text: Text, language: Language | None = None) -> Extract:
        return Extract.of(batch.passage(text, language), prefix)

    return [
        ExtractItem(
            [extract(text) for text in outputs],
            [expert for text in references if (expert := extract(text)).spans],
            None if item.source is None else extract(item.source, batch.corpus.source_language),
        )
        for item, outputs, references in zip(
            batch.items, batch.outputs, batch.references, strict=True
        )
    ]
