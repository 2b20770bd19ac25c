"""Least squares with an effect for each system, item and judge: all that the design alone decides.

Items are absorbed by subtracting their means, so only systems and judges are solved for. A row of
a matrix here is an answer, multiplied by the root of its weight.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from metrics.stats.estimate import Codes, Flags, Floats, ratio, without_rounding

# Smaller than this, a pivot, or what a document leaves of an effect, is rounding error.
_NOTHING = 1e-8
# The entries of one batch of dense matrices.
BATCH = 1_000_000


def sums(group: Codes, weights: Floats, groups: int = 0) -> sparse.csr_array:
    """The matrix that adds up each group's rows, with these weights."""
    shape = (max(groups, group.max(initial=-1) + 1), len(group))
    return sparse.csc_array((weights, group, np.arange(len(group) + 1)), shape=shape).tocsr()


def of_pairs(covariance: Floats) -> Floats:
    """At [..., a, b], the variance of a − b."""
    own = np.diagonal(covariance, axis1=-2, axis2=-1)
    both = own[..., :, None] + own[..., None, :]
    return without_rounding(both - 2 * covariance, both)


class _Documents(NamedTuple):
    """Documents of one size, with the eigenvectors of their blocks of the hat matrix."""

    rows: Codes
    directions: Floats
    leverage: Floats

    @property
    def essential(self) -> Flags:
        """Where no other document says anything about a direction."""
        return self.leverage > 1 - _NOTHING

    @property
    def gain(self) -> Floats:
        return self.leverage / np.where(self.essential, np.inf, 1 - self.leverage)


@dataclass(frozen=True)
class Contrasts:
    """The weights that estimate each system's lead over the systems that it is linked with."""

    # A row for each answer, and a column for each system.
    weights: Floats
    # At [a, b], whether the design can tell their difference.
    linked: Flags
    # The sum of the jackknife's squares, were the errors independent with variance 1.
    expected: Floats
    # The part of the variance that lies in a single document, and so leaves no residual.
    unseen: Floats
    documents: list[Codes]

    @cached_property
    def variance(self) -> Floats:
        return of_pairs(self.weights.T @ self.weights)

    @property
    def hang_on_one_document(self) -> Flags:
        return of_pairs(self.unseen) > _NOTHING * self.variance

    @property
    def correction(self) -> Floats:
        """What makes the jackknife unbiased. It is (G − 1) ÷ G for G documents that are alike."""
        return ratio(self.variance, of_pairs(self.expected))

    @cached_property
    def effective_documents(self) -> Floats:
        """For each pair, 1 ÷ Σ s², where s is a document's share of the variance."""
        systems = self.weights.shape[1]
        squares = np.zeros((systems, systems))
        for rows in self.documents:
            if rows.shape[1] ** 2 < systems:
                squares += _squares_of_small(self.weights, rows)
                continue
            for part in batches(rows, systems**2):
                weights = self.weights[part]
                squares += np.sum(of_pairs(weights.mT @ weights) ** 2, axis=0)
        return ratio(self.variance**2, squares)


def _squares_of_small(all_weights: Floats, rows: Codes) -> Floats:
    """The same sum multiplied out, so that many small documents need no matrix each."""
    total = np.zeros((all_weights.shape[1],) * 2)
    for part in batches(rows, rows.shape[1] ** 2 * len(total)):
        weights = all_weights[part]
        own = np.sum(weights**2, axis=1)
        mixed = (weights * own[:, None]).reshape(-1, len(total)).T @ weights.reshape(-1, len(total))
        products = (weights[:, :, None] * weights[:, None]).reshape(-1, len(total))
        half = np.sum(own**2, axis=0)[:, None] + own.T @ own + 2 * products.T @ products - 4 * mixed
        total += half + half.T
    return total


def batches(rows: Codes, entries_each: int) -> Iterator[Codes]:
    """The rows in parts, so that no matrix made from one takes much memory."""
    step = max(BATCH // max(entries_each, 1), 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


class Effects:
    """`item` lies within `document`. Without `judge`, only systems and items have effects.

    `weight` is each answer's part of its output, so that a complete design gives plain means.
    """

    def __init__(
        self,
        weight: Floats,
        system: Codes,
        item: Codes,
        document: Codes,
        judge: Codes | None,
        systems: int,
    ) -> None:
        self.systems, self.item, self.document = systems, item, document
        self.weight = weight
        self.root = np.sqrt(self.weight)
        self.totals = np.bincount(system, self.weight, systems)
        self._columns = np.array([system] if judge is None else [system, systems + judge]).T
        ways, size = self._columns.shape[1], max(systems, self._columns.max() + 1)
        self.design = sparse.csr_array(
            (self.root.repeat(ways), self._columns.ravel(), ways * np.arange(len(system) + 1)),
            shape=(len(system), size),
        )
        self.items = sums(item, self.root / np.sqrt(np.bincount(item, self.weight))[item])
        self.by_item = self.items @ self.design
        self.inverse = self._inverse()

    def within_items(self, values: Floats) -> Floats:
        return values - self.items.T @ (self.items @ values)

    def _inverse(self) -> Floats:
        """A generalized inverse of the normal equations, made in place since it may be large."""
        size, by_effect = self.design.shape[1], self.by_item.T.tocsr()
        parts = [slice(each[0], each[-1] + 1) for each in batches(np.arange(size), size)]
        normal = (self.design.T @ self.design).toarray(order="C")
        tolerance = _NOTHING * normal.max() / 100
        for part in parts:
            normal[part] -= (by_effect[part] @ self.by_item).toarray()
        if normal.max() <= tolerance:
            return np.zeros((size, size))
        # Pivoting puts last the effects that others determine, and those are left at zero.
        factor, order, rank, _info = lapack.dpstrf(normal.T, tol=tolerance, overwrite_a=True)
        free, back = np.arange(rank, size), np.argsort(order)
        factor[rank:], factor[:, rank:] = 0, 0
        factor[free, free] = 1
        inverse = lapack.dpotri(factor, overwrite_c=True)[0].T
        inverse[free, free] = 0
        for part in parts:
            rows = np.tril(inverse[part], part.start) + np.triu(inverse[:, part].T, part.start + 1)
            inverse[part] = rows.take(back, axis=1)
        for part in parts:
            inverse[:, part] = inverse[back, part]
        return inverse

    @cached_property
    def linked(self) -> Flags:
        """At [a, b], whether the design can tell their difference."""
        solved = self.inverse[:, : self.systems]
        missed = self.design.T @ (self.design @ solved) - self.by_item.T @ (self.by_item @ solved)
        missed[: self.systems] -= np.eye(self.systems)
        return of_pairs(missed.T @ missed) < _NOTHING

    @cached_property
    def averaging(self) -> Floats:
        """Multiplied by a value for each system, it gives the mean of each one's linked set."""
        shares = self.linked * self.totals
        return np.nan_to_num(ratio(shares, shares.sum(axis=1, keepdims=True)))

    @cached_property
    def weights(self) -> Floats:
        solved = self.inverse[:, : self.systems]
        solved = solved - solved @ self.averaging.T
        solved[:, self.totals == 0] = 0
        weights = self.design @ solved
        for part in batches(np.arange(self.systems), len(weights)):
            columns = slice(part[0], part[-1] + 1)
            weights[:, columns] -= self.items.T @ (self.by_item @ solved[:, columns])
        return weights

    @cached_property
    def contrasts(self) -> Contrasts:
        expected, unseen = self.weights.T @ self.weights, np.zeros((self.systems,) * 2)
        for each in self._documents:
            along = each.directions.mT @ self.weights[each.rows]
            alone, flat = along[each.essential], along.reshape(-1, self.systems)
            expected += flat.T @ (flat * each.gain.reshape(-1, 1))
            unseen += alone.T @ alone
        rows = [each.rows for each in self._documents]
        return Contrasts(self.weights, self.linked, expected, unseen, rows)

    def residuals(self, values: Floats) -> Floats:
        left = self.within_items(self.root * values)
        # A second pass takes back the rounding error of the first.
        for _pass in range(2):
            left = left - self.within_items(self.design @ (self.inverse @ (self.design.T @ left)))
        return left

    def left_out(self, residuals: Floats) -> Floats:
        """Each answer's residual from the fit that lacks its document."""
        found = residuals.copy()
        for each in self._documents:
            along = each.directions.mT @ residuals[each.rows][..., None]
            found[each.rows] += (each.directions @ (along * each.gain[..., None]))[..., 0]
        return found

    @cached_property
    def _documents(self) -> list[_Documents]:
        order = np.lexsort((self.item, self.document))
        sizes = np.bincount(self.document)[self.document[order]]
        return [
            self._hats(rows)
            for size in np.unique(sizes)
            for rows in batches(
                order[sizes == size].reshape(-1, size), size * max(4 * size, self.systems)
            )
        ]

    def _hats(self, rows: Codes) -> _Documents:
        """Each document is worked on in the columns of its own systems and judges alone."""
        count, size = rows.shape
        effects = self.design.shape[1]
        owner = np.arange(count)[:, None, None]
        used, local = np.unique(owner * effects + self._columns[rows], return_inverse=True)
        first = np.searchsorted(used, np.arange(count) * effects)
        local = local - first[owner]
        columns = np.zeros((count, local.max() + 1), dtype=np.intp)
        columns[owner, local] = self._columns[rows]
        block = np.zeros((count * size, columns.shape[1]))
        np.put_along_axis(block, local.reshape(len(block), -1), 1, axis=1)

        flat = rows.ravel()
        begins = np.diff(self.item[flat], prepend=-1) != 0
        starts, weight = np.flatnonzero(begins), self.weight[flat, None]
        means = np.add.reduceat(block * weight, starts) / np.add.reduceat(weight, starts)
        block = ((block - means[np.cumsum(begins) - 1]) * self.root[flat, None]).reshape(
            count, size, -1
        )
        basis = None
        if size > columns.shape[1]:
            basis, block = np.linalg.qr(block)
        inverse = self.inverse[columns[:, :, None], columns[:, None, :]]
        leverage, directions = np.linalg.eigh(block @ inverse @ block.mT)
        return _Documents(rows, directions if basis is None else basis @ directions, leverage)
