import numpy as np
import pytest

from metrics.stats.rankings import Rankings


def rankings_of(orders):
    """One judge's rankings, each of its own document, given as systems from best to worst."""
    trial = np.repeat(np.arange(len(orders)), [len(order) for order in orders])
    ranks = np.concatenate([np.arange(1.0, len(order) + 1) for order in orders])
    return Rankings(ranks, np.concatenate(orders), 0 * trial, trial, trial)


def test_a_system_as_good_as_an_anchor_is_not_beaten_by_the_anchors_other_opponents():
    rankings = rankings_of([[0, 1], [1, 0]] * 10 + [[0, 2]] * 20 + [[0, 3]] * 20)
    assert rankings.anchors().tolist() == [True, False, False, False]
    found = rankings.scores(rankings.anchors(), these_judges=True)
    assert found["mean_rank"].intervals.value[:2] == pytest.approx([7 / 6, 1.5])
    assert found["expected_wins"].intervals.value[:2] == pytest.approx([5 / 6, 0.5])
    for measure in found.values():
        assert (measure.these_judges.value[0, 1], measure.these_judges.p[0, 1]) == (0, 1)


def test_there_are_no_anchors_where_every_ranking_holds_every_system():
    assert not rankings_of([[0, 1, 2], [2, 1, 0]]).anchors().any()


def test_systems_that_no_chain_of_rankings_links_are_not_compared():
    rankings = rankings_of([[0, 1], [0, 1], [1, 0], [2, 3], [3, 2], [3, 2]])
    found = rankings.scores(rankings.anchors(), these_judges=True)["mean_rank"].these_judges
    assert found.blank[0].tolist()[1:] == ["", "not_connected", "not_connected"]
