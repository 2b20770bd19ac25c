import evalica
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from metrics.stats.bradley_terry import BradleyTerry


def fitted(a, b, won):
    """`won` is a's share of each comparison: 1, 0.5 or 0."""
    a, b, won = np.array(a), np.array(b), np.array(won)
    ranks = np.column_stack([1 + (won == 0), 1 + (won == 1)]).ravel() * 1.0
    return BradleyTerry(ranks, np.column_stack([a, b]).ravel(), np.arange(len(a)).repeat(2))


def by_document(model, document):
    document = np.array(document).repeat(2)
    return model.jackknife(0 * document, document, these_judges=True)


def tournament(games, documents, systems=5):
    random = np.random.default_rng(0)
    a = random.integers(0, systems, games)
    b = (a + random.integers(1, systems, games)) % systems
    document, judge = random.integers(0, documents, games), random.integers(0, 12, games)
    standing = 0.4 * np.arange(systems) + random.normal(0, 0.7, (documents, systems))
    liking = random.normal(0, 0.5, (12, systems))
    lead = standing[document, a] - standing[document, b] + liking[judge, a] - liking[judge, b]
    won = np.digitize(lead + random.logistic(size=games), [-0.4, 0.4]) / 2
    return a, b, won, document, judge


def regression(a, b, won):
    """Logistic regression on +1 for one side and −1 for the other, centred on 0."""
    sides = np.eye(5)[a] - np.eye(5)[b]
    found = np.r_[0, sm.GLM(won, sides[:, 1:], family=sm.families.Binomial()).fit().params]
    return found - found.mean()


def test_two_systems_differ_by_the_log_odds_with_a_tie_as_half_a_win():
    model = fitted([0] * 10, [1] * 10, [1] * 7 + [0.5] * 2 + [0])
    assert model.scores == pytest.approx([np.log(4) / 2, -np.log(4) / 2])


def test_scores_equal_those_of_evalica_and_of_a_logistic_regression():
    a, b, won, *_ = tournament(400, 30)
    outcomes = {1: evalica.Winner.X, 0.5: evalica.Winner.Draw, 0: evalica.Winner.Y}
    winners = [outcomes[each] for each in won]
    strengths = evalica.bradley_terry(a.tolist(), b.tolist(), winners, tolerance=1e-12, limit=9999)
    logs = np.log(strengths.scores.sort_index().to_numpy())
    scores = fitted(a, b, won).scores
    assert scores == pytest.approx(logs - logs.mean(), abs=1e-8)
    assert scores == pytest.approx(regression(a, b, won), abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("documents", [10, 60])
def test_errors_equal_those_of_refitting_without_each_cluster(documents):
    a, b, won, document, judge = tournament(600, documents)

    def variance(cluster):
        kept = [cluster != each for each in np.unique(cluster)]
        deltas = regression(a, b, won) - [regression(a[k], b[k], won[k]) for k in kept]
        return (len(kept) - 1) / len(kept) * np.sum((deltas[:, 0] - deltas[:, 4]) ** 2)

    model = fitted(a, b, won)
    found = by_document(model, document).differences
    assert found.se[0, 4] == pytest.approx(np.sqrt(variance(document)), rel=0.03)
    two_way = model.jackknife(judge.repeat(2), document.repeat(2)).differences
    assert two_way.se[0, 4] >= 0.97 * np.sqrt(max(variance(judge), variance(document)))
    assert two_way.df[0, 4] <= 11


def test_systems_that_only_win_only_lose_or_stand_apart_have_no_score():
    a, b = [1, 1, 1, 1, 2, 2, 0, 3, 5, 5], [2, 2, 2, 3, 3, 3, 1, 4, 6, 6]
    found = by_document(fitted(a, b, [1, 1, 0, 0, 1, 0, 1, 1, 1, 0]), range(10))
    reasons = ["unbounded", "", "", "", "unbounded", "not_connected", "not_connected"]
    assert found.intervals.blank.tolist() == reasons
    assert np.isnan(found.intervals.value).tolist() == [bool(each) for each in reasons]
    assert found.differences.blank[1].tolist()[2:] == reasons[2:]
    assert np.isnan(found.differences.p[0]).all()


def test_a_link_that_rests_on_one_document_gives_no_interval():
    a, b = [0] * 4 + [1] * 4 + [2] * 3 + [3] * 4, [1] * 4 + [2] * 4 + [3] * 3 + [4] * 4
    won = [1, 1, 0, 1] * 2 + [1, 1, 0] + [1, 1, 0, 1]
    found = by_document(fitted(a, b, won), [*range(8), 8, 8, 8, *range(9, 13)])
    assert found.intervals.blank.tolist() == ["", "", "", "one_document", "one_document"]
    assert np.isnan(found.differences.p[2, 3])


@given(
    st.lists(
        st.tuples(
            st.integers(0, 4), st.integers(1, 4), st.sampled_from([0, 0.5, 1]), st.integers(0, 3)
        ),
        min_size=1,
        max_size=25,
    )
)
def test_any_table_gives_finite_scores_that_predict_each_systems_wins(games):
    a, step, won, document = map(np.array, zip(*games, strict=True))
    a, b = np.unique([a, (a + step) % 5], return_inverse=True)[1].reshape(2, -1)
    model = fitted(a, b, won)
    found = by_document(model, document).intervals
    assert (np.isfinite(found.low) == (found.blank == "")).all()
    among = model.scored[a] & model.scored[b]
    surplus = (won - 1 / (1 + np.exp(model.scores[b] - model.scores[a])))[among]
    balance = np.bincount(a[among], surplus, 5) - np.bincount(b[among], surplus, 5)
    assert balance == pytest.approx(0, abs=1e-7)
