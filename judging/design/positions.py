"""Reordering each group's cells until topics and systems are spread over the positions."""

from random import Random

from judging.design.chance import stream
from judging.design.squares import Plan

# How many swaps may be weighed in search of more than a plan must have.
EFFORT = 300_000


def even_out(plan: Plan) -> Plan:
    """The same cells, with no topic or system more than one above its share of a position."""
    share = -(-len(plan) // len(plan[0]))
    chance = stream("positions")
    while not (best := _Search(plan, share + 1, 2, chance).run()):
        pass
    for topic_cap in (share + 1, share):
        better = _Search(best, topic_cap, 1, chance).run()
        if not better:
            break
        best = better
    return best


class _Search:
    """Tabu search: takes a label that is too often in a position, and swaps it away in one row."""

    def __init__(self, plan: Plan, topic_cap: int, system_cap: int, chance: Random) -> None:
        self.rows = [list(row) for row in plan]
        self.chance = chance
        self.caps = (topic_cap, system_cap)
        topics, systems = len(plan[0]), len(plan)
        self.counts = [[[0] * labels for _ in range(topics)] for labels in (topics, systems)]
        self.crowded: dict[tuple[int, int, int], None] = {}
        for row in self.rows:
            for position, cell in enumerate(row):
                self._count(position, cell, 1)

    def _count(self, position: int, cell: tuple[int, int], change: int) -> None:
        for kind, label in enumerate(cell):
            self.counts[kind][position][label] += change
            if self.counts[kind][position][label] > self.caps[kind]:
                self.crowded[kind, position, label] = None
            else:
                self.crowded.pop((kind, position, label), None)

    def run(self) -> Plan | None:
        topic_cap, system_cap = self.caps
        topic_counts, system_counts = self.counts
        random = self.chance.random
        last = (-1, -1, -1)
        weighed = 0
        while self.crowded:
            if weighed > EFFORT + 200 * len(self.rows) * len(self.rows[0]):
                return None
            kind, here, label = self.chance.choice(list(self.crowded))
            topics_here, systems_here = topic_counts[here], system_counts[here]
            best, move = 99.0, last
            for group, row in enumerate(self.rows):
                if row[here][kind] != label:
                    continue
                topic, system = row[here]
                relief = (topics_here[topic] > topic_cap) + (systems_here[system] > system_cap)
                weighed += len(row)
                for there, (other_topic, other_system) in enumerate(row):
                    topics_there, systems_there = topic_counts[there], system_counts[there]
                    change = (
                        (topics_there[topic] >= topic_cap)
                        + (systems_there[system] >= system_cap)
                        + (topics_here[other_topic] >= topic_cap)
                        + (systems_here[other_system] >= system_cap)
                        - (topics_there[other_topic] > topic_cap)
                        - (systems_there[other_system] > system_cap)
                        - relief
                    )
                    if change < best and there != here and (score := change + random()) < best:
                        best, move = score, (group, here, there)
            if best >= 1 and random() > 0.02:
                continue
            group, here, there = move
            row = self.rows[group]
            for position in (here, there):
                self._count(position, row[position], -1)
            row[here], row[there] = row[there], row[here]
            for position in (here, there):
                self._count(position, row[position], 1)
        return self.rows
