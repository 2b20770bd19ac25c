import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.human import analyze, read_answers


def by_system(answers):
    return analyze(answers, "rating").results.set_index("system").sort_index()


def test_means_are_over_judges_and_then_over_outputs(ratings):
    some = ratings.sample(70, random_state=0)
    some["z"] = some.groupby("participant").value.transform(stats.zscore, ddof=1)
    expected = some.groupby(["system", "document"])[["value", "z"]].mean().groupby("system").mean()
    found = by_system(some)
    assert found[["mean", "mean_z"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert found.n.sum() == 70


def test_few_judges_who_saw_everything_give_the_paired_t_over_documents(ratings):
    outputs = ratings.groupby(["system", "document"]).value.mean()
    analysis = analyze(ratings, "rating")
    first = analysis.comparisons.iloc[0]
    assert first.p == pytest.approx(stats.ttest_rel(outputs["s0"], outputs["s1"]).pvalue)
    assert "for these judges" in analysis.population
    assert analysis.results.mean_letters.tolist() == ["a", "b", "b"]


def test_holms_family_is_the_pairs_of_one_measure(ratings):
    for _, family in analyze(ratings, "rating").comparisons.groupby("measure"):
        assert family.p_adjusted.min() / family.p.min() == pytest.approx(3)


def test_segments_with_one_parent_are_one_document(ratings):
    analysis = analyze(ratings.assign(parent=ratings.document.str[1:].astype(int) // 3), "rating")
    assert set(analysis.comparisons.df) == {3}
    assert (analysis.facts["documents"], len(analysis.item_scores)) == (4, 36)


def test_a_repeated_rating_is_not_a_second_judge(ratings):
    analysis = analyze(pd.concat([ratings, ratings.head(5)]), "rating")
    assert analysis.results["mean"].tolist() == analyze(ratings, "rating").results["mean"].tolist()
    assert analysis.agreement.equals(analyze(ratings, "rating").agreement)
    assert analysis.facts["repeated_answers"] == 5


def test_a_constant_judge_has_no_z_scores(ratings):
    constant = ratings.query("participant == 'p0'").assign(participant="flat", value=3)
    both = pd.concat([ratings, constant])
    assert by_system(both).mean_z.tolist() == pytest.approx(by_system(ratings).mean_z.tolist())
    assert analyze(both, "rating").facts["constant_judges"] == 1


def test_a_contrary_judge_stands_out(ratings):
    contrary = (
        ratings.query("participant == 'p0'").eval("value = 6 - value").assign(participant="x")
    )
    judges = analyze(pd.concat([ratings, contrary]), "rating").judges.set_index("participant")
    assert judges.index[judges.rest_correlation < 0].tolist() == ["x"]


def test_a_slider_has_alpha_and_no_kappa(ratings):
    slider = ratings.assign(value=ratings.value * 15 + np.arange(len(ratings)) % 13)
    found = analyze(slider, "rating").agreement.set_index("statistic")
    assert found.blank["cohen_kappa"] == found.blank["fleiss_kappa"] == "continuous_scale"
    assert found.value["krippendorff_alpha_interval"] > 0


def test_the_values_of_summeval(real_data):
    answers = read_answers(real_data / "answers" / "summeval-rating.csv", "rating")
    analysis = analyze(answers, "rating")
    coherence = analysis.results.query("criterion == 'coherence'").set_index("system")["mean"]
    assert coherence[["M22", "M11"]].tolist() == pytest.approx([4.18, 2.28], abs=0.005)
    alpha = analysis.agreement.query("statistic == 'krippendorff_alpha_ordinal'")
    assert dict(zip(alpha.criterion, alpha.value, strict=True)) == pytest.approx(
        {"coherence": 0.5744, "consistency": 0.8146, "fluency": 0.6123, "relevance": 0.4473},
        abs=5e-5,
    )
