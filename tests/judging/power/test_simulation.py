"""The calibration is worth something only if its quick path is the real analysis."""

import numpy as np
import pytest

from benchmarks.support import simulation
from benchmarks.support.layouts import Layout
from judging.power.designs import GroupDesign, PanelDesign, RatingDesign
from metrics.human import analyze

WORLD = simulation.World(0.6, 0.3, 0.7, judge=0.4, document=0.4, drift=0.2, erratic=2)


def drawn(layout):
    random = np.random.default_rng(3)
    layout = layout.with_dropouts(0.4, random)
    quality = np.linspace(1, -1, layout.system.max() + 1)
    return layout, WORLD.impressions(layout, quality, random, these_judges=False), random


def assert_same(analysis, measure, finding, criterion="c"):
    chosen = "criterion == @criterion"
    pairs = analysis.comparisons.query(chosen + " and measure == @measure")
    results = analysis.results.query(chosen).sort_values("system")
    upper = np.triu_indices(len(results), 1)
    assert pairs.p.notna().mean() > 0.8
    np.testing.assert_allclose(pairs.p, finding.differences.p[upper], rtol=1e-6)
    np.testing.assert_allclose(pairs.se, finding.differences.se[upper])
    np.testing.assert_allclose(results[measure], finding.scores.value)
    assert set(pairs.population) == {finding.population}


@pytest.mark.slow
@pytest.mark.parametrize("design", [GroupDesign(7, 7, 2), GroupDesign(9, 4), GroupDesign(5, 8)])
def test_blocks_are_analyzed_as_their_table_is(design, block_table):
    layout, impressions, random = drawn(Layout.of_groups(design))
    found, wrong = simulation.as_marks(impressions, 5, 5, random)
    analysis = analyze(block_table(layout, found, wrong, np.exp(impressions)), "relevance")
    f = simulation.analyze_blocks(layout, 2 * found / (5 + found + wrong))
    assert_same(analysis, "f", f, "A")
    time = simulation.analyze_blocks(layout, np.exp(impressions), logarithmic=True)
    assert_same(analysis, "time", time, "A")


@pytest.mark.slow
@pytest.mark.parametrize(
    "design",
    [
        PanelDesign(12, 4, anchors=3),
        PanelDesign(20, 6, participants=12, judges_per_item=2),
        PanelDesign(20, 4, size=2),
    ],
)
def test_ranks_are_analyzed_as_their_table_is(design, panel_table):
    layout, impressions, _ = drawn(Layout.of_panel(design))
    ranks = simulation.as_ranks(layout, impressions)
    analysis = analyze(panel_table(layout, ranks, design.anchors), "ranking")
    for measure, finding in simulation.analyze_ranks(layout, ranks, design.anchors).items():
        assert_same(analysis, measure, finding)


@pytest.mark.parametrize(("judges", "points"), [(3, 2), (12, 5)])
def test_ratings_are_analyzed_as_their_table_is(judges, points, panel_table):
    layout, impressions, _ = drawn(
        Layout.of_panel(RatingDesign(20, 4, participants=judges, judges_per_item=2))
    )
    ratings = simulation.as_ratings(impressions, points)
    analysis = analyze(panel_table(layout, ratings), "rating")
    assert_same(analysis, "mean", simulation.analyze_ratings(layout, ratings))
    assert analysis.comparisons.test[0].endswith("+sign_flip") == (points == 2)


def test_for_these_judges_the_truth_is_their_own_mean():
    layout, random = (
        Layout.of_panel(RatingDesign(5, 3, participants=4, judges_per_item=4)),
        np.random.default_rng(0),
    )
    world, quality = simulation.World(0, 1, 0, judge=1), np.array([0, 0, 2.0])
    values = world.impressions(layout, quality, random, these_judges=True)
    assert values.std() > 1
    assert np.bincount(layout.system, values) / 20 == pytest.approx(quality)
