import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from metrics.stats.cells import CellModel, Cells, paired_differences
from metrics.stats.variances import Spread, pair_variances


def square(size):
    group, position = np.indices((size, size)).reshape(2, -1)
    system, topic = (group + position) % size, (group + 2 * position) % size
    return pd.DataFrame({"system": system, "topic": topic, "group": group, "position": position})


def model_of(cells):
    return CellModel(*(cells[name].to_numpy() for name in cells.columns[:4]))


@pytest.mark.parametrize(
    ("size", "lost", "zigzag", "position"),
    [
        (11, 0, 0, "C(position)"),
        (7, 5, 0, "np.log1p(position)"),
        (7, 5, 30, "C(position)"),
    ],
)
def test_the_model_agrees_with_statsmodels(size, lost, zigzag, position):
    cells = square(size).sample(size**2 - lost, random_state=1)
    noise = np.random.default_rng(0).normal(size=len(cells)) * (1 + cells.system)
    cells["y"] = noise + cells.topic + zigzag * (cells.position % 2)
    fit = smf.ols(f"y ~ C(system) + C(topic) + C(group) + {position}", cells).fit()
    room = pd.Series(1 - fit.get_influence().hat_matrix_diag, cells.index)
    errors = (each.groupby(cells.system).sum().to_numpy() for each in (fit.resid**2, room))
    variance, df = (each[3, 0] for each in pair_variances(Spread(*errors)))
    term = "C(system)[T.3]"
    se = np.sqrt(variance * fit.normalized_cov_params.loc[term, term])

    model = model_of(cells)
    found = model.differences(Cells(cells.y.to_numpy()))
    assert model.uses_position
    assert found.value[3, 0] == pytest.approx(fit.params[term])
    assert (found.se[3, 0], found.df[3, 0]) == pytest.approx((se, df))
    assert found.p[3, 0] == pytest.approx(2 * stats.t.sf(abs(fit.params[term]) / se, df))


def test_like_variances_are_shrunk_toward_the_pooled_one():
    variance, df = pair_variances(Spread(np.array([12.0, 12, 4, 4]), np.full(4, 4.0)))
    # Variances of 3 and 1 differ no more than chance, so the pooled 2 gets 4 df beside their 4.
    assert variance[[0, 0, 2], [1, 2, 3]].tolist() == pytest.approx([2.5, 2, 1.5])
    # The first pair's weighs the four variances by 3/8, 3/8, 1/8 and 1/8.
    assert df[0, 1] == pytest.approx(2.5**2 / (2 * (3 / 8 * 2.5) ** 2 + 2 * (1.5 / 8) ** 2) * 4)


def test_a_variance_that_stands_out_is_hardly_shrunk():
    variance, _df = pair_variances(Spread(np.array([250.0] + [10] * 11), np.full(12, 10.0)))
    assert variance[0, 0] > 22
    assert variance[1, 2] < 1.2


def test_judges_who_differ_on_a_system_raise_its_variance():
    errors = Spread(np.full(4, 3.0), np.full(4, 3.0))
    variance, _df = pair_variances(errors, Spread(np.array([90.0, 10, 10, 10]), np.full(4, 10.0)))
    assert variance[0, 0] > 2 > 1 > variance[1, 1]


def test_cell_means_allow_for_a_lenient_judge_who_stopped():
    cell, judge = np.array([0, 1, 2, 3, 0, 1]), np.array([0, 0, 0, 0, 1, 1])
    found = Cells.of(np.array([1.0, 2, 3, 4, 11, 12]), cell, judge, cell, 4)
    assert np.diff(found.means) == pytest.approx([1, 1, 1])


def test_position_is_left_out_where_the_plan_has_no_room():
    model = model_of(square(3))
    assert not model.uses_position
    assert model.testable[0, 1]


def test_position_is_left_out_where_it_is_the_system():
    cells = square(7)
    assert not model_of(cells.assign(position=cells.system)).uses_position


def test_a_system_with_a_group_of_its_own_is_confounded():
    extra = pd.DataFrame({"system": 5, "topic": range(5), "group": 5, "position": range(5)})
    found = model_of(pd.concat([square(5), extra])).differences(
        Cells(np.random.default_rng(0).random(30))
    )
    assert found.blank[0, 5] == "confounded"
    assert np.isnan(found.value[0, 5])
    assert 0 < found.p[0, 1] < 1


def test_the_paired_t_uses_the_topics_that_both_systems_have():
    table = np.random.default_rng(0).random((2, 9))
    table[0, 0] = table[1, 8] = np.nan
    expected = stats.ttest_rel(*table[:, 1:8])
    found = paired_differences(table)
    assert found.p[0, 1] == pytest.approx(expected.pvalue)
    assert (found.low[0, 1], found.high[0, 1]) == pytest.approx(expected.confidence_interval())
