"""Dealing members into hands: systems into trials, or judges onto trials.

Three things are exact. A hand holds different members; over all hands, members are dealt equally
often to within one; and the same holds within each batch of hands. Two more are as even as a
bounded search gets them: how often two members share a hand, and how often a member meets each
trait of the hands, such as a trial's document.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from random import Random

from judging.design.chance import shuffled

# How many members are compared for each place in a hand.
CANDIDATES = 12
# In larger hands, chance alone makes pairs meet about equally often, and counting them is slow.
LARGEST_PAIRED_HAND = 20
SWAPS_PER_PLACE = 100
MOST_SWAPS = 100_000

# The traits of each hand in a batch. Traits are numbers from 0.
Batch = Sequence[Sequence[int]]


def deal(batches: Sequence[Batch], members: int, size: int, chance: Random) -> list[list[int]]:
    """A sorted hand of `size` members for each hand of each batch, in order."""
    if 2 * size > members:
        # Those left out are as even as those dealt, and fewer.
        left_out = map(set, deal(batches, members, members - size, chance))
        return [[each for each in range(members) if each not in hand] for hand in left_out]
    if size == 0:
        return [[] for batch in batches for _ in batch]
    table = _Table(members, size, chance)
    for batch in batches:
        table.deal(batch)
    table.improve()
    return [sorted(hand) for hand in table.hands]


class _Table:
    """The hands so far. Unevenness is the sum of the squares of all counts of meetings."""

    def __init__(self, members: int, size: int, chance: Random) -> None:
        self.members, self.size, self.chance = members, size, chance
        self.paired = size <= LARGEST_PAIRED_HAND
        self.hands: list[list[int]] = []
        # A trait t is counted under members + t, beside the members.
        self.traits: list[list[int]] = []
        self.met: list[defaultdict[int, int]] = [defaultdict(int) for _ in range(members)]
        # For each hand, how often each member is dealt in the hand's batch.
        self.in_batch: list[Counter[int]] = []
        # The members that have been dealt once less than the others, or else all.
        self.behind: list[int] = []

    def deal(self, batch: Batch) -> None:
        pools = self._pools(len(batch) * self.size)
        in_batch: Counter[int] = Counter()
        for traits in batch:
            index = len(self.hands)
            self.hands.append([])
            self.traits.append([self.members + trait for trait in traits])
            self.in_batch.append(in_batch)
            for pool in islice(pools, self.size):
                self._join(index, self._draw(index, pool))
        # The last draw has yet to be settled.
        next(pools, None)

    def _pools(self, places: int) -> Iterator[list[int]]:
        """The pool to draw from for each place of a batch; drawing takes the member out of it."""
        rounds, extra = divmod(places, self.members)
        caught_up = []
        if extra > len(self.behind):
            caught_up = list(self.behind)
            yield from repeat(self.behind, len(caught_up))
            others = set(range(self.members)).difference(caught_up)
            self.behind = shuffled(sorted(others), self.chance)
        yield from repeat(self.behind, extra - len(caught_up))
        if caught_up:
            self.behind = shuffled(self.behind + caught_up, self.chance)
        for _ in range(rounds):
            yield from repeat(shuffled(range(self.members), self.chance), self.members)

    def _draw(self, index: int, pool: list[int]) -> int:
        hand = self.hands[index]
        company = self._company(index)
        best, lowest, compared = -1, 0, 0
        for place in reversed(range(len(pool))):
            if pool[place] in hand:
                continue
            cost = sum(map(self.met[pool[place]].__getitem__, company))
            if best < 0 or cost < lowest:
                best, lowest = place, cost
            compared += 1
            if cost == 0 or compared == CANDIDATES:
                break
        return pool.pop(best)

    def _company(self, index: int) -> list[int]:
        return self.traits[index] + self.hands[index] if self.paired else self.traits[index]

    def _join(self, index: int, member: int) -> None:
        self._tally(index, member, 1)
        self.hands[index].append(member)

    def _leave(self, index: int, member: int) -> None:
        self.hands[index].remove(member)
        self._tally(index, member, -1)

    def _tally(self, index: int, member: int, change: int) -> None:
        self.in_batch[index][member] += change
        for other in self._company(index):
            self.met[member][other] += change
            if other < self.members:
                self.met[other][member] += change

    def improve(self) -> None:
        """Swaps members between two hands wherever that leaves things no less even."""
        hands, random = self.hands, self.chance.random
        for _ in range(min(SWAPS_PER_PLACE * len(hands) * self.size, MOST_SWAPS)):
            first, second = int(random() * len(hands)), int(random() * len(hands))
            one = hands[first][int(random() * self.size)]
            other = hands[second][int(random() * self.size)]
            if one in hands[second] or other in hands[first]:
                continue
            here, there = self.in_batch[first], self.in_batch[second]
            if here is not there and (here[one] <= here[other] or there[other] <= there[one]):
                continue
            only_first = set(self._company(first)) - {one}
            only_second = set(self._company(second)) - {other}
            only_first, only_second = only_first - only_second, only_second - only_first
            met_one, met_other = self.met[one], self.met[other]
            change = sum(met_other[each] - met_one[each] + 1 for each in only_first)
            change += sum(met_one[each] - met_other[each] + 1 for each in only_second)
            if change <= 0:
                self._leave(first, one)
                self._leave(second, other)
                self._join(first, other)
                self._join(second, one)
