import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.baselines import limit_for


@pytest.mark.parametrize(
    ("rate", "size", "limit"),
    [
        (0.2, 12, 2),
        (0.2, 13, 3),
        (0.25, 10, 3),
        (0.35, 10, 4),
        (0.58, 25, 15),
        (0.35, 90, 32),
        (0.1, 4, 1),
        (1e-7, 10, 1),
        (0.2, 0, 1),
        (1, 7, 7),
    ],
)
def test_a_half_rounds_up_and_the_least_is_one(rate, size, limit):
    assert limit_for(rate, size) == limit


@given(st.integers(1, 100), st.integers(0, 10_000))
def test_limits_agree_with_whole_number_arithmetic(percent, size):
    assert limit_for(percent / 100, size) == max(1, (percent * size + 50) // 100)
