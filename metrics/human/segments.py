"""Whether items that name no parent look like the segments of longer documents.

Taken for documents, segments seem to be more evidence than they are, and false winners follow.
"""

import re

import numpy as np
import pandas as pd

from metrics.human.columns import codes, names
from metrics.stats.estimate import cross, magnitude

# What comes before a last number, and before any word or mark that leads up to it.
_STEM = re.compile(r"(.*\d)\D{1,12}\d+|(.+?)[\W_]+(?:s|seg|segment|sent|sentence|line)[\W_]?\d+")
_FEWEST_ITEMS = 10
# Of taking out each effect's means in turn, which tends to the residuals of least squares.
_SWEEPS = 20
# The least correlation between neighbours that matters, and how many standard errors it must be.
_ALIKE, _SURE = 0.1, 4


def look_like_segments(answers: pd.DataFrame) -> bool:
    if (answers["parent"] != "").any() or (answers["topic"] != "").any():
        return False
    documents = names(answers["document"])
    if len(documents) < _FEWEST_ITEMS:
        return False
    return _are_numbered_within(documents) or _neighbours_are_alike(answers, documents)


def _are_numbered_within(documents: list[str]) -> bool:
    """As are `talk3-1`, `talk3-2`, `talk4-1`, whose last numbers start again."""
    found = [match for name in documents if (match := _STEM.fullmatch(name.lower()[-200:]))]
    stems = {match[1] or match[2] for match in found}
    numbers = {match[0].removeprefix(match[1] or match[2]) for match in found}
    most = len(found) / 2
    return len(found) == len(documents) and 1 < len(stems) <= most and len(numbers) <= most


def _neighbours_are_alike(answers: pd.DataFrame, documents: list[str]) -> bool:
    """Whether a system that does well on an item does well on the next one too."""
    padded = [re.sub(r"\d+", lambda number: number[0].zfill(20), name) for name in documents]
    place = np.argsort(np.argsort(padded))[codes(answers, "document")]
    system = codes(answers, "condition", "criterion", "system")
    item = cross(codes(answers, "condition", "criterion"), place)
    left = answers["value"].to_numpy(float)
    judge = codes(answers, "criterion", "participant")
    for group in (judge, system, item) * _SWEEPS:
        left = left - (np.bincount(group, left) / np.bincount(group))[group]
    _, first, output = np.unique(cross(system, place), return_index=True, return_inverse=True)
    means = np.bincount(output, left) / np.bincount(output)
    follows = (np.diff(system[first]) == 0) & (np.diff(place[first]) == 1)
    products = (means[1:] * means[:-1])[follows]
    if not len(products) or magnitude(means) <= 1e-3 * np.ptp(answers["value"].to_numpy()):
        return False
    # An item's systems and criteria move together, so each pair of neighbours counts once.
    by_item = np.bincount(place[first][1:][follows], products)
    is_sure = by_item.sum() > _SURE * np.sqrt(np.sum((by_item - by_item.mean()) ** 2))
    return bool(is_sure and products.mean() > _ALIKE * np.mean(means**2))
