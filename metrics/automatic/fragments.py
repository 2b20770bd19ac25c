"""The runs of an output's words that occur unbroken in a reference, in close to linear time."""

import heapq
from collections.abc import Hashable, Iterable, Sequence

Run = tuple[int, int]


class RunIndex:
    """Every run of words in some references, as a suffix automaton (Blumer et al. 1985).

    A state stands for the runs that end at the same places. It knows the longest of them, where
    each next word leads, and the state of the next shorter ending.
    """

    def __init__(self, references: Iterable[Sequence[Hashable]]) -> None:
        self._steps: list[dict[Hashable, int]] = [{}]
        self._longest = [0]
        self._shorter = [-1]
        last = 0
        for reference in references:
            # No word is None, so no run goes on from one reference into the next.
            for word in (*reference, None):
                last = self._extend(last, word)

    def fragments(self, words: Sequence[Hashable]) -> list[Run]:
        """Longest first, and leftmost on ties; each is trimmed by those taken before it."""
        waiting = [(start - end, start, end) for start, end in self._widest_runs(words)]
        heapq.heapify(waiting)
        covered = bytearray(len(words))
        taken = []
        while waiting:
            _rank, start, end = heapq.heappop(waiting)
            # What was taken is at least as long, so it can cover this run's ends but not split it.
            free_start = covered.find(0, start, end)
            if free_start < 0:
                continue
            free_end = covered.rfind(0, start, end) + 1
            if (free_start, free_end) == (start, end):
                covered[start:end] = b"\1" * (end - start)
                taken.append((start, end))
            else:
                heapq.heappush(waiting, (free_start - free_end, free_start, free_end))
        return taken

    def _widest_runs(self, words: Sequence[Hashable]) -> list[Run]:
        """The matching runs that are part of no longer one."""
        steps, shorter, longest = self._steps, self._shorter, self._longest
        runs = []
        state = size = 0
        for place, word in enumerate(words):
            if size and word not in steps[state]:
                runs.append((place - size, place))
                while state and word not in steps[state]:
                    state = shorter[state]
                size = longest[state]
            if word in steps[state]:
                state = steps[state][word]
                size += 1
        if size:
            runs.append((len(words) - size, len(words)))
        return runs

    def _extend(self, state: int, word: Hashable) -> int:
        steps, shorter, longest = self._steps, self._shorter, self._longest
        new = self._add({}, longest[state] + 1, 0)
        while state >= 0 and word not in steps[state]:
            steps[state][word] = new
            state = shorter[state]
        if state < 0:
            return new
        old = shorter[new] = steps[state][word]
        if longest[old] > longest[state] + 1:
            twin = self._add(dict(steps[old]), longest[state] + 1, shorter[old])
            while state >= 0 and steps[state][word] == old:
                steps[state][word] = twin
                state = shorter[state]
            shorter[old] = shorter[new] = twin
        return new

    def _add(self, steps: dict[Hashable, int], longest: int, shorter: int) -> int:
        self._steps.append(steps)
        self._longest.append(longest)
        self._shorter.append(shorter)
        return len(self._steps) - 1
