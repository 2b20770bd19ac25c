"""A linear mixed model by REML, as the yardstick for power. It is dense, and for small studies.

Variances are found by average-information steps and kept from going negative. Tests use
Satterthwaite's degrees of freedom, in which a variance at zero counts as known, as in lmerTest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from metrics.stats.estimate import Codes, Estimate, Floats, cross

_MOST_STEPS = 50


class MixedFit(NamedTuple):
    differences: Estimate
    # Of each random effect in the order given, and last of the residual.
    variances: Floats


def mixed_model(
    values: Floats, system: Codes, random: Sequence[Codes], fixed: Sequence[Codes] = ()
) -> Estimate:
    """At [a, b], system a's effect less system b's. Each effect is given by a code for each row."""
    return fit_mixed(values, system, random, fixed).differences


def fit_mixed(
    values: Floats, system: Codes, random: Sequence[Codes], fixed: Sequence[Codes] = ()
) -> MixedFit:
    systems = system.max() + 1
    design = np.hstack([_dummies(system), *(_dummies(each)[:, 1:] for each in fixed)])
    effects = [*map(cross, random), np.arange(len(values))]
    # An effect with a level for each row cannot be told from the residual.
    free = np.array([each.max() + 1 < len(values) for each in effects[:-1]] + [True])
    blocks = {k: _dummies(effects[k]) for k in np.flatnonzero(free[:-1])}
    levels = np.hstack(list(blocks.values()))
    owner = np.concatenate([np.full(block.shape[1], k) for k, block in blocks.items()])
    overlaps, residual_df = levels.T @ levels, len(values) - np.linalg.matrix_rank(design)
    variances = free * values.var() / free.sum()

    for _step in range(_MOST_STEPS):
        # By Woodbury's identity the covariance's inverse is (I − levels · inner · levels′) ÷ noise.
        noise, scale = variances[-1], np.sqrt(variances[owner] / variances[-1])
        scales = np.outer(scale, scale)
        inner = scales * _inverse(scales * overlaps + np.eye(len(scale)))
        whitened = (design - levels @ (inner @ (levels.T @ design))) / noise
        of_effects = np.linalg.pinv(design.T @ whitened, hermitian=True)
        weights = whitened @ of_effects

        def projected(vectors: Floats) -> Floats:
            within = vectors - levels @ (inner @ (levels.T @ vectors))  # noqa: B023
            return within / noise - weights @ (whitened.T @ vectors)  # noqa: B023

        left = projected(values)
        moved = np.array([np.bincount(each, left)[each] for each in effects])
        own = (overlaps.diagonal() - np.sum(overlaps @ inner * overlaps, axis=1)) / noise
        own -= np.sum((levels.T @ weights) * (levels.T @ whitened), axis=1)
        traces = np.bincount(owner, own, len(effects))
        traces[-1] = (residual_df - traces @ variances) / noise
        slope = (moved @ left - traces) / 2
        information = moved @ projected(moved.T) / 2
        moving = free & ((variances > 0) | (slope > 0))
        step = np.zeros(len(variances))
        step[moving] = np.linalg.pinv(information[np.ix_(moving, moving)]) @ slope[moving]
        if step @ slope < 1e-6:
            break
        least = np.append(np.zeros(len(random)), variances[-1] / 10)
        variances = np.maximum(variances + step, least)

    weights = weights[:, :systems]
    totals = [_dummies(effects[k]).T @ weights for k in np.flatnonzero(moving[:-1])] + [weights]
    parts = np.array([_of_pairs(each.T @ each) for each in totals])
    errors = np.linalg.pinv(information[np.ix_(moving, moving)])
    variance = _of_pairs(of_effects[:systems, :systems])
    uncertainty = np.einsum("kab,kl,lab->ab", parts, errors, parts)
    df = 2 * variance**2 / np.where(uncertainty > 0, uncertainty, np.nan)
    means = weights.T @ values
    return MixedFit(Estimate.of(np.subtract.outer(means, means), variance, df, df, {}), variances)


def _dummies(codes: Codes) -> Floats:
    return np.equal.outer(codes, np.unique(codes)).astype(float)


def _inverse(matrix: Floats) -> Floats:
    upper = lapack.dpotri(lapack.dpotrf(matrix)[0])[0]
    return np.ascontiguousarray(upper + np.triu(upper, 1).T)


def _of_pairs(covariance: Floats) -> Floats:
    return np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
