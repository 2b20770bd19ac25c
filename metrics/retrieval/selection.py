"""TSC's rule for choosing the texts of a relevance study from a graded pool."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _

SIZE = 50
BATCH = 10
SHARE = 0.2


@dataclass(frozen=True)
class Selection:
    """The chosen texts, in rank order."""

    documents: list[str]
    # How many A texts are still lacking.
    short: int
    # How far down the ranking the rule looked.
    examined: int
    # How many texts of any grade are lacking, where the pool is smaller than the selection.
    missing: int = 0


def a_texts_needed(size: int, share: float) -> int:
    # By the share's decimal digits: in floats, 0.14 × 50 is a little over 7.
    return math.ceil(Fraction(str(share)) * size)


def check_rule(size: int, batch: int, share: float) -> None:
    problems = []
    if size < 1 or batch < 1:
        problems.append(Problem(_("The size and the batch must each be at least 1.")))
    if not 0 <= share <= 1:
        cause = _("The share of A texts must be between 0 and 1.")
        problems.append(Problem(cause, _("For a fifth of the texts, write 0.2.")))
    if problems:
        raise InputError(*problems)


def select_texts(
    ranked: Sequence[str],
    grades: Mapping[str, str],
    *,
    size: int = SIZE,
    batch: int = BATCH,
    share: float = SHARE,
) -> Selection:
    """Takes the top `size`, then swaps in the A texts of each next `batch` until `share` are A.

    `ranked` is one topic's pool, best first. A text with no grade counts as C.
    """
    check_rule(size, batch, share)
    pool = list(dict.fromkeys(ranked))
    needed = a_texts_needed(size, share)
    examined = min(size, len(pool))
    relevant = [each for each in pool[:examined] if grades.get(each) == "A"]
    others = [each for each in pool[:examined] if grades.get(each) != "A"]
    while len(relevant) < needed and examined < len(pool):
        for document in pool[examined : examined + batch]:
            if others and grades.get(document) == "A":
                others.pop()
                relevant.append(document)
        examined = min(examined + batch, len(pool))
    chosen = {*relevant, *others}
    return Selection(
        documents=[each for each in pool if each in chosen],
        short=max(0, needed - len(relevant)),
        examined=examined,
        missing=size - len(chosen),
    )
