"""Plans with more topics than systems: rounds in which a group meets every system once."""

from collections import Counter
from itertools import pairwise

from judging.design.positions import even_out
from judging.design.squares import Cell, Plan, cyclic_cell, cyclic_order, zigzag


def many_topics_plan(topics: int, systems: int) -> Plan:
    """Lays one square beside another, each with its own set of topics, then adds those left."""
    rounds, extra = divmod(topics, systems)
    orders = _round_orders(systems, rounds)
    plan = []
    for group in range(systems):
        square = [cyclic_cell(systems, group, offset) for offset in range(systems)]
        row = []
        for number, order in enumerate(orders):
            first = (number + _head_start(group, systems, rounds)) % rounds * systems
            row += [Cell(first + square[offset].topic, square[offset].system) for offset in order]
        plan.append(row)
    if not extra:
        return plan
    _add_topics(plan, extra)
    return even_out(plan)


def _head_start(group: int, groups: int, rounds: int) -> int:
    """Each round takes one set of topics. Groups begin at different sets, so none is always last.

    Neighbouring groups never begin together, which parts the two that share a topic in a square.
    """
    return group * rounds // groups if rounds >= groups else group % rounds


def _round_orders(size: int, rounds: int) -> list[list[int]]:
    """The system offsets of each round, such that all steps are taken about equally often."""
    if size == 1:
        return [[0]] * rounds
    # For an odd size, Williams's order and its mirror image take each step twice between them.
    forth = zigzag(size)
    orders = [forth, [-offset for offset in forth]] * (rounds // 2)
    if rounds % 2:
        orders.append(cyclic_order(size))
    taken = Counter((to - start) % size for order in orders for start, to in pairwise(order))
    joined = [orders[0]]
    for order in orders[1:]:
        step = min(range(1, size), key=taken.__getitem__)
        taken[step] += 1
        joined.append([(joined[-1][-1] + step + offset) % size for offset in order])
    return joined


def _add_topics(plan: Plan, extra: int) -> None:
    """Adds topics one at a time, each with a new last position.

    In each group the new topic takes over one cell's position and system, and that cell moves to
    the end. The groups give up different systems, so the new position has every system once.
    """
    size = len(plan)
    rounds = len(plan[0]) // size
    positions: list[list[list[int]]] = [[[] for _system in range(size)] for _row in plan]
    for by_system, row in zip(positions, plan, strict=True):
        for position, cell in enumerate(row):
            by_system[cell.system].append(position)
    scattered = _scattered(size)
    for index, offset in enumerate(cyclic_order(size)[:extra]):
        topic = len(plan[0])
        taken: Counter[int] = Counter()
        moved: Counter[int] = Counter()
        for group, row in enumerate(plan):
            choices = positions[group][(scattered[group] + offset) % size]
            start = (index * rounds // extra + _head_start(group, size, rounds)) % rounds
            choices = choices[start:] + choices[:start]
            clashes = [taken[each] ** 2 + moved[row[each].topic] ** 2 for each in choices]
            position = choices[clashes.index(min(clashes))]
            taken[position] += 1
            moved[row[position].topic] += 1
            row.append(row[position])
            row[position] = Cell(topic, row[position].system)


def _scattered(size: int) -> list[int]:
    """A different system for each group, whose cells in a square share few offsets or topics."""

    def crowding(systems: list[int]) -> tuple[int, int]:
        counts: Counter[tuple[int, int, int]] = Counter()
        for shift in range(size):
            for group, system in enumerate(systems):
                offset = (system + shift - group) % size
                counts[0, shift, offset] += 1
                counts[1, shift, cyclic_cell(size, group, offset).topic] += 1
        return max(counts.values()), -len(counts)

    candidates = [
        [system for first in range(stride) for system in range(first, size, stride)][::direction]
        for stride in range(1, 8)
        for direction in (1, -1)
    ]
    return min(candidates, key=crowding)
