"""Reading many of a study's stored trials, as the plain values that protocols see."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet

from judging import models
from judging.models.texts import TextReader
from judging.protocols.plan import Trial

_AT_A_TIME = 2000


class StoredTrial(NamedTuple):
    pk: int
    number: int
    trial: Trial


class TrialReader:
    """Trials that it reads share their texts, so memory holds each text once, too."""

    def __init__(self, study: models.Study, *, contexts: bool = True) -> None:
        """Without `contexts` every trial's is left empty, which is several times as quick."""
        self.study, self.contexts, self.texts = study, contexts, TextReader(study.pk)
        self._names: dict[str, str] = {}

    def real(self) -> Iterator[StoredTrial]:
        """In order, without practice and hidden checks."""
        return self.read(self.study.trials.filter(role="").order_by("number"))

    def by_id(self, ids: Iterable[int]) -> dict[int, StoredTrial]:
        wanted, found = iter(sorted(set(ids))), {}
        while batch := list(islice(wanted, _AT_A_TIME)):
            # Not through the study, whose index SQLite would then scan from end to end.
            for each in self.read(models.Trial.objects.filter(pk__in=batch)):
                found[each.pk] = each
        return found

    def read(self, trials: QuerySet[models.Trial]) -> Iterator[StoredTrial]:
        names = ("document", "topic", "condition", "parent", "role")
        rows = trials.values_list("systems", "texts", "secret", "pk", "number", *names).iterator()
        texts, shared = self.texts, self._names.setdefault
        while batch := list(islice(rows, _AT_A_TIME)):
            wanted: set[int] = set()
            for row in batch:
                wanted.update(row[1] if self.contexts else row[1][1 : 1 + len(row[0])])
            texts.fetch(wanted)
            for systems, numbers, secret, pk, number, *keys in batch:
                document, topic, condition, parent, role = map(shared, keys, keys)
                items = texts.items(list(map(shared, systems, systems)), numbers)
                context = texts.context(systems, numbers) if self.contexts else {}
                trial = Trial(document, items, topic, condition, parent, context, secret, role)
                yield StoredTrial(pk, number, trial)
