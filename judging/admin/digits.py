"""Numbers as the admin's tables print them."""

import math
from collections.abc import Iterable
from typing import Any


def is_finite(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def decimals(values: Iterable[float]) -> int:
    """About three digits for the largest value."""
    largest = max((abs(value) for value in values if is_finite(value)), default=0)
    return 3 if largest <= 1 else 2 if largest < 10 else 1 if largest < 100 else 0


def number(value: Any, places: int) -> str:
    return f"{value:z,.{places}f}".replace("-", "−") if is_finite(value) else "–"


def interval(low: float, high: float, places: int) -> str:
    if not (is_finite(low) and is_finite(high)):
        return ""
    return f"[{number(low, places)}, {number(high, places)}]"
