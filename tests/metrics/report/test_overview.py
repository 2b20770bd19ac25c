from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from metrics import analyze
from metrics.human.withholding import withhold
from metrics.report.material import Material
from metrics.report.overview import Entry, by_language_pair
from metrics.stats.estimate import Estimate
from metrics.stats.overall import mean_gaps, overall_scores

NAN = np.nan


def ratings(values, prefix="d"):
    """One judge's ratings of each system, document by document."""
    return pd.DataFrame(
        {"participant": "j", "system": system, "document": f"{prefix}{n}", "value": value}
        for system, own in values.items()
        for n, value in enumerate(own)
    ).assign(criterion="quality")


def entry(pair, values, prefix="d", **fields):
    return Entry("esa", Material(analyze(ratings(values, prefix), "rating")), pair, **fields)


def test_a_system_gains_nothing_by_skipping_the_hard_pair():
    # By raw means the third would be ahead of the second, 60 to 55.
    assert overall_scores(np.array([[80, 50], [70, 40], [60, NAN]])) == pytest.approx([65, 55, 45])


def test_overall_scores_are_statsmodels_fit_and_leave_out_what_is_not_linked():
    rng = np.random.default_rng(4)
    scores = np.where(rng.random((6, 4)) < 0.7, rng.normal(70, 9, (6, 4)), NAN)
    long = pd.DataFrame(scores).stack().rename_axis(["system", "pair"]).reset_index(name="score")
    fit = smf.ols("score ~ C(system) + C(pair)", long.dropna()).fit()
    grid = pd.MultiIndex.from_product([range(6), range(4)], names=["system", "pair"]).to_frame()
    expected = fit.predict(grid).to_numpy().reshape(6, 4).mean(axis=1)
    apart = np.block([[scores, np.full((6, 1), NAN)], [np.full((1, 4), NAN), np.array([[99]])]])
    assert overall_scores(apart) == pytest.approx([*expected, NAN], nan_ok=True)


@pytest.fixture
def two_pairs():
    """The second pair's gaps follow the first's, as when a system fails on the same sources."""
    rng = np.random.default_rng(1)
    first = {"A": rng.normal(72, 8, 60), "B": rng.normal(70, 8, 60)}
    return first, {name: own - 20 + rng.normal(0, 2, 60) for name, own in first.items()}


def test_pairs_with_the_same_sources_count_each_source_once(two_pairs):
    first, second = two_pairs
    same = {f"x{n}": f"d{n}" for n in range(60)}
    overview = by_language_pair([entry("en-ja", first), entry("en-zh", second, "x", sources=same)])
    [found] = overview.frames["overall_comparisons.csv"].itertuples()
    expected = stats.ttest_rel(*((first[name] + second[name]) / 2 for name in "AB"))
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), rel=0.03)
    assert found.p == pytest.approx(expected.pvalue, rel=0.1)


def test_lenient_judges_do_not_hide_what_pairs_share():
    rng = np.random.default_rng(1)
    gap = {"A": rng.normal(70, 8, 60), "B": rng.normal(70, 8, 60)}

    def judged(pair):
        answers = ratings(gap)
        judge = rng.integers(4, size=len(answers))
        answers = answers.assign(participant=judge.astype(str), value=answers["value"] + 8 * judge)
        return Entry("esa", Material(analyze(answers, "rating")), pair)

    overview = by_language_pair([judged("en-ja"), judged("en-zh")])
    [found] = overview.frames["overall_comparisons.csv"].itertuples()
    # But for leniency the second pair repeats the first, and so adds no precision.
    low, high = stats.ttest_rel(gap["A"], gap["B"]).confidence_interval()
    assert found.high - found.low == pytest.approx(high - low, rel=0.1)


def test_pairs_with_their_own_sources_are_independent(two_pairs):
    overview = by_language_pair([entry("en-ja", two_pairs[0]), entry("zh-en", two_pairs[1], "x")])
    [found] = overview.frames["overall_comparisons.csv"].itertuples()
    one, other = (each["A"] - each["B"] for each in two_pairs)
    # Half of a sum is half of a difference from the negative, which Welch's test takes.
    expected = np.array(stats.ttest_ind(one, -other, equal_var=False).confidence_interval()) / 2
    assert (found.low, found.high) == pytest.approx(expected, rel=0.03)


def three_systems():
    rng = np.random.default_rng(2)
    means = [{"A": 80, "B": 70, "C": 69.9}, {"A": 50, "B": 40}]
    return [
        entry(pair, {name: rng.normal(mean, 3, 30) for name, mean in own.items()}, pair)
        for pair, own in zip(("en-ja", "en-is"), means, strict=True)
    ]


def test_the_table_has_a_column_for_each_pair_and_ranges_of_ranks():
    overview = by_language_pair(three_systems())
    [table] = overview.tables
    assert [cell.text for cell in table.header] == ["System", "en-ja", "en-is", "Overall", "Rank"]
    rows = {row[0].text: [cell.text for cell in row[1:]] for row in table.rows}
    assert (rows["A"][3], rows["B"][3][-5:], rows["C"][3][-5:]) == ("1", "(2–3)", "(2–3)")
    assert rows["C"][1] == "–"
    pairs = overview.frames["overall_comparisons.csv"].set_index(["system_a", "system_b"])["pairs"]
    assert pairs.to_dict() == {("A", "B"): 2, ("A", "C"): 1, ("B", "C"): 1}


@pytest.mark.slow
def test_nothing_is_ranked_while_one_pair_is_unfinished():
    done, open_ = three_systems()
    open_ = Entry("esa", Material(withhold(open_.material.analysis)), open_.pair)
    overview = by_language_pair([done, open_])
    assert overview.tables[0].header[-1].text == "Overall"
    assert "not tested or ranked: en-is" in overview.tables[0].note
    assert overview.frames["overall_comparisons.csv"].empty
    assert overview.frames["overall.csv"]["rank"].isna().all()


def test_pairs_on_different_scales_have_no_overall_score():
    entries = [
        Entry("esa", each.material, each.pair, scales={"quality": top})
        for each, top in zip(three_systems(), (100, 200), strict=True)
    ]
    overview = by_language_pair(entries)
    assert set(overview.frames) == {"overview.csv"}
    assert "not judged on one scale" in overview.tables[0].note


def test_a_large_p_value_in_one_pair_does_not_drown_the_others():
    """A study with a goal reports p ÷ 0.7, so a gap of 0.4 standard errors has p = 0.99."""

    def gaps(gap, p):
        value = np.array([[0, gap], [-gap, 0]])
        found = Estimate.of(value, 1 - np.eye(2), 1e6, 1e6, {})
        return replace(found, flip_p=np.full((2, 2), p))

    # The pairs have sources of their own.
    influences = np.zeros((2, 2, 200))
    influences[0, 0, :100] = influences[1, 0, 100:] = 1
    found = mean_gaps([gaps(0.4, 0.99), gaps(8.0, NAN)], influences)
    assert (found.value[0, 1], found.se[0, 1]) == pytest.approx((4.2, np.sqrt(2) / 2))


def test_rankings_of_different_sizes_are_joined_by_expected_wins():
    def ranked(pair, systems):
        answers = pd.DataFrame(
            {"trial": n, "document": f"{pair}{n}", "system": system, "value": rank}
            for n in range(12)
            for rank, system in enumerate(systems, 1)
        ).assign(participant="j", criterion="quality")
        return Entry("ranking", Material(analyze(answers, "ranking")), pair)

    overview = by_language_pair([ranked("en-ja", "ABC"), ranked("en-is", "ABCD")])
    overall = overview.frames["overall.csv"]
    assert set(overall["measure"]) == {"expected_wins"}
    # They win 1, 1/2 and 0 in one pair, and 1, 2/3, 1/3 and 0 in the other.
    assert overall["overall"].tolist() == pytest.approx([1, 7 / 12, 1 / 6, 0])
    assert overall["system"].tolist() == list("ABCD")
