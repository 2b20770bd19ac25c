"""How good one ranking is for one topic, by trec_eval's definitions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from metrics.formats.trec import GAINS

# By answer level, the grades that count as relevant.
LEVELS = {"A": ("A",), "B": ("A", "B")}


class TopicScores(NamedTuple):
    precision: float
    recall: float
    # The average precision, whose mean over topics is MAP.
    map: float
    ndcg: float


def score_topic(
    ranked: Sequence[str], grades: Mapping[str, str], level: str, cutoff: int
) -> TopicScores:
    """trec_eval's `P`, `recall` and `ndcg_cut` at the cutoff, and `map` of the whole ranking.

    A text with no grade counts as C. nDCG gains 2 for A and 1 for B, whatever the level.
    """
    found = [grades.get(document, "C") for document in ranked]
    relevant = sum(grade in LEVELS[level] for grade in grades.values())
    ranks = [rank for rank, grade in enumerate(found, 1) if grade in LEVELS[level]]
    near_the_top = sum(rank <= cutoff for rank in ranks)
    precisions = (count / rank for count, rank in enumerate(ranks, 1))
    ideal = _discounted_gain(sorted(grades.values())[:cutoff])
    return TopicScores(
        precision=near_the_top / cutoff,
        recall=near_the_top / relevant if relevant else 0.0,
        map=sum(precisions) / relevant if relevant else 0.0,
        ndcg=_discounted_gain(found[:cutoff]) / ideal if ideal else 0.0,
    )


def _discounted_gain(grades: Iterable[str]) -> float:
    return sum(GAINS[grade] / math.log2(rank + 1) for rank, grade in enumerate(grades, 1))
