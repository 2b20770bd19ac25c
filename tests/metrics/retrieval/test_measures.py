import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from metrics.formats.trec import read_run
from metrics.retrieval.comparing import MEASURES, compare_runs
from metrics.retrieval.measures import score_topic
from metrics.retrieval.tables import retrieval_tables
from tests.trec_eval import trec_eval

KEYS = st.sampled_from(["d1", "d2", "d10", "D3", "é", "文書", "𠮷", "ｚ"])


def test_the_manuals_example():
    grades = {"a1": "A", "a2": "A", "b": "B", "c": "C"}
    ndcg = (1 + 2 / 2) / (2 + 2 / math.log2(3) + 1 / 2)
    ranked = ["b", "c", "a1", "ungraded"]
    assert score_topic(ranked, grades, "A", 3) == pytest.approx((1 / 3, 1 / 2, 1 / 6, ndcg))
    assert score_topic(ranked, grades, "B", 3) == pytest.approx((2 / 3, 2 / 3, 5 / 9, ndcg))


@given(
    st.dictionaries(KEYS, st.integers(0, 2), min_size=1),
    st.dictionaries(KEYS, st.sampled_from([-1.0, 0.0, 0.5, 2.0]), min_size=1),
    st.sampled_from("AB"),
    st.integers(1, 10),
)
def test_a_run_with_ties_scores_as_in_trec_eval(tmp_path_factory, gains, scores, level, cutoff):
    path = tmp_path_factory.getbasetemp() / "tied.run"
    path.write_text("".join(f"t Q0 {key} 0 {each} x\n" for key, each in scores.items()), "utf-8")
    grades = {key: "CBA"[gain] for key, gain in gains.items()}
    ours = score_topic(read_run(path)["t"], grades, level, cutoff)
    assert ours._asdict() == pytest.approx(
        trec_eval({"t": gains}, {"t": scores}, level, cutoff)["t"]
    )


@pytest.fixture(scope="module")
def comparison():
    random, documents = np.random.default_rng(1), [f"d{n}" for n in range(40)]
    grades = {f"t{n}": {key: random.choice(list("ABCC")) for key in documents} for n in range(15)}

    def run(noise):
        return {
            topic: sorted(each, key=lambda key: ord(each[key]) + random.normal(0, noise))
            for topic, each in grades.items()
        }

    full = run(0.8)
    runs = {"full": full, "close": run(0.9), "poor": run(9), "fair": run(1.5), "same": full}
    return compare_runs(runs, grades, 10)


@pytest.mark.slow
@pytest.mark.parametrize("measure", MEASURES)
def test_intervals_and_tests_are_scipys_and_holm_is_statsmodels(comparison, measure):
    def values(system):
        rows = (row for row in comparison.topics if row["answer_level"] == "A")
        return [row[measure] for row in rows if row["system"] == system]

    *pairs, same = (
        row
        for row in comparison.comparisons
        if (row["criterion"], row["measure"]) == ("A", measure)
    )
    tests = [stats.ttest_rel(values(row["system_a"]), values("full")) for row in pairs]
    adjusted = multipletests([test.pvalue for test in tests], method="holm")[1]
    for row, test, p in zip(pairs, tests, adjusted, strict=True):
        expected = [*test.confidence_interval(), test.pvalue, p]
        assert [row[key] for key in ("low", "high", "p", "p_adjusted")] == pytest.approx(expected)
        assert (row["system_b"], row["test"]) == ("full", "paired_t")
    assert (same["difference"], same["p"], same["test"]) == (0, None, "")
    poor = next(row for row in comparison.results if row["system"] == "poor")
    interval = stats.ttest_1samp(values("poor"), 0).confidence_interval()
    assert (poor[f"{measure}_low"], poor[f"{measure}_high"]) == pytest.approx(tuple(interval))


def test_the_table_starts_with_the_full_texts_and_stars_sure_differences(comparison):
    scores = retrieval_tables(comparison.results, comparison.comparisons)[0]
    stars = {row[0].text: row[3].raised for row in scores.rows}
    assert (scores.rows[0][0].text, scores.rows[-1][0].text) == ("Full texts", "poor")
    assert (stars["Full texts"], stars["same"], stars["poor"]) == ("", "", "*")


def test_hits_and_misses_are_checked_by_flipping_signs():
    # Ten topics of twenty differ, all one way. t alone would give p = 0.0003.
    grades = {f"t{n}": {"good": "A"} for n in range(20)}
    runs = {
        "full": {key: ["good"] for key in grades},
        "half": {f"t{n}": ["good"] for n in range(10)},
    }
    pair = compare_runs(runs, grades, 1).comparisons[0]
    assert (pair["test"], pair["difference"]) == ("paired_t+sign_flip", -0.5)
    assert pair["p"] > 0.0009


def test_one_topic_gives_scores_and_no_test():
    found = compare_runs({"full": {"t": ["a"]}, "none": {}}, {"t": {"a": "A"}}, 1)
    assert [(row["map"], row["map_low"]) for row in found.results[:2]] == [(1, None), (0, None)]
    assert {row["p"] for row in found.comparisons} == {None}
    assert retrieval_tables(found.results, found.comparisons)[1].rows[0][1][:3] == (
        "−1.000",
        "–",
        "",
    )
