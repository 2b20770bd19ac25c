"""Reordering each group's cells until topics and systems are spread over the positions."""

from collections import Counter
from random import Random

from judging.design.chance import stream
from judging.design.squares import Cell, Plan

# A search weighs this many swaps, and some more for each cell, before it gives up.
EFFORT = 200_000
EFFORT_PER_CELL = 300
# The chance of making a swap that leaves things worse, which is the way out of a dead end.
UPHILL = 0.02


def even_out(plan: Plan) -> Plan:
    """The same cells, with no topic or system more than one above its share of a position.

    Beyond that it tries for each system once in each position, since systems are what a study
    compares, and then for no topic above its share.
    """
    share = -(-len(plan) // len(plan[0]))
    chance = stream("positions")
    # With this much slack solutions abound, and the first search is seldom followed by another.
    while not _fits(plan, share + 1, 2):
        plan = _Search(plan, share + 1, 2, chance).run()

    if not _fits(plan, share + 1, 1):
        found = _Search(plan, share + 1, 1, chance).run()
        if not _fits(found, share + 1, 1):
            # A search that fails has usually come close, and is soon back within the slack.
            found = _Search(found, share + 1, 2, chance).run()
            return found if _fits(found, share + 1, 2) else plan
        plan = found

    if _fits(plan, share, 1):
        return plan
    found = _Search(plan, share, 1, chance).run()
    return found if _fits(found, share, 1) else plan


def _fits(plan: Plan, topic_cap: int, system_cap: int) -> bool:
    return all(
        max(Counter(labels).values()) <= cap
        for column in zip(*plan, strict=True)
        for labels, cap in zip(zip(*column, strict=True), (topic_cap, system_cap), strict=True)
    )


class _Search:
    """Takes a topic or system that is too often in a position, and swaps it away in one group."""

    def __init__(self, plan: Plan, topic_cap: int, system_cap: int, chance: Random) -> None:
        self.rows = [list(row) for row in plan]
        self.chance = chance
        self.caps = (topic_cap, system_cap)
        topics, systems = len(plan[0]), len(plan)
        self.counts = [[[0] * labels for _ in range(topics)] for labels in (topics, systems)]
        # Each is (0 for a topic or 1 for a system, position, label). A dict keeps their order.
        self.crowded: dict[tuple[int, int, int], None] = {}
        for row in self.rows:
            for position, cell in enumerate(row):
                self._count(position, cell, 1)

    def run(self) -> Plan:
        positions = len(self.rows[0])
        effort = EFFORT + EFFORT_PER_CELL * len(self.rows) * positions
        moved_at = [0] * len(self.rows)
        clock = 0
        while self.crowded and effort > 0:
            kind, here, label = self.chance.choice(list(self.crowded))
            groups = [group for group, row in enumerate(self.rows) if row[here][kind] == label]
            # Taking the group that moved last would mostly undo that move.
            if self.chance.random() > 0.1:
                groups.remove(max(groups, key=moved_at.__getitem__))
            effort -= len(self.rows) + len(groups) * positions
            change, there, group = min((*self._best_swap(group, here), group) for group in groups)
            if change < 1 or self.chance.random() < UPHILL:
                moved_at[group] = clock = clock + 1
                self._swap(self.rows[group], here, there)
        return self.rows

    def _best_swap(self, group: int, here: int) -> tuple[float, int]:
        """The change in crowding, plus a random fraction that breaks ties, and the position."""
        topic_cap, system_cap = self.caps
        topics, systems = self.counts
        topics_here, systems_here = topics[here], systems[here]
        topic, system = self.rows[group][here]
        relief = (topics_here[topic] > topic_cap) + (systems_here[system] > system_cap)
        best, position = float("inf"), here
        for there, (other_topic, other_system) in enumerate(self.rows[group]):
            topics_there, systems_there = topics[there], systems[there]
            change = (
                (topics_there[topic] >= topic_cap)
                + (topics_here[other_topic] >= topic_cap)
                - (topics_there[other_topic] > topic_cap)
                - relief
            )
            if other_system == system:
                change += systems_here[system] > system_cap
            else:
                change += (
                    (systems_there[system] >= system_cap)
                    + (systems_here[other_system] >= system_cap)
                    - (systems_there[other_system] > system_cap)
                )
            if change < best and there != here and (score := change + self.chance.random()) < best:
                best, position = score, there
        return best, position

    def _swap(self, row: list[Cell], here: int, there: int) -> None:
        for position in (here, there):
            self._count(position, row[position], -1)
        row[here], row[there] = row[there], row[here]
        for position in (here, there):
            self._count(position, row[position], 1)

    def _count(self, position: int, cell: Cell, change: int) -> None:
        for kind, label in enumerate(cell):
            self.counts[kind][position][label] += change
            if self.counts[kind][position][label] > self.caps[kind]:
                self.crowded[kind, position, label] = None
            else:
                self.crowded.pop((kind, position, label), None)
