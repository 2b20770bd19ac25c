"""Edmundson's error statistics: which sentences an extract took wrongly or missed, and where."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from metrics.automatic.batch import batches
from metrics.automatic.corpus import Corpus
from metrics.automatic.explanations import ExtractExplanation
from metrics.automatic.extracts import extract_items
from metrics.automatic.items import Item
from metrics.automatic.names import parse_metrics
from metrics.automatic.scores.coincidence import OnSentences
from metrics.automatic.wang import check_conditions
from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _

PARTS = 5


class SentenceError(NamedTuple):
    system: str
    key: Hashable
    error: str  # "wrong" or "missed"
    sentence: int | None
    experts: int
    text: str


class PositionCount(NamedTuple):
    system: str
    # The fifth of the document, from 1. None gathers the sentences that are not found in it.
    fifth: int | None
    sentences: int
    matched: int
    wrong: int
    missed: int


@dataclass(frozen=True)
class ExtractErrors:
    sentences: list[SentenceError]
    positions: list[PositionCount]
    warnings: list[Problem]


def extract_errors(
    items: Iterable[Item],
    metric: str = "coincidence",
    *,
    language: str,
    source_language: str | None = None,
) -> ExtractErrors:
    """Each sentence wrongly taken or missed, and their counts by position in the document."""
    corpus = Corpus(items, language, source_language)
    [rule] = parse_metrics(metric, corpus.language)
    if not isinstance(rule, OnSentences):
        cause = _("“%(metric)s” does not match sentences, so it has no error statistics.")
        raise InputError(Problem(cause % {"metric": rule}, _("Use “coincidence”.")))
    errors: dict[str, list[SentenceError]] = defaultdict(list)
    counts: Counter[tuple[str, int | None, str]] = Counter()
    for batch in (batch for panel in corpus.panels() for batch in batches(panel)):
        check_conditions(batch, rule.prefix)
        for item, extracts in zip(batch.items, batch.once(extract_items, rule.prefix), strict=True):
            if not extracts.experts:
                continue
            size = extracts.source.size if extracts.source else 0
            for system, output in zip(batch.systems, extracts.outputs, strict=True):
                found = extracts.explain(output)
                errors[system] += [
                    SentenceError(system, item.key, kind, each.number, each.experts, each.text)
                    for kind, sentences in (("wrong", found.wrong), ("missed", found.missed))
                    for each in sentences
                ]
                counts.update((system, *place) for place in _places(found, size))
    systems = [system for system in corpus.systems if system in errors]
    kinds = PositionCount._fields[2:]
    positions = [
        PositionCount(system, fifth, *(counts[system, fifth, kind] for kind in kinds))
        for system in systems
        for fifth in (*range(1, PARTS + 1), None)
    ]
    listed = [error for system in systems for error in errors[system]]
    return ExtractErrors(listed, positions, corpus.remarks.problems())


def _places(found: ExtractExplanation, size: int) -> list[tuple[int | None, str]]:
    numbers: dict[str, Iterable[int | None]] = {
        "sentences": range(1, size + 1),
        "matched": [each.number for each in found.matched],
        "wrong": [each.number for each in found.wrong],
        "missed": [each.number for each in found.missed],
    }
    # A sentence belongs to the part in which it starts, so the first is always in the first.
    return [
        ((number - 1) * PARTS // size + 1 if number else None, kind)
        for kind, each in numbers.items()
        for number in each
    ]
