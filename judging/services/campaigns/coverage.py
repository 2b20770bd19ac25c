"""Which system lacks which text, and which submissions are cut."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from django.db.models import Count, Q

from judging.corpus import Corpus, Cut, OutputKey
from judging.models import Campaign, Limit, Output, Qrel, System
from judging.services.campaigns.corpus import load_corpus
from judging.services.campaigns.overview import conditions_of
from judging.services.remembering import remembered
from metrics.text import Passage

_UNREAD = Passage("", [])


class SystemCoverage(NamedTuple):
    system: System
    missing: int
    empty: int


class Coverage:
    """A document is needed under every condition, for each topic that grades it.

    One that no topic grades is needed once. No text is read, and keys only of systems that have
    not simply given every document an output for all topics and conditions.
    """

    def __init__(self, campaign: Campaign) -> None:
        self.conditions = conditions_of(campaign) or [""]
        graded = defaultdict(list)
        qrels = Qrel.objects.filter(topic__campaign=campaign).order_by("topic__position")
        for document, topic in qrels.values_list("document__key", "topic__key").distinct():
            graded[document].append(topic)
        documents = campaign.documents.values_list("key", flat=True)
        self._topics = {document: graded.get(document, [""]) for document in documents}
        self.needed = sum(map(len, self._topics.values())) * len(self.conditions)

        outputs = Output.objects.filter(system__campaign=campaign).order_by()
        tallies = outputs.values_list("system").annotate(
            general=Count("pk", filter=Q(topic=None, condition="")),
            empty=Count("pk", filter=Q(text="")),
        )
        self._empty = {system: empty for system, _general, empty in tallies}
        self._complete = {
            system for system, general, _empty in tallies if general == len(documents)
        }
        self._systems = list(campaign.systems.all())
        keys = outputs.exclude(system__in=self._complete).values_list(
            "system__key", "document__key", "topic__key", "condition"
        )
        submitted = {
            OutputKey(system, document, topic or "", condition): _UNREAD
            for system, document, topic, condition in keys.iterator()
        }
        self._corpus = Corpus(campaign.language, campaign.source_language, {}, [], submitted)
        self._attempted = {key[:2] for key in submitted}

    def by_system(self) -> list[SystemCoverage]:
        return [
            SystemCoverage(system, self._missing(system), self._empty.get(system.pk, 0))
            for system in self._systems
        ]

    def gaps(self, system: str | None = None) -> Iterator[OutputKey]:
        """The texts that one system lacks, or that any does."""
        for each in self._systems:
            if system in (None, each.key):
                yield from chain.from_iterable(
                    self._gaps(each.key, document) for document in self._in_doubt(each)
                )

    def _in_doubt(self, system: System) -> list[str]:
        if system.pk in self._complete:
            return []
        return [key for key in self._topics if not self._corpus.find(system.key, key)]

    def _missing(self, system: System) -> int:
        return sum(
            sum(1 for _gap in self._gaps(system.key, document))
            if (system.key, document) in self._attempted
            else len(self._topics[document]) * len(self.conditions)
            for document in self._in_doubt(system)
        )

    def _gaps(self, system: str, document: str) -> Iterator[OutputKey]:
        for topic in self._topics[document]:
            for condition in self.conditions:
                if not self._corpus.find(system, document, topic, condition):
                    yield OutputKey(system, document, topic, condition)


def coverage_of(campaign: Campaign) -> Coverage:
    return _coverage(campaign, campaign.created_at, campaign.revision)


def cut_submissions(campaign: Campaign) -> list[Cut]:
    if not campaign.rate and not Limit.objects.filter(document__campaign=campaign).exists():
        return []
    return _cuts(campaign, campaign.created_at, campaign.revision)


# These are worked out once for a revision, and not again for each page of a list. An id may be
# used again after a restore, so the campaign's age is part of the key.
@remembered(4)
def _coverage(campaign: Campaign, created_at: datetime, revision: int) -> Coverage:
    return Coverage(campaign)


@remembered(4)
def _cuts(campaign: Campaign, created_at: datetime, revision: int) -> list[Cut]:
    return load_corpus(campaign).cuts()
