"""A forecast must agree with the real analysis of simulated studies."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from judging.power import simulation
from judging.power.assumptions import Assumptions
from judging.power.curves import curve_of
from judging.power.designs import GroupDesign, PanelDesign, RatingDesign
from judging.power.forecasts import Forecast
from judging.power.layouts import Layout
from metrics.stats.jackknife import jackknife_means, judges_are_fixed
from metrics.stats.multiplicity import holm

STUDIES = 200
# The standard error of a simulated power is up to 0.035, and the forecast is an approximation.
CLOSE = 0.1


def powers(p_values):
    """Of the last pair: alone, and after Holm's adjustment."""
    pairs = [p[np.triu_indices(len(p), 1)] for p in p_values]
    return np.mean([(p[-1] < 0.05, holm(p)[-1] < 0.05) for p in pairs], axis=0)


def apart(systems, gap):
    return np.r_[np.zeros(systems - 2), gap / 2, -gap / 2]


@pytest.mark.parametrize(
    ("design", "measure", "difference"),
    [
        (GroupDesign(12, 12), "f", 0.12),
        (GroupDesign(4, 4, 2), "f", 0.28),
        (GroupDesign(12, 4), "time", 0.22),
        (GroupDesign(5, 8, 1), "time", 0.7),
    ],
)
def test_relevance_agrees_with_simulated_studies(design, measure, difference):
    assumed = replace(Assumptions.default(design, measure), difference=difference)
    deviations = assumed.material_sd, assumed.taste_sd, assumed.noise_sd
    world = simulation.World(*deviations, judge=0.2, document=0.2)
    layout, random = Layout.of_groups(design), np.random.default_rng(1)
    quality = apart(design.systems, np.log1p(difference) if measure == "time" else difference)
    planned = Forecast(design, assumed, 0).outlooks()[0]

    def study():
        values = world.impressions(layout, quality, random, these_judges=planned.these_judges)
        return simulation.analyze_blocks(layout, values).differences.p

    simulated = powers(study() for _ in range(STUDIES))
    assert (planned.power, planned.power_holm) == pytest.approx(simulated, abs=CLOSE)


@pytest.mark.parametrize(
    ("design", "gap"),
    [
        (PanelDesign(30, 5, anchors=3), 1.2),
        (PanelDesign(12, 4, judges_per_item=3), 1.0),
        (PanelDesign(40, 8, participants=12, judges_per_item=2), 0.8),
        (PanelDesign(20, 8, size=2), 1.8),
        (PanelDesign(40, 2, size=2), 0.7),
    ],
)
def test_ranking_agrees_with_simulated_studies(design, gap):
    assumed, size = Assumptions.default(design), design.size

    def of_impressions(deviation):
        """Two ranks' covariance, by Sheppard's formula, if impressions share this much."""

        def excess(shared):
            covariance = np.arcsin(shared) + (size - 2) * np.arcsin(shared / 2)
            return (size - 1) * covariance / (2 * np.pi) - deviation**2

        return optimize.brentq(excess, 0, 1) ** 0.5

    material, taste = of_impressions(assumed.material_sd), of_impressions(assumed.taste_sd)
    world = simulation.World(material, taste, (1 - material**2 - taste**2) ** 0.5)
    layout, random = Layout.of_panel(design), np.random.default_rng(1)
    quality = apart(design.systems + design.anchors, gap)
    fixed = judges_are_fixed(layout.system, layout.judge)

    def study():
        impressions = world.impressions(layout, quality, random, these_judges=fixed)
        ranks = simulation.as_ranks(layout, impressions)
        codes = layout.system, layout.judge, layout.document
        # What `Rankings` does for two systems that take turns, without the anchors' pairs.
        found = jackknife_means(ranks, *codes, item=layout.trial, these_judges=fixed, coarse=True)
        return found.differences()

    studies = [study() for _ in range(STUDIES)]
    difference = np.mean([each.value[-1, -2] for each in studies])
    planned = Forecast(design, replace(assumed, difference=difference), 0).outlooks()[0]
    simulated = powers(each.p for each in studies)
    assert planned.these_judges == fixed
    assert (planned.power, planned.power_holm) == pytest.approx(simulated, abs=CLOSE)


def test_two_systems_have_the_power_of_a_noncentral_t():
    design = GroupDesign(topics=20, systems=2, group_size=1)
    curve = curve_of(design, Assumptions("f", 0.1, 0.1, 0, 0, 1000))
    bar = stats.t.ppf(0.975, curve.df)
    expected = stats.nct.sf(bar, curve.df, 0.1 / (0.1 * np.sqrt(2 / 20)))
    assert curve.power(0.1, 0.05) == pytest.approx(expected, abs=0.01)
    assert curve.power(curve.detectable(0.05), 0.05) == pytest.approx(0.8)


@given(
    st.builds(GroupDesign, st.integers(1, 14), st.integers(1, 8), st.integers(1, 4))
    | st.builds(
        RatingDesign,
        st.integers(1, 300),
        st.integers(4, 30),
        size=st.integers(1, 4),
        participants=st.integers(1, 40),
        points=st.sampled_from([2, 5, 101]),
    )
    | st.builds(
        PanelDesign,
        st.integers(1, 300),
        st.integers(4, 30),
        st.integers(0, 1),
        st.integers(2, 4),
        st.integers(2, 40),
        st.integers(1, 2),
    )
)
def test_the_adjustment_never_helps(design):
    for row in Forecast(design, Assumptions.default(design), 400).outlooks():
        assert 0 <= row.power_holm <= row.power <= 1
        assert (row.detectable or np.inf) <= (row.detectable_holm or np.inf)


@pytest.mark.parametrize(
    ("design", "difference"),
    [
        (RatingDesign(30, 6), 0.8),
        (RatingDesign(25, 4, size=4, participants=4, judges_per_item=2), 0.5),
        (RatingDesign(40, 6, participants=15, judges_per_item=2), 0.6),
        (RatingDesign(15, 4, participants=12, segments=4), 0.8),
    ],
)
def test_rating_agrees_with_simulated_studies(design, difference):
    assumed = replace(Assumptions.default(design), difference=difference)
    deviations = assumed.material_sd, assumed.taste_sd, assumed.noise_sd
    world = simulation.World(*deviations, judge=assumed.leniency_sd, document=0.5)
    layout, random = Layout.of_panel(design), np.random.default_rng(1)
    planned, quality = Forecast(design, assumed, 0).outlooks()[0], apart(design.systems, difference)

    def study():
        values = world.impressions(layout, quality, random, these_judges=planned.these_judges)
        return simulation.analyze_ratings(layout, values).differences.p

    simulated = powers(study() for _ in range(STUDIES))
    assert planned.these_judges == judges_are_fixed(layout.system, layout.judge)
    assert (planned.power, planned.power_holm) == pytest.approx(simulated, abs=CLOSE)
