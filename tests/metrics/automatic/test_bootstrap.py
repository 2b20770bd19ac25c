import math

import numpy as np
import pytest
import sacrebleu
from scipy import stats
from statsmodels.stats.multitest import multipletests

from metrics import InputError, score

WORDS = [f"w{number}" for number in range(20)]


def outputs(seed, quality, size=60):
    random = np.random.default_rng(seed)
    return [
        " ".join(word if random.random() < quality else "x" for word in WORDS) for _ in range(size)
    ]


SYSTEMS = {"a": outputs(1, 0.7), "b": outputs(2, 0.67), "c": outputs(3, 0.5)}
REFERENCE = [" ".join(WORDS)] * 60


def run(systems=SYSTEMS, metric="rouge1", reference=REFERENCE, **more):
    return score(systems, reference, metric, language="en", **more)


def item_values(scores, system):
    return np.array([row.value for row in scores.by_item() if row.system == system])


def test_for_a_mean_it_comes_to_the_paired_t_test():
    scores = run()
    first = scores.comparisons(resamples=20_000)[0]
    expected = stats.ttest_rel(item_values(scores, "a"), item_values(scores, "b"))
    assert (first.system_a, first.system_b, first.n) == ("a", "b", 60)
    assert first.difference == pytest.approx(
        scores.value("a", "rouge1") - scores.value("b", "rouge1")
    )
    assert (first.low, first.high) == pytest.approx(expected.confidence_interval(), abs=1e-3)
    assert first.p == pytest.approx(expected.pvalue, rel=0.1)


def test_bleus_interval_is_as_wide_as_sacrebleus():
    [interval] = run({"a": SYSTEMS["a"]}, "bleu").intervals(resamples=5000)
    expected = sacrebleu.BLEU().corpus_score(SYSTEMS["a"], [REFERENCE], n_bootstrap=5000)
    assert (interval.high - interval.low) / 2 == pytest.approx(expected._ci, rel=0.08)
    assert (interval.high + interval.low) / 2 == pytest.approx(expected.score)


def test_documents_are_resampled_whole():
    systems = {name: texts[:6] * 10 for name, texts in SYSTEMS.items()}
    scores = run(systems, parents=list("pqrstu") * 10)
    first = scores.comparisons(resamples=20_000)[0]
    expected = stats.ttest_rel(item_values(scores, "a")[:6], item_values(scores, "b")[:6])
    assert (first.low, first.high) == pytest.approx(expected.confidence_interval(), abs=5e-3)
    assert (first.n, first.test.split(" (")[0]) == (6, "paired bootstrap over documents")


def test_an_item_without_a_parent_is_a_document_of_its_own():
    parents = ["p"] * 54 + ["", "", None, None, math.nan, math.nan]
    assert run(parents=parents).comparisons()[0].n == 7


@pytest.mark.slow
def test_holms_family_is_the_pairs_of_one_metric():
    rows = run(metric=["bleu", "chrf"]).comparisons()
    for family in (rows[:3], rows[3:]):
        expected = multipletests([row.p for row in family], method="holm")[1]
        assert [row.p_adjusted for row in family] == pytest.approx(expected, rel=1e-9, abs=0)
    assert [row.measure for row in rows] == ["bleu"] * 3 + ["chrf"] * 3
    # Far under 1 / resamples, as many pairs need.
    assert rows[1].p_adjusted < 1e-6


def test_the_seed_alone_decides_the_numbers():
    assert run().comparisons(seed=5) == run().comparisons(seed=5)
    assert run().intervals(seed=5)[0].low != run().intervals(seed=6)[0].low
    alone = run({"b": SYSTEMS["b"]}, ["bleu", "rouge1"]).intervals()[1]
    assert alone.low == pytest.approx(run().intervals()[1].low, rel=1e-12)


def test_systems_are_compared_on_the_items_that_both_have():
    [row] = run({"a": SYSTEMS["a"], "b": SYSTEMS["b"][:20] + [None] * 40}).comparisons()
    [cut] = run({name: SYSTEMS[name][:20] for name in "ab"}, reference=REFERENCE[:20]).comparisons()
    assert row[:12] == cut[:12]
    assert "items that both have" in row.note


def test_identical_systems_do_not_differ():
    [row] = run({"a": SYSTEMS["a"], "twin": SYSTEMS["a"]}, "bleu").comparisons()
    assert (row.difference, row.low, row.high, row.p) == (0, 0, 0, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("systems", "parents", "note"),
    [
        (SYSTEMS, ["one"] * 60, "not two segments or documents"),
        ({"a": ["w1"] * 60, "b": ["w1 w2"] * 60}, None, "Every resample gives the same"),
        ({"a": ["w1"] + [None] * 59, "b": [None] * 59 + ["w1"]}, None, "not two segments"),
    ],
)
def test_what_cannot_be_estimated_is_an_explained_blank(systems, parents, note):
    scores = run(systems, parents=parents)
    for row in (scores.comparisons()[0], scores.intervals()[0]):
        assert math.isnan(row.low)
        assert math.isnan(row.high)
        assert note in row.note
    assert math.isnan(scores.comparisons()[0].p_adjusted)


def test_an_interval_stays_within_the_scores_range():
    [row] = run(["a", "b"], reference=["a", "a"]).intervals()
    assert (row.low, row.high) == (0, 1)


@pytest.mark.slow
def test_equal_systems_rarely_have_a_winner():
    random = np.random.default_rng(0)
    parents = np.repeat(range(8), [1, 2, 2, 3, 3, 5, 6, 8])
    winners = 0
    for _study in range(200):
        quality = random.uniform(0.2, 0.8, (2, 8))[:, parents]
        texts = [[" ".join(WORDS[:size]) for size in row] for row in random.binomial(20, quality)]
        [row] = run(texts, reference=REFERENCE[:30], parents=parents).comparisons(resamples=200)
        winners += row.p < 0.05
    assert 1 <= winners <= 16


@pytest.mark.parametrize("setting", [{"resamples": 5}, {"resamples": 10**9}, {"seed": -1}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        run().intervals(**setting)
