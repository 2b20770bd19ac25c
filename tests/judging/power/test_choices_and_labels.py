"""The calibration of graded preference and best–worst scaling reads answers as `analyze` does."""

import numpy as np
import pytest

from benchmarks.support.choices_and_labels import SCENARIOS, BestWorst, Graded
from metrics.human import analyze
from tests.judging.power.test_simulation import assert_same


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Graded, BestWorst])
def test_a_simulated_study_is_analyzed_as_its_table_is(kind, panel_table):
    scenario = next(each for each in SCENARIOS if type(each) is kind and each.leaders)
    random = np.random.default_rng(0)
    layout = scenario.deal(random)
    values = scenario.draw(layout, scenario.quality, random, True)
    table, protocol, measure = panel_table(layout, values), "best-worst", "best_worst"
    if kind is Graded:
        table = table.assign(value=1 + (values < 0), preference=values)
        protocol, measure = "pairwise", "preference"
    assert_same(
        analyze(table, protocol), measure, scenario.analyze(layout, values)[scenario.measure]
    )
