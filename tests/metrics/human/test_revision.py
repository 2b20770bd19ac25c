import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.errors import InputError
from metrics.human import analyze


def study():
    """Two judges correct two systems' outputs, of 100 characters, for 30 documents."""
    chance = np.random.default_rng(1)
    answers = pd.MultiIndex.from_product(
        [["p", "q"], range(30), ["good", "poor"]], names=["participant", "document", "system"]
    ).to_frame(index=False)
    need = answers.system.map({"good": 4, "poor": 9})
    for kind in ("insertions", "deletions", "replacements"):
        answers[kind] = chance.poisson(need)
    return answers.assign(
        value=(answers.insertions + answers.deletions + answers.replacements) / 100,
        seconds=need * chance.lognormal(2, 0.4, len(answers)),
    )


def test_with_the_same_judges_throughout_the_tests_are_paired_t_tests_over_documents():
    answers = study()
    analysis = analyze(answers, "revision")
    results = analysis.results.set_index("system")
    compared = analysis.comparisons.set_index("measure")
    means = answers.assign(log=np.log(answers.seconds)).drop(columns="participant")
    means = means.groupby(["system", "document"]).mean()
    good, poor = means.loc["good"], means.loc["poor"]

    assert results.index.tolist() == ["good", "poor"]
    assert set(compared.better) == {"good"}
    paired = stats.ttest_rel(good.value, poor.value)
    expected = [*paired.confidence_interval(), paired.pvalue]
    assert compared.loc["edit_rate", ["low", "high", "p"]].tolist() == pytest.approx(
        expected, abs=0, rel=1e-6
    )
    # A mean's interval leans away from 0, and so is only near the t interval.
    interval = stats.ttest_1samp(good.value, 0).confidence_interval()
    assert results.loc["good", ["edit_rate_low", "edit_rate_high"]].tolist() == pytest.approx(
        list(interval), rel=0.02
    )
    assert results.time["good"] == pytest.approx(good.seconds.mean())
    assert compared.ratio["time"] == pytest.approx(np.exp((good.log - poor.log).mean()))
    assert results.deletions["poor"] == pytest.approx(poor.deletions.mean())
    assert results.deletion_rate["poor"] == pytest.approx(poor.deletions.mean() / 100)


@pytest.mark.slow
def test_untouched_outputs_odd_times_and_bare_tables():
    answers = study()
    kinds = ["insertions", "deletions", "replacements"]
    answers.loc[answers.system == "good", ["value", "seconds", *kinds]] = 0
    answers.loc[1, "value"] = 2
    analysis = analyze(answers, "revision")
    assert analysis.results.iloc[0][["unchanged", "insertion_rate"]].tolist() == [1, 0]
    assert "over 1" in analysis.notes[0]
    assert "for want of one: 60" in analysis.notes[1]

    bare = analyze(answers.drop(columns=["seconds", *kinds]), "revision")
    assert [measure.key for measure in bare.measures] == ["edit_rate"]
    assert analyze(answers.assign(excluded=1), "revision").results.empty
    with pytest.raises(InputError, match="negative"):
        analyze(answers.assign(value=-1), "revision")
