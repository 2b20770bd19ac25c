"""Holding back floods of requests. Each server counts by itself, in memory."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable

_MOST_KEYS = 20_000


class Allowance:
    """Each key may make `burst` requests at once, and earns `per_second` more as time passes."""

    def __init__(
        self, burst: int, per_second: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.burst, self.per_second, self._clock = burst, per_second, clock
        self._left: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, key: str) -> bool:
        with self._lock:
            now = self._clock()
            left, then = self._left.pop(key, (self.burst, now))
            left = min(self.burst, left + (now - then) * self.per_second)
            self._left[key] = (left - (left >= 1), now)
            if len(self._left) > _MOST_KEYS:
                self._left.popitem(last=False)
            return left >= 1
