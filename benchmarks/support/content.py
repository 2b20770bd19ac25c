"""Hard cases of key points and questions: a level with one point, and near-perfect judges."""

from typing import ClassVar

import numpy as np
from scipy import special

from metrics.stats.estimate import Floats

from .layouts import Layout
from .opinions import Means, Questions
from .studies import Random


class TopLevel(Means):
    """The top of a tree is often one point, which most summaries convey."""

    measures: ClassVar = {"Level 1": (0, 1)}

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        felt = 1 + impressions + random.logistic(size=len(impressions))
        return np.array([np.digitize(felt, [-0.4, 0.4]) / 2])


class Categories(Questions):
    """One question for each document, with nine choices, which about 85% of answers get right."""

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        right = 1 / 9 + 8 / 9 * special.expit(1.8 + impressions)
        return (random.random(len(right)) < right) * 1.0
