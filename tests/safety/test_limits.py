"""Past a limit comes a clear refusal, within a cap on memory and time."""

import sys

import pytest

from judging.design import assign_judges, balanced_plan, ranking_trials
from tests.safety import oversized
from tests.safety.capped import capped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and prlimit")


def test_the_caps_stop_what_needs_more():
    assert capped(lambda: len(bytearray(400 << 20))) == ("returned", 400 << 20)
    assert capped(lambda: len(bytearray(600 << 20)))[0] == "MemoryError"


@pytest.mark.parametrize("name", oversized.FILES)
def test_a_file_past_a_limit_is_refused(name, tmp_path):
    read, content, refusal = oversized.FILES[name]
    with (tmp_path / name).open("wb") as file:
        file.truncate(content) if isinstance(content, int) else file.write(content())
    kind, message = capped(read, tmp_path / name)
    (tmp_path / name).unlink()
    assert kind == "InputError", message
    assert refusal in message


@pytest.mark.parametrize(
    ("draw", "arguments", "refusal"),
    [
        (balanced_plan, (10**9, 12, 1), "the limit is 200000"),
        (balanced_plan, (12, 10**9, 1), "1 to 100 systems"),
        (ranking_trials, (10**9, 2, 8, 4, 1), "the limit is 1000000"),
        (ranking_trials, (10, 2, 10**9, 4, 1), "1000"),
        (ranking_trials, (10, 0, 500, 250, 1), "20"),
        (ranking_trials, (10, 2, 8, 4, 1, 10**9), "the limit is 1000000"),
        (assign_judges, (range(10), 10**9, 3, 1), "10000"),
        (assign_judges, (range(10**5), 100, 100, 1), "the limit is 1000000"),
    ],
)
def test_a_plan_past_a_limit_is_refused(draw, arguments, refusal):
    kind, message = capped(draw, *arguments)
    assert kind == "InputError", message
    assert refusal in message
