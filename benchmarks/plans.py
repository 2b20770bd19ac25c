"""How long plans take to draw, and how much more even they are than shuffling.

No other judging tool draws balanced plans, so the peer is a seeded shuffle. Times are CPU seconds.
With --every-shape, this also recounts each plan of groups up to 24 × 24, and fails if one breaks a
rule or its time limit. The seed only permutes labels, so one seed stands for all.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise, permutations, product
from math import ceil
from random import Random
from typing import Any, TypeVar

from judging import design

T = TypeVar("T")
Plan = list[list[design.Cell]]

GROUP_SHAPES = [(12, 12), (24, 24), (6, 12), (23, 24), (50, 12), (1000, 12), (99, 100)]
# Documents, anchors, other systems, size, participants, judges for each item.
RANKINGS = [(30, 3, 10, 4, 3, 1), (100, 0, 12, 5, 10, 3), (2000, 3, 20, 4, 1000, 5)]


def timed(function: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def most_in_a_position(plan: Plan, kind: str) -> int:
    counts = Counter((place, getattr(cell, kind)) for row in plan for place, cell in enumerate(row))
    return max(counts.values())


def successions(plan: Plan) -> Counter[tuple[int, int]]:
    return Counter((one.system, two.system) for row in plan for one, two in pairwise(row))


def place_spread(screens: Iterable[Sequence[Hashable]], size: int) -> int:
    counts = Counter((system, place) for screen in screens for place, system in enumerate(screen))
    rows = [[counts[system, place] for place in range(size)] for system, _place in counts]
    return max(max(row) - min(row) for row in rows)


def compare_groups() -> None:
    print("Highest counts in a plan of groups, and in brackets with each group shuffled")
    print("topics  systems  seconds  system in a position  topic in a position  succession")
    chance = Random(1)
    for topics, systems in GROUP_SHAPES:
        plan, seconds = timed(design.balanced_plan, topics, systems, 1)
        both = (plan, [chance.sample(row, topics) for row in plan])
        system, topic, succession = (
            "{} ({})".format(*counts)
            for counts in (
                [most_in_a_position(each, "system") for each in both],
                [most_in_a_position(each, "topic") for each in both],
                [max(successions(each).values()) for each in both],
            )
        )
        print(f"{topics:6} {systems:8} {seconds:8.2f} {system:>21} {topic:>20} {succession:>11}")


def compare_rankings() -> None:
    print("\nSeconds for each step of a ranking plan, and the widest gap between a system's places")
    print("showings  lineups  judges  places  audit  gap (shuffled)")
    chance = Random(1)
    for documents, anchors, systems, size, participants, each in RANKINGS:
        trials, drawing = timed(design.ranking_trials, documents, anchors, systems, size, 1)
        units, lineups = zip(*trials, strict=True)
        work, assigning = timed(design.assign_judges, units, participants, each, 1, lineups=lineups)
        judges = [judge for judge, load in enumerate(work) for _trial in load]
        shown = [trial for load in work for trial in load]
        screens = [lineups[trial] for trial in shown]
        orders, placing = timed(design.screen_places, screens, 1, judges=judges)
        showings = [
            design.Showing(judge, trial, units[trial], [lineups[trial][index] for index in order])
            for judge, trial, order in zip(judges, shown, orders, strict=True)
        ]
        _checks, auditing = timed(design.audit_ranking, showings)
        gap = place_spread((showing.systems for showing in showings), size)
        shuffled = place_spread((chance.sample(screen, size) for screen in screens), size)
        print(
            f"{len(shown):8} {drawing:8.2f} {assigning:7.2f} {placing:7.2f} {auditing:6.2f}"
            f"  {gap} ({shuffled})"
        )


def keeps_the_rules(plan: Plan, topics: int, systems: int) -> bool:
    """A recount that shares no code with the audit."""
    topic_cap, system_cap = ceil(systems / topics) + 1, 2
    if topics == systems:
        topic_cap, system_cap = 2 if systems % 4 == 2 else 1, 1
    met = [Counter(cell.system for cell in row) for row in plan]
    cells = sorted(cell for row in plan for cell in row)
    return (
        len(plan) == systems
        and all(sorted(cell.topic for cell in row) == list(range(topics)) for row in plan)
        and all(abs(each[s] - topics / systems) < 1 for each in met for s in range(systems))
        and cells == list(product(range(topics), range(systems)))
        and most_in_a_position(plan, "topic") <= topic_cap
        and most_in_a_position(plan, "system") <= system_cap
        and (
            (topics, systems) != (12, 12) or set(successions(plan)) == {*permutations(range(12), 2)}
        )
    )


def check_every_shape() -> None:
    times, exact, faulty = {}, 0, []
    for shape in product(range(1, 25), repeat=2):
        plan, times[shape] = timed(design.balanced_plan, *shape, 1)
        exact += most_in_a_position(plan, "system") == 1
        audited = all(check.holds for check in design.audit_groups(plan) if check.required)
        in_time = times[shape] < (2 if max(shape) <= 12 else 10)
        if not (keeps_the_rules(plan, *shape) and audited and in_time):
            faulty.append(shape)
    print(f"\nOf {len(times)} shapes, {exact} have every system in every position exactly once.")
    for limit in (12, 24):
        seconds, shape = max((times[shape], shape) for shape in times if max(shape) <= limit)
        print(f"Slowest up to {limit} × {limit}: {shape[0]} × {shape[1]}, {seconds:.2f} s")
    if faulty:
        sys.exit(f"These shapes break a rule or their time limit: {faulty}")
    print("Every shape keeps the rules and its time limit.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-shape", action="store_true")
    every_shape = parser.parse_args().every_shape
    compare_groups()
    compare_rankings()
    if every_shape:
        check_every_shape()
