"""Balanced plans beside the mixed model, with unequal deviations, and with parts missing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from judging.power.designs import GroupDesign, RatingDesign
from metrics.stats.estimate import Estimate, Floats, cross

from .layouts import Layout
from .mixed import mixed_model
from .simulation import World
from .studies import NormalF, Random

# The deviations that `hantei power` assumes for F.
DEFAULT = World(0.06, 0.02, 0.08, judge=0.06, document=0.12)


@dataclass(frozen=True)
class Planned(NormalF):
    """F with effects that stay with a place, a topic or a judge from study to study."""

    # The standard deviation of an effect for each place in a judge's sequence.
    places: float = 0
    # What the first topics add.
    topics: tuple[float, ...] = ()
    # How much more the last system's standing varies between topics, where judges agree as ever.
    fickle: float = 0

    def answers(self, layout: Layout, impressions: Floats, random: Random) -> Floats:
        topics = layout.document.max() + 1
        last = layout.system == layout.system.max()
        return (
            impressions
            + random.normal(0, self.places, layout.place.max() + 1)[layout.place]
            + np.pad(self.topics, (0, topics - len(self.topics)))[layout.document]
            + random.normal(0, self.fickle, topics)[layout.document] * last
        )


class BesideMixed(Planned):
    def mixed(self, layout: Layout, values: Floats) -> Estimate:
        """With just the effects that the world has. A judge's taste is part of a block's noise."""
        effects = [layout.judge, layout.document, cross(layout.document, layout.system)]
        return mixed_model(values, layout.system, effects + [layout.place] * (self.places > 0))


def plan(*counts: int) -> Callable[[], Layout]:
    return partial(Layout.of_groups, GroupDesign(*counts))


def lacking_topics() -> Layout:
    whole = plan(12, 6, 2)()
    return whole.only((whole.system != 5) | (whole.document >= 4))


def stopping_early() -> Layout:
    whole = plan(8, 8, 2)()
    return whole.only((whole.judge != 0) | (whole.place < 3))


def unplanned() -> Layout:
    """Two judges, of whom the first has most of system 0. System 3 lacks ten topics."""
    whole = Layout.of_panel(RatingDesign(40, 4, 0, 1, 2, 1))
    judge = ((whole.document + whole.system) % 5 >= np.where(whole.system == 0, 4, 2)).astype(int)
    dealt = replace(whole, judge=judge, group=judge)
    return dealt.only((whole.system != 3) | (whole.document >= 10))


THREEFOLD, STEADY = replace(DEFAULT, erratic=3), replace(DEFAULT, judge=0, taste=0)
WHOLE = {"dropouts": 0}

# fmt: off
SCENARIOS = [
    BesideMixed("Task B 12 × 12, default deviations", plan(12, 12, 3), DEFAULT, 0.12, **WHOLE),
    BesideMixed("Task B 6 × 6, groups of 2, default deviations",
                plan(6, 6, 2), DEFAULT, 0.16, **WHOLE),
    BesideMixed("Task B 6 × 6, groups of 2, an effect for each place",
                plan(6, 6, 2), DEFAULT, 0.16, places=0.05, **WHOLE),
    Planned("Task B 12 × 12, threefold deviations", plan(12, 12, 3), THREEFOLD, 0.4, **WHOLE),
    Planned("Task B 6 × 6, groups of 2, threefold deviations",
            plan(6, 6, 2), THREEFOLD, 0.6, **WHOLE),
    Planned("Task B 6 × 6, groups of 1, threefold deviations",
            plan(6, 6, 1), THREEFOLD, 0.6, **WHOLE),
    Planned("Task B 6 × 6, groups of 2, one system threefold between topics alone",
            plan(6, 6, 2), DEFAULT, 0.3, fickle=0.17, **WHOLE),
    Planned("Task B 12 topics × 4 systems, default deviations",
            plan(12, 4, 3), DEFAULT, 0.12, claim="new"),
    Planned("Task B 12 topics × 6 systems, one lacks the four hardest topics",
            lacking_topics, DEFAULT, 0.16, topics=(-0.3,) * 4, **WHOLE),
    Planned("Task B 8 × 8, groups of 2, a lenient judge stops early",
            stopping_early, DEFAULT, 0.16, leniencies=(0.5, *[0] * 15), **WHOLE),
    Planned("Task B with no plan, a lenient judge and missing topics",
            unplanned, STEADY, 0.1, leniencies=(0.1, -0.1), topics=(-0.3,) * 10, **WHOLE),
]
# fmt: on
