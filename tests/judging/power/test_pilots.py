from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support import simulation
from benchmarks.support.layouts import Layout
from judging.power.assumptions import Assumptions
from judging.power.designs import GroupDesign, PanelDesign, RatingDesign
from judging.power.pilots import from_pilot
from metrics.errors import InputError


def impressions(layout, world):
    quality = np.zeros(layout.system.max() + 1)
    return world.impressions(layout, quality, np.random.default_rng(1), these_judges=False)


def measured(table, design, measure=""):
    return from_pilot(table, "pilot", design, Assumptions.default(design, measure))


def timed(design, block_table):
    layout = Layout.of_groups(design)
    world = simulation.World(0.3, 0, 0.2, judge=0.5, document=0.5, drift=0.6)
    marks = np.ones(len(layout.system), dtype=int)
    return block_table(layout, marks, marks, 100 * np.exp(impressions(layout, world)), half=1)


def test_a_timed_pilot_gives_back_the_deviations_that_made_it(block_table):
    design = GroupDesign(20, 20, 3)
    table = timed(design, block_table)
    found = measured(table, design, "time")
    assert found.material_sd == pytest.approx(0.3, rel=0.1)
    assert np.hypot(found.taste_sd, found.noise_sd) == pytest.approx(0.2, rel=0.1)
    assert found.seconds_per_screen == pytest.approx(table.seconds.mean())
    assert (found.source, len(found.notes)) == ("pilot", 1)


def test_the_noise_of_short_blocks_is_restated_for_fifty_texts(block_table):
    design, random = GroupDesign(8, 8, 4), np.random.default_rng(0)
    layout = Layout.of_groups(design)
    found, wrong = random.binomial(5, [[0.7], [0.2]], (2, len(layout.system)))
    pilot = measured(block_table(layout, found, wrong, found + 1.0), design)
    assert np.hypot(pilot.taste_sd, pilot.noise_sd * np.sqrt(50 / 10)) == pytest.approx(
        np.std(2 * found / (5 + found + wrong)), rel=0.12
    )


@pytest.mark.slow
def test_a_ranking_pilot_gives_the_covariances_of_sheppards_formula(panel_table):
    design = PanelDesign(300, 4, participants=30, judges_per_item=3)
    layout = Layout.of_panel(design)
    ranks = simulation.as_ranks(layout, impressions(layout, simulation.World(*np.sqrt([5, 2, 3]))))
    found = measured(panel_table(layout, ranks), design)
    shared = np.array([0.5, 0.2])
    expected = 3 * (np.arcsin(shared) + 2 * np.arcsin(shared / 2)) / (2 * np.pi)
    assert (found.material_sd**2, found.taste_sd**2) == pytest.approx(expected, abs=0.07)
    assert found.variance == pytest.approx(15 / 12, abs=0.05)
    assert found.seconds_per_screen is None
    pairwise = measured(panel_table(layout, ranks), PanelDesign(300, 4, size=2))
    assert pairwise.variance == pytest.approx(found.variance / 5)


def test_a_pilot_says_what_it_cannot_show(block_table):
    design = GroupDesign(4, 4, 1)
    notes = " ".join(measured(timed(design, block_table).assign(simulated=1), design, "time").notes)
    for doubt in ("are simulated", "share of noise is a guess", "pilot is small"):
        assert doubt in notes


@pytest.mark.slow
@pytest.mark.parametrize(("topics", "measure"), [(1, "time"), (2, "time"), (5, "f")])
def test_too_few_topics_or_constant_answers_are_refused(topics, measure, block_table):
    design = GroupDesign(topics, 3, 2)
    with pytest.raises(InputError, match="pilot: The pilot has too few answers"):
        measured(timed(design, block_table), design, measure)


@pytest.mark.slow
def test_a_rating_pilot_gives_back_the_deviations_that_made_it(panel_table):
    design = RatingDesign(200, 8, participants=40, judges_per_item=6)
    layout = Layout.of_panel(design)
    world = simulation.World(0.6, 0.3, 0.5, judge=0.8, document=0.7)
    table = panel_table(layout, impressions(layout, world))
    found = measured(table, design)
    deviations = found.material_sd, found.taste_sd, found.noise_sd, found.leniency_sd
    assert deviations == pytest.approx((0.6, 0.3, 0.5, 0.8), rel=0.2)
    on_a_slider = measured(table.assign(scale_min=-10, scale_max=10), replace(design, points=101))
    assert on_a_slider.material_sd == pytest.approx(5 * found.material_sd)
    with pytest.raises(InputError, match="too few answers"):
        measured(table[table.system == "0000"], design)
