"""A quick, seeded run of benchmarks/calibration.py."""

import pytest

from benchmarks.support.calibration import Result, calibrate, plain_recipe
from benchmarks.support.scenarios import SCENARIOS


def scenario(name):
    return next(each for each in SCENARIOS if each.name.startswith(name))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "studies"),
    [
        ("Task B 12 × 12, unequal", 100),
        ("TSC 3 anchors + 3", 60),
        ("Pairwise 8 systems", 150),
        ("Ratings 8 systems", 150),
        ("Bradley–Terry 4 systems", 60),
        ("Spans 4 systems, 17 documents", 60),
        ("Bootstrap 6 systems, 17 documents", 100),
    ],
)
def test_equal_systems_are_seldom_told_apart_and_unequal_ones_often(name, studies):
    for result in calibrate(scenario(name), studies, seed=1):
        assert result.holds, result
        assert result.power >= 0.25, result


@pytest.mark.slow
def test_uneven_workloads_fail_if_every_judge_counts_as_one():
    uneven = scenario("Ratings 6 systems, 200 documents, 40 uneven judges (1/k²)")
    assert calibrate(uneven, 100, seed=1)[0].holds
    with plain_recipe("counts"):
        assert not calibrate(uneven, 100, seed=1)[0].holds


@pytest.mark.parametrize(
    ("shares", "holds"),
    [((0.06, 0.93, 0.95), True), ((0.07, 0.95, 0.95), False), ((0.05, 0.95, 0.925), False)],
)
def test_the_bounds_of_a_thousand_studies(shares, holds):
    assert Result("", "", 1000, *shares, 0, 0).holds is holds
