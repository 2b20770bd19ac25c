"""The designs that the calibration simulates, and the world that each one's judges live in."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from judging.power.designs import GroupDesign, PanelDesign, RatingDesign
from metrics.stats.estimate import Floats, cross

from .content import Categories, TopLevel
from .layouts import Layout
from .opinions import Ceilings, KeyPoints, Pairs, Questions, Revisions, Sliders, Spans
from .simulation import World
from .studies import Automatic, CountedF, NormalF, Ranks, Ratings, Time

Plan = Callable[[], Layout]


def groups(*counts: int) -> Plan:
    return partial(Layout.of_groups, GroupDesign(*counts))


def panel(*counts: int, **settings: int) -> Plan:
    return partial(Layout.of_panel, PanelDesign(*counts, **settings))


def ratings(documents: int, systems: int, judges: int, each: int, size: int = 1) -> Plan:
    return partial(Layout.of_panel, RatingDesign(documents, systems, 0, size, judges, each))


def parents(sizes: list[int], systems: int, judges: int, each: int = 1) -> Plan:
    return partial(Layout.of_parents, sizes, systems, judges, each)


def segments(sizes: list[int], systems: int = 6) -> Layout:
    system, segment = np.indices((systems, sum(sizes))).reshape(2, -1)
    document, nobody = np.repeat(range(len(sizes)), sizes)[segment], 0 * system
    return Layout(system, nobody, document, cross(system, segment), nobody, nobody)


def falling(judges: int, power: float) -> Floats:
    return 1 / np.arange(1, judges + 1) ** power


F = World(0.06, 0.02, 0.08, judge=0.06, document=0.12, judge_by_document=0.04, drift=0.05)
LOGIT = World(0.35, 0.15, 0.2, judge=0.35, document=0.6, judge_by_document=0.2, drift=0.3)
TIME = World(0.1, 0.05, 0.15, judge=0.3, document=0.2, judge_by_document=0.1, drift=-0.3)
OPINION = World(0.6, 0.25, 0.75, judge=0.5, document=0.5, judge_by_document=0.3, erratic=2)
EVEN_OPINION = replace(OPINION, erratic=1)
AGREEMENT = replace(OPINION, material=0.9, taste=0.1, noise=0.4, erratic=1)
SCORE = World(0.3, 0, 0.5, document=0.5, erratic=2)
ERRATIC_F, ERRATIC_TIME = replace(F, erratic=2), replace(TIME, erratic=2)
PARENTS = [2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 15, 20, 40]
# Of logarithms.
EFFORT = World(0.4, 0.15, 0.5, judge=0.5, document=0.4)
# Three judges who stay the same from study to study, and so does the truth for them.
THREE = {"leniencies": (-0.5, 0.0, 0.5), "dropouts": 0}
STEADY_OPINION, STEADY_EFFORT = (replace(w, judge=0, taste=0) for w in (EVEN_OPINION, EFFORT))

# fmt: off
SCENARIOS = [
    CountedF("Task B 12 × 12, counted answers", groups(12, 12, 3), LOGIT, 0.8),
    NormalF("Task B 12 × 12, unequal", groups(12, 12, 3), ERRATIC_F, 0.3),
    Time("Task B 12 × 12, unequal", groups(12, 12, 3), ERRATIC_TIME, 0.5),
    NormalF("Task B 6 × 6, groups of 2, unequal", groups(6, 6, 2), ERRATIC_F, 0.6),
    Time("Task B 6 × 6, groups of 2, unequal", groups(6, 6, 2), ERRATIC_TIME, 1),
    CountedF("Task B 3 × 3, counted answers", groups(3, 3, 3), LOGIT, 0.8),
    NormalF("Task B 12 topics × 4 systems, unequal", groups(12, 4, 3), ERRATIC_F, 0.2),
    Time("Task B 12 topics × 4 systems, unequal", groups(12, 4, 3), ERRATIC_TIME, 0.3),
    NormalF("Task B 5 topics × 10 systems, groups of 1, unequal", groups(5, 10, 1), ERRATIC_F, 0.6),
    Time("Task B 5 topics × 10 systems, groups of 1, unequal", groups(5, 10, 1), ERRATIC_TIME, 1),
    Ranks("TSC 3 anchors + 10, 30 documents, 10 judges, two anchors ahead",
          panel(30, 10, 3, participants=10), EVEN_OPINION, 1.8, leaders=(1.5, 1.0), anchors=3),
    Ranks("TSC 3 anchors + 10, 12 documents, 3 judges",
          panel(12, 10, 3), EVEN_OPINION, 2.5, anchors=3),
    Ranks("TSC 3 anchors + 3, 12 documents, 3 judges, unequal",
          panel(12, 3, 3), OPINION, 3, anchors=3),
    Ranks("TSC 3 anchors + 4, 12 documents, 3 judges, two anchors far ahead",
          panel(12, 4, 3), EVEN_OPINION, 2.5, leaders=(2.0, 1.5), anchors=3),
    Ranks("Ranking 8 systems, 40 documents, 12 judges, 2 an item, unequal",
          panel(40, 8, participants=12, judges_per_item=2), OPINION, 2),
    Ranks("Ranking 4 systems, 12 documents, 3 judges who mostly agree",
          panel(12, 4, judges_per_item=3), AGREEMENT, 1.5),
    Ranks("Pairwise 8 systems, 20 choices each, 3 judges",
          panel(20, 8, size=2), EVEN_OPINION, 2),
    Ranks("Pairwise 6 systems, 20 choices each, 3 judges, two far ahead",
          panel(20, 6, size=2), EVEN_OPINION, 2, leaders=(1.5, 1.5)),
    Ranks("Pairwise 4 systems, 14 choices each, 3 judges, unequal",
          panel(14, 4, size=2), OPINION, 3),
    Ranks("Pairwise 2 systems, 16 choices, 3 judges",
          panel(16, 2, size=2), EVEN_OPINION, 1, dropouts=0),
    Ranks("Pairwise 6 systems, 100 choices each, 20 uneven judges, unequal",
          panel(100, 6, size=2), OPINION, 2, workloads=falling(20, 0.7)),
    Ratings("Ratings 8 systems, 50 documents, 3 crossed judges, unequal",
            ratings(50, 8, 3, 3), OPINION, 1.2),
    Ratings("Ratings 6 systems, 30 documents, 12 crossed judges, unequal",
            ratings(30, 6, 12, 12), OPINION, 1.8),
    Ratings("Ratings yes or no, 8 systems, 20 documents, 3 judges",
            ratings(20, 8, 3, 1), EVEN_OPINION, 2.2, points=2),
    Ratings("Ratings 6 systems, 100 documents, 5 uneven judges, unequal",
            ratings(100, 6, 5, 1), OPINION, 1.2, workloads=falling(5, 1)),
    Ratings("Ratings 6 systems, 200 documents, 40 uneven judges (1/k), unequal",
            ratings(200, 6, 40, 1), OPINION, 1.8, workloads=falling(40, 1)),
    Ratings("Ratings 6 systems, 200 documents, 40 uneven judges (1/k²), unequal",
            ratings(200, 6, 40, 1), OPINION, 1.8, workloads=falling(40, 2)),
    Ratings("Scale of 7, 4 side by side, 8 systems, 30 documents, 6 judges, unequal",
            ratings(30, 8, 6, 2, size=4), OPINION, 2, points=7),
    Ratings("Scale of 5, 3 side by side, 7 systems, 40 documents, 15 uneven judges, unequal",
            ratings(40, 7, 15, 1, size=3), OPINION, 2, workloads=falling(15, 0.7)),
    Ceilings("Scale of 5, four answers in five at the top, 6 systems, 30 documents, 3 judges",
             ratings(30, 6, 3, 2), STEADY_OPINION, 2, **THREE),
    Sliders("Slider 6 systems, 30 documents, 3 judges",
            ratings(30, 6, 3, 1), STEADY_OPINION, 1.2, **THREE),
    Sliders("Slider 4 side by side, 4 systems, 25 documents, 12 judges, 2 an item",
            ratings(25, 4, 12, 2, size=4), EVEN_OPINION, 1),
    Sliders("Slider 8 systems, 150 documents, 60 uneven judges (1/k)",
            ratings(150, 8, 60, 1), EVEN_OPINION, 1, workloads=falling(60, 1)),
    Pairs("Bradley–Terry 8 systems, 20 choices each, 3 judges",
          panel(20, 8, size=2), EVEN_OPINION, 2),
    Pairs("Bradley–Terry 6 systems, 20 choices each, 3 judges, two far ahead",
          panel(20, 6, size=2), EVEN_OPINION, 2, leaders=(1.5, 1.5)),
    Pairs("Bradley–Terry 2 systems, 16 choices with ties, 3 judges",
          panel(16, 2, size=2), EVEN_OPINION, 1, dropouts=0, indifference=1),
    Pairs("Bradley–Terry 4 systems, 14 documents, all pairs with ties, 3 judges, unequal",
          panel(14, 4, size=2, trials_per_document=6), OPINION, 2, indifference=0.7),
    Pairs("Bradley–Terry 5 systems against an anchor, 30 documents, 12 judges, 2 an item",
          panel(30, 5, 1, size=2, participants=12, judges_per_item=2), EVEN_OPINION, 2),
    Pairs("Bradley–Terry 6 systems, 100 choices each with ties, 20 uneven judges, unequal",
          panel(100, 6, size=2), OPINION, 2, workloads=falling(20, 0.7), indifference=0.7),
    Spans("Spans 6 systems, 17 documents of 2 to 40 segments, 12 judges",
          parents(PARENTS, 6, 12), EVEN_OPINION, 2.5),
    Spans("Spans 4 systems, 17 documents of 2 to 40 segments, 3 judges",
          parents(PARENTS, 4, 3), STEADY_OPINION, 2, **THREE),
    Spans("Spans 4 systems, 60 documents of 1 to 8 segments, 20 judges",
          parents([1, 2, 3, 5, 8] * 12, 4, 20), EVEN_OPINION, 1),
    Spans("Spans 4 systems, 30 segments, 3 judges",
          ratings(30, 4, 3, 1), STEADY_OPINION, 1.5, **THREE),
    Revisions("Revision 4 systems, 12 documents, 3 judges",
              ratings(12, 4, 3, 1), STEADY_EFFORT, 2, **THREE),
    Revisions("Revision 6 systems, 60 documents, 12 judges, 2 an item",
              ratings(60, 6, 12, 2), EFFORT, 0.8),
    KeyPoints("Key points 6 systems, 12 documents, 3 judges",
              ratings(12, 6, 3, 1), STEADY_OPINION, 2, **THREE),
    KeyPoints("Key points 4 systems, 30 documents, 12 judges, 2 an item",
              ratings(30, 4, 12, 2), EVEN_OPINION, 1),
    TopLevel("Key points, one at the top, 4 systems, 12 documents, 3 judges",
             ratings(12, 4, 3, 2), STEADY_OPINION, 3, **THREE),
    TopLevel("Key points, one at the top, 4 systems, 30 documents, 12 judges",
             ratings(30, 4, 12, 1), EVEN_OPINION, 2),
    Questions("Questions 12 documents × 6 systems, 4 each, groups of 2",
              groups(12, 6, 2), LOGIT, 2),
    Questions("Questions 8 × 8, one each, groups of 3", groups(8, 8, 3), LOGIT, 3, questions=1),
    Categories("Questions near the ceiling, 12 documents × 4 systems, groups of 3",
               groups(12, 4, 3), LOGIT, 3),
    Categories("Questions near the ceiling, 40 documents × 4 systems, groups of 1",
               groups(40, 4, 1), LOGIT, 3),
    Time("Questions 40 documents × 4 systems, groups of 2, unequal",
         groups(40, 4, 2), replace(ERRATIC_TIME, noise=0.4), 0.4),
    Automatic("Bootstrap 6 systems, 30 segments, unequal",
              partial(segments, [1] * 30), SCORE, 1, dropouts=0),
    Automatic("Bootstrap 6 systems, 17 documents of 2 to 40 segments, unequal",
              partial(segments, PARENTS), SCORE, 1.2, dropouts=0),
]
# fmt: on
