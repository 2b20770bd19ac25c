"""From a summary rate to a limit."""

import math
from fractions import Fraction


def limit_for(rate: float, size: int) -> int:
    """`rate` of `size` sentences or characters, with a half rounded up, and never less than 1."""
    # The rate as it was written: in binary, 0.58 × 25 falls just short of 14.5.
    return max(1, math.floor(Fraction(str(rate)) * size + Fraction(1, 2)))
