"""What new judges would add to the variance of a difference, beyond what documents show.

A judge's taste for a system is the same in every document, so leaving out documents cannot see it.
It shows where a judge's residuals for a system in one document foretell those in the others.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metrics.stats.effects import BATCH, Effects, batches, of_pairs, sums
from metrics.stats.estimate import ROUNDING, Codes, Floats, cross, ratio

# Each round weighs the cells by the variance that the last one found.
_ROUNDS = 3


@dataclass(frozen=True)
class Added:
    """For each pair, the variance that new judges add, and the degrees of freedom that it has."""

    variance: Floats
    df: Floats | float
    # The variance of `variance`: from the estimate for all systems, and from the pair's own.
    errors: tuple[Floats, Floats] | None = None

    def degrees_of_freedom(self, by_documents: Floats, df: Floats) -> Floats | float:
        """Those of the sum with the documents' variance, by Satterthwaite's rule.

        The rule fears an estimate far too low, which one that stops at zero seldom is. So the
        pooled error counts half, as long as that claims no more than the tastes themselves have.
        """
        if self.errors is None:
            return self.df
        pooled, own = self.errors
        cautious, halved = (
            ratio(2 * (by_documents + self.variance) ** 2, 2 * by_documents**2 / df + error)
            for error in (pooled + own, pooled / 2 + own)
        )
        return np.maximum(cautious, np.minimum(halved, self.df))


class _Variances(NamedTuple):
    """For each system, the variance of taste, and the two parts of its standard error."""

    value: Floats
    pooled_error: Floats
    own_error: Floats


class Tastes:
    """A cell is a judge and a system, and a unit is a cell's part of one document."""

    def __init__(self, effects: Effects, system: Codes, judge: Codes) -> None:
        self._effects = effects
        cell = cross(judge, system)
        unit = cross(cell, effects.document)
        of_cell, of_unit = (np.unique(each, return_index=True)[1] for each in (cell, unit))
        self._system = system[of_cell]
        self._cell, self._document = cell[of_unit], effects.document[of_unit]
        self._cell_sums, self._unit_sums = sums(cell, effects.root), sums(unit, effects.root)
        # A document's segments are partly alike, so each says less about a taste than a lone one.
        self._worth = worth = np.bincount(unit) ** -0.5
        self._evidence = sums(cell, effects.root * worth[unit])

        weight, item = effects.weight, effects.item
        in_item, sitting = np.bincount(item, weight)[item], cross(item, judge)
        # What the items' means leave of a unit's own taste, and pass on to its judge's other cells.
        part = cross(item, cell)
        own = np.bincount(part, weight)[part]
        kept = worth * np.bincount(unit, weight * (1 - own / in_item))
        beside = np.bincount(sitting, weight)[sitting] - own
        passed = np.bincount(cell, worth[unit] * weight * beside / in_item)
        self._size = size = np.bincount(self._cell, kept)
        self._noise = np.bincount(self._cell, kept * np.bincount(unit, weight) * worth**2)
        across = size**2 - np.bincount(self._cell, kept**2)
        self._repeated = np.flatnonzero(across > ROUNDING * size**2)

        systems_seen = np.bincount(judge[of_cell])[judge[of_cell]]
        # The taste of a judge who saw one system is fitted as leniency, and moves no difference.
        self._matter = bool((systems_seen[self._repeated] > 1).any())
        others = np.maximum(systems_seen - 1, 1)
        fitted = self._through_fit(
            sparse.hstack([self._cell_sums @ effects.design, -self._cell_sums @ effects.items.T]),
            sparse.vstack([sparse.eye_array(len(effects.inverse)), effects.by_item]),
        )
        # The expectation of a cell's products where tastes have variance 1.
        reach = across * (1 - ratio(fitted, size)) * (1 + ratio(passed, size) ** 2 / others)
        self._reach = np.where(reach > 1e-7 * size**2, reach, 0)

    @property
    def show(self) -> bool:
        """Whether the design can tell tastes from the other effects, or has none that matter."""
        return bool(self._reach.any()) or not self._matter

    def _through_fit(self, left: sparse.csr_array, right: sparse.csr_array) -> Floats:
        """For each cell, its evidence in the fit whose normal equations have `left @ right`'s row
        on their right side. The columns come in batches, since there may be thousands.
        """
        effects, cells = self._effects, self._evidence[self._repeated]
        left = left.tocsr()[self._repeated]
        direct, in_items = cells @ effects.design, cells @ effects.items.T
        found, by_column = np.zeros(len(self._size)), right.tocsc()
        step = max(BATCH // max(*in_items.shape, right.shape[0]), 1)
        for start in range(0, len(effects.inverse) if len(self._repeated) else 0, step):
            part = slice(start, start + step)
            inverse = np.ascontiguousarray(effects.inverse[:, part])
            solved = direct @ inverse - in_items @ (effects.by_item @ inverse)
            rows = left @ by_column[:, part].toarray(order="C")
            found[self._repeated] += np.einsum("ij,ij->i", solved, rows)
        return found

    def added(self, residuals: Floats, left_out: Floats) -> Added:
        effects = self._effects
        own, foretold = (self._worth * (self._unit_sums @ each) for each in (residuals, left_out))
        moves = sums(effects.document, left_out) @ effects.design
        table = sparse.csr_array(
            (foretold, (self._cell, self._document)), shape=(len(self._size), moves.shape[0])
        )
        # Each unit times its cell's residual in the fit without that document. Noise adds nothing
        # to this on average.
        rest = np.bincount(self._cell, own)[self._cell] - foretold
        products = np.bincount(self._cell, foretold * rest) + self._through_fit(table, moves)
        variances = self._estimate(products, own @ foretold / max(self._noise.sum(), ROUNDING))
        variance, pooled, apart = self._across_documents(np.array(variances))
        df = float(np.nansum(ratio(self._reach, self._size**2)))
        # The errors of a pair's two systems are independent, so half of the square is theirs.
        return Added(variance, df, (pooled**2, apart**2 / 2))

    def _across_documents(self, variances: Floats) -> Floats:
        """For each row of systems' variances, what such tastes add to each pair's variance.

        Leaving out documents has already seen each unit's own part.
        """
        effects, repeated = self._effects, np.flatnonzero(np.isin(self._cell, self._repeated))
        found = np.zeros((len(variances), effects.systems, effects.systems))
        for sign, matrix, rows, system in (
            (1, self._cell_sums, self._repeated, self._system),
            (-1, self._unit_sums, repeated, self._system[self._cell]),
        ):
            for part in batches(rows, effects.systems):
                weights = matrix[part] @ effects.weights
                for total, variance in zip(found, variances, strict=True):
                    if variance.any():
                        scaled = weights * np.sqrt(variance[system[part], None])
                        total += sign * (scaled.T @ scaled)
        documents = int(effects.document.max()) + 1
        return np.maximum(of_pairs(found), 0) * documents / max(documents - 1, 1)

    def _estimate(self, products: Floats, total: float) -> _Variances:
        """Cells count by their precision. `total` is the variance of a unit, taste included."""
        systems, used = self._system.max() + 1, self._reach > 0
        if not used.any() or total <= 0:
            return _Variances(*np.zeros((3, systems)))
        system, reach, size = self._system[used], self._reach[used], self._size[used]
        pooled = 0.0
        for _round in range(_ROUNDS):
            noise = max(total - pooled, total / 10) * self._noise[used]
            precision = size**2 / (2 * (pooled * size**2 + noise) ** 2)
            information = np.bincount(system, precision * reach, systems)
            found = np.bincount(system, precision * products[used], systems)
            pooled = max(found.sum() / information.sum(), 0)
        # Judges may disagree about one system more than about the rest. Its own estimate counts as
        # far as it can be trusted, if systems' variances differ by about their mean.
        trust = 1 - 1 / (1 + information * pooled**2)
        value = np.maximum(pooled + trust * (np.nan_to_num(ratio(found, information)) - pooled), 0)
        shared = 1 / information.sum()
        apart = np.nan_to_num(ratio(1, information) - 2 * shared).clip(min=0)
        return _Variances(value, np.full(systems, np.sqrt(shared)), trust * np.sqrt(apart))


def by_jackknife(effects: Effects, system: Codes, judge: Codes, residuals: Floats) -> Added:
    """For judges who have no effects in the fit: V_J − V_JD, which holds their leniency too."""
    weight, root, item = effects.weight, effects.root, effects.item
    sitting = cross(item, judge)
    others = np.bincount(item, weight)[item] - np.bincount(sitting, weight)[sitting]
    own = np.bincount(sitting, root * residuals)[sitting]
    # An item's mean holds part of a judge's leniency, so each is measured from the other judges.
    apart = residuals + root * own / np.where(others > ROUNDING, others, np.inf)
    share = weight / effects.totals[system]

    def variance(cluster: Codes) -> Floats:
        cell = cross(cluster, system)
        rest = 1 - np.bincount(cell, share)[cell]
        moves = sums(cluster, apart / np.where(rest > ROUNDING, rest, np.inf)) @ effects.weights
        return of_pairs(moves.T @ moves) * (1 - 1 / len(moves))

    added = np.maximum(variance(judge) - variance(cross(judge, effects.document)), 0)
    shares = sparse.csr_array((share, (judge, system)), shape=(judge.max() + 1, effects.systems))
    overlap = (shares.T @ shares).toarray()
    judges = ratio(4, np.add.outer(overlap.diagonal(), overlap.diagonal()) + 2 * overlap)
    return Added(added, judges - 1)
