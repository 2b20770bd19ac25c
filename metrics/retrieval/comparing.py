"""Systems' runs beside that of the full texts, with the topics as the sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from metrics.formats.trec import Grades, Run
from metrics.retrieval.measures import LEVELS, TopicScores, score_topic
from metrics.stats.estimate import Estimate, Floats
from metrics.stats.flips import is_coarse
from metrics.stats.jackknife import jackknife_means
from metrics.stats.multiplicity import holm

MEASURES = TopicScores._fields

ResultRow = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    """The rows of three tables. They fit JSON: a value that is undefined is None."""

    results: list[ResultRow]
    comparisons: list[ResultRow]
    topics: list[ResultRow]


def compare_runs(
    runs: Mapping[str, Run], grades: Grades, cutoff: int, condition: str = ""
) -> Comparison:
    """Every other run against the first, on every graded topic.

    Holm's family is the systems, under one measure at one answer level.
    """
    systems = list(runs)
    results, comparisons, topics = [], [], []
    for level in LEVELS:
        about = {"condition": condition, "answer_level": level, "cutoff": cutoff}
        scores = [
            [score_topic(run.get(topic, []), grades[topic], level, cutoff) for topic in grades]
            for run in runs.values()
        ]
        for system, by_topic in zip(systems, scores, strict=True):
            topics += [
                {"system": system, **about, "topic": topic, **each._asdict()}
                for topic, each in zip(grades, by_topic, strict=True)
            ]
        rows: list[ResultRow] = [{"system": system, **about} for system in systems]
        for measure, values in zip(MEASURES, np.moveaxis(np.array(scores), 2, 0), strict=True):
            means, differences = _estimates(values)
            bounds = {"": means.value, "_low": means.low, "_high": means.high}
            for end, numbers in bounds.items():
                for row, number in zip(rows, numbers.clip(0, 1), strict=True):
                    row[measure + end] = _plain(number)
            family = {"criterion": level, "condition": condition, "measure": measure}
            comparisons += [family | each for each in _against_first(systems, differences)]
        results += [row | {"topics": len(grades)} for row in rows]
    return Comparison(results, comparisons, topics)


def _estimates(values: Floats) -> tuple[Estimate, Estimate]:
    """With one value for each system and topic, the jackknife over topics is the paired t."""
    system, topic = (each.ravel() for each in np.indices(values.shape))
    jackknife = jackknife_means(
        values.ravel(),
        system,
        np.zeros_like(topic),
        topic,
        these_judges=True,
        coarse=is_coarse(len(np.unique(values))),
    )
    return jackknife.intervals(), jackknife.differences()


def _against_first(systems: list[str], differences: Estimate) -> list[ResultRow]:
    columns = {
        "difference": differences.value[1:, 0],
        "low": differences.low[1:, 0],
        "high": differences.high[1:, 0],
        "p": differences.p[1:, 0],
        "p_adjusted": holm(differences.p[1:, 0]),
    }
    tests = np.select(
        [differences.unanimous, ~np.isnan(differences.flip_p), differences.blank == ""],
        ["sign_test", "paired_t+sign_flip", "paired_t"],
        "",
    )
    return [
        {"system_a": system, "system_b": systems[0]}
        | {name: _plain(values[place]) for name, values in columns.items()}
        | {"test": str(tests[place + 1, 0])}
        for place, system in enumerate(systems[1:])
    ]


def _plain(number: float) -> float | None:
    return None if math.isnan(number) else float(number)
