"""Plans with as many topics as systems.

Take a finite group and two orderings a and b of its elements. Row g has system g·a[p] and topic
g·b[p] at position p, which puts every system and topic in every position once. Each topic meets
each system once if the quotients a[p]⁻¹·b[p] all differ, and each system follows each other once
if the steps a[p]⁻¹·a[p+1] all differ.
"""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from judging.design.chance import shuffled, stream

# Beyond this order the searches below take seconds, and a formula does nearly as well.
LARGEST_SEARCHED = 24

# A group's multiplication table. Element 0 is the identity.
MultiplicationTable = list[list[int]]


class Cell(NamedTuple):
    """What one group does at one position."""

    topic: int
    system: int


Plan = list[list[Cell]]


def square_plan(size: int) -> Plan:
    if size % 4 == 0 and size <= LARGEST_SEARCHED:
        table = _dihedral(size)
        topics = _partners(table)
        # The groups of order 4 and 8 that have partners have no ordering with distinct steps.
        order = _ordering(table, repeats={4: 1, 8: 1}.get(size, 0))
        return [[Cell(row[topics[offset]], row[offset]) for offset in order] for row in table]
    order = cyclic_order(size)
    return [[cyclic_cell(size, group, offset) for offset in order] for group in range(size)]


def cyclic_order(size: int) -> list[int]:
    """The numbers below `size`, from 0, with as few equal steps (modulo `size`) as it can find."""
    if size % 2 and 1 < size <= LARGEST_SEARCHED:
        # Distinct steps would add up to 0 and lead back to the start, so one must repeat.
        return _ordering(_cyclic(size), repeats=1)
    return zigzag(size)


def zigzag(size: int) -> list[int]:
    """Williams's order 0, 1, −1, 2, −2, …, whose steps all differ when `size` is even."""
    return [(index + 1) // 2 if index % 2 else -(index // 2) % size for index in range(size)]


def cyclic_cell(size: int, group: int, offset: int) -> Cell:
    """The cell in which `group` has system group + offset, in a square of any size.

    Topic group + 2·offset is exact for an odd size. For an even size it would reach only half of
    the topics, so the later offsets move one topic on: up in even groups, down in odd ones. That
    leaves just two offsets, 0 and size/2, at which groups 2i and 2i + 1 share a topic.
    """
    topic = group + 2 * offset
    if size % 2 == 0:
        if group % 2 == 0:
            topic += offset >= size // 2
        else:
            topic -= not 0 < offset <= size // 2
    return Cell(topic % size, (group + offset) % size)


def _cyclic(size: int) -> MultiplicationTable:
    return [[(left + right) % size for right in range(size)] for left in range(size)]


def _dihedral(size: int) -> MultiplicationTable:
    """The symmetries of a polygon with size/2 corners: element 2r + f turns by r and flips if f."""

    def product(left: int, right: int) -> int:
        turn = left // 2 + (-(right // 2) if left % 2 else right // 2)
        return (2 * turn + (left + right) % 2) % size

    return [[product(left, right) for right in range(size)] for left in range(size)]


def _partners(table: MultiplicationTable) -> list[int]:
    """A different b for each element a, such that the quotients a⁻¹·b all differ."""
    return _arrange(table, len, repeats=0)


def _ordering(table: MultiplicationTable, repeats: int) -> list[int]:
    """The elements in an order in which at most `repeats` steps have been taken before."""
    # Measuring the first element from the identity, and starting there, uses up the step 0.
    return _arrange(table, lambda chosen: chosen[-1] if chosen else 0, repeats)


def _arrange(
    table: MultiplicationTable, origin: Callable[[list[int]], int], repeats: int
) -> list[int]:
    """All the elements, each reached by a new step from `origin(the elements before it)`.

    Backtracking can be lost for long below one bad early choice, so it starts afresh often.
    """
    size = len(table)
    chance = stream("square")
    chosen = [0]
    taken = [1] + [0] * (size - 1)

    def extend(steps: list[int], spare: int) -> bool:
        if len(chosen) == size:
            return True
        if next(visits) > 20 * size:
            return False
        row = table[origin(chosen)]
        for step in steps:
            repeated = taken[step] > 0
            if repeated > spare or row[step] in chosen:
                continue
            chosen.append(row[step])
            taken[step] += 1
            if extend(steps, spare - repeated):
                return True
            taken[step] -= 1
            chosen.pop()
        return False

    while True:
        visits = count()
        if extend(shuffled(range(1, size), chance), repeats):
            return chosen
