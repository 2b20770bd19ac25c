"""How much lies behind each system's result."""

import numpy as np

from metrics.stats.estimate import Codes, cross


def distinct(system: Codes, other: Codes) -> Codes:
    """For each system, how many different judges, documents or the like it has."""
    return np.bincount(system[np.unique(cross(system, other), return_index=True)[1]])


def sample_sizes(system: Codes, judge: Codes, document: Codes) -> dict[str, Codes]:
    return {
        "n": np.bincount(system),
        "judges": distinct(system, judge),
        "documents": distinct(system, document),
    }
