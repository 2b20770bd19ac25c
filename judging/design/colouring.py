"""Colouring the edges of a regular bipartite multigraph, in close to linear time.

A graph of degree d is given as a list of edges in which each run of d edges meets at one left
vertex, and `right[edge]` is the edge's right vertex. Both sides count their vertices from 0.
"""

from random import Random


def perfect_matchings(
    edges: list[int], right: list[int], degree: int, chance: Random
) -> list[list[int]]:
    """Splits the edges into `degree` colours, each of which meets every vertex once."""
    if degree == 1:
        return [edges]
    if degree % 2:
        matching = _matching(edges, right, degree, chance)
        matched = set(matching)
        rest = [edge for edge in edges if edge not in matched]
        return [matching, *perfect_matchings(rest, right, degree - 1, chance)]
    return [
        matching
        for half in _halves(edges, right, degree, chance)
        for matching in perfect_matchings(half, right, degree // 2, chance)
    ]


def _halves(
    edges: list[int], right: list[int], degree: int, chance: Random
) -> tuple[list[int], list[int]]:
    """Pairs off the edges at each vertex. Pairs link up in even cycles, which are split in turn."""
    partner = [0] * len(edges)
    waiting = [-1] * (len(edges) // degree)
    for index, edge in enumerate(edges):
        vertex = right[edge]
        if (other := waiting[vertex]) < 0:
            waiting[vertex] = index
        else:
            partner[index], partner[other], waiting[vertex] = other, index, -1

    # At the left vertices, index i is paired with its neighbour i ^ 1.
    first = [-1] * (len(edges) // 2)
    for pair in range(len(first)):
        if first[pair] < 0:
            index = 2 * pair + chance.getrandbits(1)
            while first[index >> 1] < 0:
                first[index >> 1] = index
                index = partner[index ^ 1]
    return [edges[index] for index in first], [edges[index ^ 1] for index in first]


def _matching(edges: list[int], right: list[int], degree: int, chance: Random) -> list[int]:
    """A perfect matching by random walks, in n log n steps (Goel, Kapralov and Khanna)."""
    vertices = len(edges) // degree
    random = chance.random
    owner = [-1] * vertices
    matched = [-1] * vertices
    # Keeping only the last way out of each vertex erases the walk's loops.
    way_out = [-1] * vertices
    starts = list(range(vertices))
    chance.shuffle(starts)
    for start in starts:
        left = start
        while left >= 0:
            way_out[left] = edge = edges[left * degree + int(random() * degree)]
            left = owner[right[edge]]
        left = start
        while left >= 0:
            matched[left] = edge = way_out[left]
            owner[right[edge]], left = left, owner[right[edge]]
    return matched
