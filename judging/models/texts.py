"""The texts that a study has frozen. Each is stored once, and trials refer to it by number.

A trial's numbers are those of its frame, of its items' texts, and of every string in its context.
The frame is the context as JSON with its strings emptied, so many trials share one:

    context  {"source": {"title": "Rain", "text": "It rained."}, "limit": 20}
    frame    {"source":{"title":"","text":""},"limit":20}
    numbers  the frame's, each item's, that of "Rain", that of "It rained."
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.db import models

from judging.models.corpus import KEY_LENGTH
from judging.models.guards import FrozenModel
from judging.protocols.plan import Item, Trial

compact_json = json.JSONEncoder(separators=(",", ":")).encode
# SQLite takes only so many values in a query.
_AT_A_TIME = 10_000


class FrozenText(FrozenModel):
    """A text as a study's judges see it. Nothing done to the campaign can reach it."""

    study = models.ForeignKey("Study", models.PROTECT, related_name="texts", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="text_number")]

    def __str__(self) -> str:
        return str(self.number)


class FrozenDocument(FrozenModel):
    """What the analysis knows of a document, as of the study's opening. Hantei 0.1 kept none."""

    study = models.ForeignKey("Study", models.PROTECT, related_name="documents", db_index=False)
    key = models.CharField(max_length=KEY_LENGTH)
    length = models.PositiveIntegerField()
    fields = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="frozen_document_key")]

    def __str__(self) -> str:
        return self.key


class TextNumbers(dict[str, int]):
    """Gives each different text a number, counting on from `last`."""

    def __init__(self, last: int = 0) -> None:
        self.last = last

    def __missing__(self, text: str) -> int:
        self[text] = self.last = self.last + 1
        return self.last

    def of(self, trial: Trial) -> list[int]:
        texts = ["", *(item.text for item in trial.items)]
        texts[0] = compact_json(_emptied(trial.context, texts.append))
        return list(map(self.__getitem__, texts))


class TextReader:
    """Reads one study's texts, each at most once, and puts trials together from them."""

    def __init__(self, study_id: int, texts: Mapping[int, str] | None = None) -> None:
        self.study_id, self.texts = study_id, dict(texts or {})
        self._frames: dict[int, Any] = {}

    def fetch(self, numbers: Iterable[int]) -> None:
        missing = sorted(set(numbers).difference(self.texts))
        rows = FrozenText.objects.filter(study=self.study_id).values_list("number", "text")
        for start in range(0, len(missing), _AT_A_TIME):
            self.texts.update(rows.filter(number__in=missing[start : start + _AT_A_TIME]))

    def items(self, systems: Sequence[str], numbers: Sequence[int]) -> tuple[Item, ...]:
        return tuple([Item(name, self.texts[numbers[n]]) for n, name in enumerate(systems, 1)])

    def context(self, systems: Sequence[str], numbers: Sequence[int]) -> dict[str, Any]:
        if (frame := self._frames.get(numbers[0])) is None:
            frame = self._frames[numbers[0]] = json.loads(self.texts[numbers[0]])
        strings = map(self.texts.__getitem__, numbers[1 + len(systems) :])
        return _filled(frame, strings.__next__)


def _emptied(value: Any, keep: Callable[[str], None]) -> Any:
    """A copy in which every string is empty. `keep` is given the strings, in order."""
    if isinstance(value, dict):
        copy = {}
        for key, each in value.items():
            # Most values are strings, and a call for each would double the time.
            copy[key] = (keep(each) or "") if type(each) is str else _emptied(each, keep)
        return copy
    if isinstance(value, (list, tuple)):
        return [_emptied(each, keep) for each in value]
    return (keep(value) or "") if isinstance(value, str) else value


def _filled(frame: Any, take: Callable[[], str]) -> Any:
    if type(frame) is dict:
        return {key: take() if each == "" else _filled(each, take) for key, each in frame.items()}
    if type(frame) is list:
        return [take() if each == "" else _filled(each, take) for each in frame]
    return frame
