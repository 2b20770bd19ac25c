"""Warnings, gathered so that a fault in a thousand items is still one line."""

from collections.abc import Hashable

from metrics.errors import Problem
from metrics.i18n import gettext as _
from metrics.shortening import first_few

SHOWN_ITEMS = 5


class Remarks:
    def __init__(self) -> None:
        self._single: dict[Problem, None] = {}
        self._counted: dict[tuple[str, tuple], dict[Hashable, None]] = {}

    def add(self, problem: Problem) -> None:
        self._single[problem] = None

    def count(self, message: str, key: Hashable, **values: Hashable) -> None:
        """Notes an item under an untranslated message that has `count` and `items` in it."""
        self._counted.setdefault((message, tuple(values.items())), {})[key] = None

    def problems(self) -> list[Problem]:
        problems = list(self._single)
        for (message, values), keys in self._counted.items():
            shown = first_few(keys, SHOWN_ITEMS)
            problems.append(Problem(_(message) % dict(values, count=len(keys), items=shown)))
        return problems
