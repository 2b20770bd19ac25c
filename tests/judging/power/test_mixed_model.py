"""The benchmark's yardstick, against statsmodels and a textbook's analysis of variance."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks.support.mixed import fit_mixed

SYSTEM, JUDGE, DOCUMENT = np.indices((3, 6, 8)).reshape(3, -1)
TASTE = JUDGE * 3 + SYSTEM
RNG = np.random.default_rng(0)
VALUES = RNG.normal(sum(RNG.normal(size=18)[each] for each in (JUDGE, DOCUMENT, TASTE)))


def test_an_unbalanced_fit_is_that_of_statsmodels():
    columns = {"y": VALUES, "s": SYSTEM, "a": JUDGE, "b": DOCUMENT, "c": TASTE, "all": 0}
    data = pd.DataFrame(columns).sample(100, random_state=0)
    effects = {name: f"0 + C({name})" for name in "abc"}
    model = smf.mixedlm("y ~ C(s)", data, groups="all", re_formula="0", vc_formula=effects)
    expected = model.fit(method="bfgs", gtol=1e-8)
    found = fit_mixed(data.y.to_numpy(), data.s.to_numpy(), [data[n].to_numpy() for n in "abc"])
    assert found.variances == pytest.approx([*expected.vcomp, expected.scale], rel=0.005)
    assert found.differences.value[1, 0] == pytest.approx(expected.fe_params.iloc[1], rel=0.001)
    assert found.differences.se[1, 0] == pytest.approx(expected.bse_fe.iloc[1], rel=0.01)


def test_a_balanced_fit_tests_against_the_mean_square_of_judge_by_system():
    cells = VALUES.reshape(3, 6, 8).mean(axis=2)
    rest = cells - cells.mean(axis=0) - cells.mean(axis=1, keepdims=True) + cells.mean()
    found = fit_mixed(VALUES, SYSTEM, [JUDGE, DOCUMENT, TASTE]).differences
    assert found.se[0, 1] ** 2 == pytest.approx(2 * (rest**2).sum() / 10 / 6, rel=0.002)
    assert found.df[0, 1] == pytest.approx(10, rel=0.002)
