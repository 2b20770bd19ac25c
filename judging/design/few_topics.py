"""Plans with fewer topics than systems, in which each group meets only some of the systems."""

from collections import Counter

from judging.design.chance import shuffled, stream
from judging.design.positions import even_out
from judging.design.squares import Cell, Plan

TRIES = 2000
# The chance of keeping a change for the worse, which is the way out of a dead end.
UPHILL = 0.05


def few_topics_plan(topics: int, systems: int) -> Plan:
    """Settles which groups meet which systems, and then looks for good orders."""
    offsets = _offsets(topics, systems)
    chance = stream("short")
    plan = []
    for group in range(systems):
        cells = [Cell(topic, (group + offset) % systems) for topic, offset in enumerate(offsets)]
        plan.append(shuffled(cells, chance))
    return _ease_carry_over(even_out(plan))


def _offsets(topics: int, systems: int) -> list[int]:
    """Group g meets the systems g + offset. Every two should share about as many groups.

    Two systems share a group once for each two offsets that lie as far apart as they do, so this
    looks for offsets with evenly spread differences. Keeping 0 and 1 links each system to the
    next, so that all can be compared.
    """
    if topics <= 2:
        return list(range(topics))
    chance = stream("offsets")
    order = list(range(systems))
    best = order[:topics]
    lowest = current = _unevenness(best, systems)
    for _try in range(TRIES):
        inside, outside = chance.randrange(2, topics), chance.randrange(topics, systems)
        order[inside], order[outside] = order[outside], order[inside]
        changed = _unevenness(order[:topics], systems)
        if changed > current and chance.random() > UPHILL:
            order[inside], order[outside] = order[outside], order[inside]
            continue
        current = changed
        if current < lowest:
            best, lowest = order[:topics], current
    return best


def _unevenness(offsets: list[int], systems: int) -> int:
    """The sum, over all gaps, of the square of how many pairs of offsets have that gap."""
    bits = sum(1 << offset for offset in offsets)
    twice = bits | bits << systems
    return sum((bits & twice >> gap).bit_count() ** 2 for gap in range(1, systems))


def _ease_carry_over(plan: Plan) -> Plan:
    """Reorders whole positions, so that one system seldom follows another in several groups."""
    columns = [[cell.system for cell in column] for column in zip(*plan, strict=True)]
    order, waiting = [0], list(range(1, len(columns)))
    followed: Counter[tuple[int, int]] = Counter()

    def steps(position: int) -> list[tuple[int, int]]:
        return list(zip(columns[order[-1]], columns[position], strict=True))

    while waiting:
        best = min(waiting, key=lambda each: sum(followed[step] ** 2 for step in steps(each)))
        followed.update(steps(best))
        waiting.remove(best)
        order.append(best)
    return [[row[position] for position in order] for row in plan]
