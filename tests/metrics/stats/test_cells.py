import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from metrics.stats.cells import CellModel, paired_differences


def square(size):
    group, position = np.indices((size, size)).reshape(2, -1)
    system, topic = (group + position) % size, (group + 2 * position) % size
    return pd.DataFrame({"system": system, "topic": topic, "group": group, "position": position})


def model_of(cells):
    return CellModel(*(cells[name].to_numpy() for name in cells.columns[:4]))


@pytest.mark.parametrize("kept", [49, 44])
def test_the_model_agrees_with_statsmodels(kept):
    cells = square(7).sample(kept, random_state=1)
    cells["y"] = np.random.default_rng(0).normal(size=kept) * (1 + cells.system) + cells.topic
    fit = smf.ols("y ~ C(system) + C(topic) + C(group) + C(position)", cells).fit()
    room = pd.Series(1 - fit.get_influence().hat_matrix_diag, cells.index)
    f = room.groupby(cells.system).sum()
    error = (fit.resid**2).groupby(cells.system).sum() / f
    term = "C(system)[T.3]"
    se = np.sqrt((error[0] + error[3]) / 2 * fit.normalized_cov_params.loc[term, term])
    df = (error[0] + error[3]) ** 2 / (error[0] ** 2 / f[0] + error[3] ** 2 / f[3])

    model = model_of(cells)
    found = model.differences(cells.y.to_numpy())
    assert model.uses_position
    assert found.value[3, 0] == pytest.approx(fit.params[term])
    assert (found.se[3, 0], found.df[3, 0]) == pytest.approx((se, df))
    assert found.p[3, 0] == pytest.approx(2 * stats.t.sf(abs(fit.params[term]) / se, df))


def test_position_is_left_out_where_the_plan_has_no_room():
    model = model_of(square(3))
    assert not model.uses_position
    assert model.testable[0, 1]


def test_position_is_left_out_where_it_is_the_system():
    cells = square(7)
    assert not model_of(cells.assign(position=cells.system)).uses_position


def test_a_system_with_a_group_of_its_own_is_confounded():
    extra = pd.DataFrame({"system": 5, "topic": range(5), "group": 5, "position": range(5)})
    found = model_of(pd.concat([square(5), extra])).differences(np.random.default_rng(0).random(30))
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
