"""Keeping slow results, and working each out once however many requests ask for it together."""

import functools
import itertools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.utils import translation

_Work = TypeVar("_Work", bound=Callable[..., Any])

# Tells which of two events came first, which a clock with coarse ticks cannot.
_moments = itertools.count(1)


class _Kept:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: Any = None
        self.version: Any = object()
        # The value takes in everything that was stored before this moment.
        self.checked_at = 0


def remembered(
    most: int, version: Callable[..., Any] = lambda *arguments: None
) -> Callable[[_Work], _Work]:
    """Keeps a function's last `most` results, by its positional arguments and the language.

    A caller who finds the work under way waits for it. If the result depends on data that keeps
    changing, such as answers, give `version`: a function of the same arguments, whose value changes
    with that data. Nobody gets a result that is older than their call, and yet all who waited
    together share one. An error is not kept.
    """

    def decorate(work: _Work) -> _Work:
        kept_for = functools.lru_cache(most)(lambda *key: _Kept())
        finding = threading.Lock()

        @functools.wraps(work)
        def recall(*arguments: Any) -> Any:
            called_at = next(_moments)
            with finding:
                kept = kept_for(translation.get_language(), *arguments)
            with kept.lock:
                if kept.checked_at < called_at:
                    now, current = next(_moments), version(*arguments)
                    if current != kept.version:
                        kept.value, kept.version = work(*arguments), current
                    kept.checked_at = now
                return kept.value

        return cast(_Work, recall)

    return decorate
