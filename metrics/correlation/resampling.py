"""Systems' scores and human results over the same resamples of the documents."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from metrics.stats.estimate import Floats

# These give a variance and no percentile, for which a few hundred are plenty.
RESAMPLES = 200


class Resamples:
    def __init__(self, documents: Iterable[str], seed: int) -> None:
        self._documents = pd.Index(sorted(set(documents)))
        count = len(self._documents)
        drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
        self._times = np.vstack([np.ones(count), drawn]).T

    def of(
        self,
        found: pd.Series,
        systems: pd.Series,
        documents: pd.Series,
        statistics: Floats,
        aggregate: Callable[[Floats], Floats],
    ) -> pd.DataFrame:
        """A column for each system: its value as `found`, and then as each resample moves it.

        The other arguments have an entry for each output.
        """
        system, document = found.index.get_indexer(systems), self._documents.get_indexer(documents)
        known = system >= 0
        shape = (len(found), len(self._documents))
        totals = [
            sparse.csr_array((column, (system[known], document[known])), shape) @ self._times
            for column in statistics[known].T
        ]
        values = aggregate(np.stack(totals, axis=-1)).T
        # A resample may hold none of a system's outputs, and then says nothing of it.
        moves = np.where(np.any(totals, axis=0).T, np.nan_to_num(values - values[0]), 0)
        return pd.DataFrame(found.to_numpy(float) + moves, columns=found.index)
