"""The baselines by name."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _
from metrics.text import Language, Passage, length


@dataclass(frozen=True)
class Method:
    takes_limit: bool = True
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Summary:
    passage: Passage
    sentence_numbers: list[int]


METHODS = {
    "lead": Method(),
    "tf": Method(),
    "full": Method(takes_limit=False),
    "edmundson": Method(options=("cue", "key", "title", "location", "bonus_words", "stigma_words")),
    "random": Method(options=("seed",)),
}


def check_options(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    if method not in METHODS:
        cause = _("No baseline method is called “%(name)s”.") % {"name": method}
        raise InputError(Problem(cause, suggest(method, METHODS)))
    for key in options:
        if key not in METHODS[method].options:
            raise InputError(Problem(key, suggest(key, METHODS[method].options)))
    return dict(options)


def summarize(
    method: str,
    source: Passage,
    language: Language,
    *,
    unit: str | None = None,
    limit: int | None = None,
    **options: Any,
) -> Summary:
    check_options(method, options)
    numbers = list(range(1, len(source.spans) + 1))
    if unit is None or limit is None:
        head = f"{source.title}\n" if source.title else ""
        spans = [(start + len(head), end + len(head)) for start, end in source.spans]
        spans = [(0, len(source.title)), *spans] if head else spans
        return Summary(Passage(head + source.text, spans), numbers)
    if method == "lead":
        kept = Passage(source.text, source.spans).cut(unit, limit)
        return Summary(kept, numbers[: len(kept.spans)])
    sentences = source.sentences
    words = [language.content_words(sentence) for sentence in sentences]
    counts = Counter(word for each in words for word in each)
    numbers.sort(key=lambda n: -sum(counts[word] for word in words[n - 1]))
    if method == "random":
        numbers.sort(key=lambda n: hashlib.sha256(f"{options}{n}{source.text}".encode()).digest())
    taken, used = [], 0
    for number in numbers:
        if used < limit:
            taken.append(number)
            used += 1 if unit == "sentence" else length(sentences[number - 1])
    kept = source.extract(taken).cut(unit, limit)
    return Summary(kept, sorted(taken)[: len(kept.spans)])
