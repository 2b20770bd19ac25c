"""From a summary rate to a limit."""

import math
from fractions import Fraction
from functools import lru_cache


# Exact fractions are slow, and a campaign asks about the same few sizes for every output.
@lru_cache(maxsize=2**14)
def limit_for(rate: float, size: int) -> int:
    """`rate` of `size` sentences or characters, with a half rounded up, and never less than 1."""
    return max(1, math.floor(as_written(rate) * size + Fraction(1, 2)))


def as_written(number: float) -> Fraction:
    """The decimal that someone typed. In binary, 0.58 × 25 falls just short of 14.5."""
    return Fraction(str(number))
