"""How often the intervals of correlations between a score and people hold the true value.

    uv run python benchmarks/correlations.py [STUDIES]

A simulated study has effects of system, document and output, each shared in part between the
score and the human rating. Over systems, the truth is the correlation of the systems' own effects,
for new systems and new documents. Over items, it is that of these systems on new documents.
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy import stats

from metrics.automatic.metric import as_mean
from metrics.correlation.item_level import item_findings
from metrics.correlation.resampling import Resamples
from metrics.correlation.system_level import system_findings

# Systems, documents, and the correlation of the systems' effects.
DESIGNS = [(5, 12, 0.8), (12, 12, 0.8), (12, 100, 0.8), (12, 100, 0.0), (30, 30, 0.9)]
# Standard deviations and correlations.
SYSTEM_SPREAD, DOCUMENT, OUTPUT = 0.5, (0.7, 0.2), (1.0, 0.4)
MANY_DOCUMENTS = 2000


def pairs(random, spread, correlation, *shape):
    covariance = spread**2 * np.array([[1, correlation], [correlation, 1]])
    return np.moveaxis(random.multivariate_normal([0, 0], covariance, shape), -1, 0)


def outputs(random, systems, documents):
    """Scores and ratings, each by system and document."""
    shape = (systems.shape[1], documents)
    return (
        systems[..., None] + pairs(random, *DOCUMENT, 1, documents) + pairs(random, *OUTPUT, *shape)
    )


def over_systems(study, correlation, seed):
    system, document = (pd.Series(each.ravel().astype(str)) for each in np.indices(study.shape[1:]))
    resamples = Resamples(document, seed)
    sides = [
        resamples.of(
            pd.Series(side.mean(axis=1), system.unique()),
            system,
            document,
            as_mean(side.ravel()),
            lambda totals: totals[..., 0] / totals[..., 1],
        ).to_numpy()
        for side in study
    ]
    tau = 2 / np.pi * np.arcsin(correlation)
    truths = {
        "pearson": correlation,
        "spearman": 6 / np.pi * np.arcsin(correlation / 2),
        "kendall": tau,
        "pairwise_accuracy": (1 + tau) / 2,
    }
    return system_findings(*sides, np.array([])), truths


def over_items(study, population, seed):
    document = np.indices(study.shape[1:])[1].ravel()
    scores, ratings = population.reshape(2, -1)
    a, b = np.triu_indices(study.shape[1], 1)
    truths = {
        "pearson": stats.pearsonr(scores, ratings).statistic,
        "spearman": stats.spearmanr(scores, ratings).statistic,
        "kendall": stats.kendalltau(scores, ratings).statistic,
        "pairwise_accuracy": np.equal(*(population[:, a] > population[:, b])).mean(),
    }
    return item_findings(*study.reshape(2, -1), document, document, seed), truths


def main(studies):
    table = {}
    for count, documents, correlation in DESIGNS:
        random, covered = np.random.default_rng(1), defaultdict(list)
        for seed in range(studies):
            systems = pairs(random, SYSTEM_SPREAD, correlation, count)
            study = outputs(random, systems, documents)
            levels = {
                "system": over_systems(study, correlation, seed),
                "item": over_items(study, outputs(random, systems, MANY_DOCUMENTS), seed),
            }
            for level, (findings, truths) in levels.items():
                for each in (each for each in findings if each.statistic in truths):
                    holds = each.low <= truths[each.statistic] <= each.high
                    covered[level, each.statistic].append(holds)
        name = f"{count}x{documents}, r={correlation}"
        table[name] = {key: 100 * np.mean(each) for key, each in covered.items()}
    print(f"Coverage in percent, in {studies} studies of systems x documents")
    print(pd.DataFrame(table).round(1).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
