"""How far judges disagree on each trial, for any protocol, from its observations alone."""

import functools
import json
from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import combinations
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from judging.models import Answer, Study
from judging.services.activity import answers_of, answers_version, as_text
from judging.services.participants import current_exclusions

# The index of an output in its trial, and a criterion.
_Cell = tuple[int, str]


class Disagreement(NamedTuple):
    """`level` runs from 0 to 1. It is None for a trial that only one judge has answered."""

    level: float | None
    judges: int


def disagreements(study: Study) -> dict[int, Disagreement]:
    """By trial id, largest first, for each trial with an answer that counts. Do not change it."""
    return _disagreements(study, answers_version(study))


def latest_answers(study: Study, answers: QuerySet[Answer]) -> QuerySet[Answer]:
    if study.rules.timed:
        return answers
    later = Answer.objects.filter(
        assignment=OuterRef("assignment"), revision__gt=OuterRef("revision")
    )
    return answers.filter(~Exists(later))


def comparable(value: Any) -> Hashable:
    """A number stays one; anything else can only be the same or different."""
    return value if isinstance(value, int | float | str) else json.dumps(value, ensure_ascii=False)


@functools.lru_cache(maxsize=4)
def _disagreements(study: Study, _version: Hashable) -> dict[int, Disagreement]:
    @functools.cache
    def observed(order: str, payload: str, version: int) -> list[tuple[_Cell, Hashable]]:
        outputs = json.loads(order)
        return [
            ((outputs[place], criterion), comparable(value))
            for place, criterion, value in study.rules.observations(json.loads(payload), version)
            if value is not None
        ]

    judges: dict[int, int] = defaultdict(int)
    values: dict[tuple[int, _Cell], dict[Any, int]] = defaultdict(dict)
    for trial, order, payload, version, count in _tallies(study):
        judges[trial] += count
        for cell, value in observed(order, payload, version):
            counts = values[trial, cell]
            counts[value] = counts.get(value, 0) + count

    ranges, levels = _ranges(values), defaultdict(list)
    for (trial, (_output, criterion)), counts in values.items():
        if sum(counts.values()) > 1:
            levels[trial].append(_mean_distance(counts, ranges.get(criterion)))
    found = {
        trial: Disagreement(sum(own) / len(own) if (own := levels.get(trial)) else None, count)
        for trial, count in judges.items()
    }
    return dict(sorted(found.items(), key=lambda pair: (*_largest_first(pair[1]), pair[0])))


def _largest_first(found: Disagreement) -> tuple[float, int]:
    return (1 if found.level is None else -round(found.level, 9)), -found.judges


def _ranges(values: Mapping[tuple[int, _Cell], Mapping[Any, int]]) -> dict[str, float]:
    """From the least to the greatest value given, for each criterion that has only numbers."""
    seen: dict[str, set[Any]] = defaultdict(set)
    for (_trial, (_output, criterion)), counts in values.items():
        seen[criterion].update(counts)
    return {
        criterion: max(given) - min(given)
        for criterion, given in seen.items()
        if not any(isinstance(value, str) for value in given)
    }


def _mean_distance(counts: Mapping[Any, int], scale: float | None) -> float:
    """Over all pairs of judges: their difference as a share of the scale, or 1 if they differ."""
    total = sum(counts.values())
    distance = sum(
        counts[a] * counts[b] * (abs(a - b) / scale if scale else 1)
        for a, b in combinations(counts, 2)
    )
    return distance / (total * (total - 1) / 2)


def _tallies(study: Study) -> QuerySet[Answer, tuple[Any, ...]]:
    """Each different answer that counts, with how many judges gave it."""
    blocks = defaultdict(list)
    for participant, block in current_exclusions(study):
        blocks[participant].append(block)
    excluded = Q(assignment__participant__in=[pk for pk, own in blocks.items() if None in own])
    for participant, own in blocks.items():
        if None not in own:
            excluded |= Q(assignment__participant=participant, assignment__block__in=own)
    return (
        latest_answers(study, answers_of(study))
        .exclude(excluded)
        .annotate(order=as_text("assignment__order"), given=as_text("payload"))
        .values_list("assignment__trial_id", "order", "given", "payload_version")
        .annotate(judges=Count("*"))
    )
