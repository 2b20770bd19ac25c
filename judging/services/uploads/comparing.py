"""Stored texts beside those that an upload would put in their place."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from judging.services.importing.replacements import Replacement
from metrics.shortening import start_of

SHOWN_OF_A_COLUMN = 20
# In characters: of what is the same on either side of a difference, and of the difference.
_CONTEXT, _LONGEST = 80, 600


def comparisons(replacements: Iterable[Replacement]) -> list[dict[str, Any]]:
    """For each column of each table: how many cells are replaced, and the first of them."""
    groups: dict[tuple[str, str], list[Replacement]] = defaultdict(list)
    for each in replacements:
        groups[each.table, "" if each.table in ("settings", "studies") else each.column].append(
            each
        )
    return [
        {
            "table": table,
            "column": column,
            "count": len(own),
            "cells": [_compared(each, named=not column) for each in own[:SHOWN_OF_A_COLUMN]],
        }
        for (table, column), own in groups.items()
    ]


def _compared(cell: Replacement, *, named: bool) -> dict[str, Any]:
    """Each side as three parts, of which only the middle one differs."""
    before, after = ("" if each is None else str(each) for each in (cell.before, cell.after))
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])

    def parts(text: str) -> list[str]:
        head, middle, tail = text[:start], text[start : len(text) - end], text[len(text) - end :]
        return [
            "…" * (len(head) > _CONTEXT) + head[-_CONTEXT:],
            start_of(middle, _LONGEST),
            start_of(tail, _CONTEXT),
        ]

    key = " · ".join(filter(None, [cell.key, cell.column * named]))
    return {"key": key, "before": parts(before), "after": parts(after)}


def _shared(one: str, other: str) -> int:
    """How many characters both start with."""
    places = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(places, min(len(one), len(other)))
