"""Tables of ratings in which plain means name a false winner, and the two claims."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.human import analyze, read_answers


def table(rows):
    frame = pd.DataFrame(rows, columns=["participant", "document", "system", "value"])
    return frame.assign(criterion="q")


def compared(answers, protocol="rating"):
    analysis = analyze(answers, protocol)
    pairs = analysis.comparisons
    return analysis.results, pairs[pairs.measure == analysis.primary.key].iloc[0]


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["rating", "spans", "revision", "keypoints"])
def test_lacking_the_hardest_documents_wins_nothing(protocol):
    value = [0] * 20 + [1, 0.5] * 40
    rows = [("j", d, s, value[d]) for s in "AB" for d in range(20 * (s == "B"), 100)]
    results, pair = compared(table(rows).assign(point="p"), protocol)
    assert not analyze(table(rows).assign(point="p"), protocol).comparisons.significant.any()
    assert (pair.raw_difference, pair.difference) == pytest.approx((0.6 - 0.75, 0))
    assert (pair.significant, pair.significant_these_judges) == (0, 0)
    assert results[f"{pair.measure}_adjusted"].tolist() == pytest.approx([2 / 3] * 2)


def test_order_and_winner_follow_the_adjusted_scores():
    """B is better by 0.2 for either judge, but the judge who gives 2 more has 70% of A."""
    rng = np.random.default_rng(0)
    rows = [
        (kind, d, s, 2 + 2 * kind + 0.2 * (s == "B") + rng.normal(0, 0.05))
        for d in range(100)
        for s in "AB"
        for kind in [int((d < 70) == (s == "A"))]
    ]
    results, pair = compared(table(rows))
    assert results.system.tolist() == ["B", "A"]
    assert results["mean"].tolist() == pytest.approx([2.8, 3.4], abs=0.02)
    assert results.mean_adjusted.tolist() == pytest.approx([3.2, 3.0], abs=0.02)
    assert results.mean_cluster.tolist() == [1, 2]
    assert (pair.better, pair.population) == ("B", "documents, for these judges")


def test_systems_on_different_documents_are_not_compared():
    answers = table([("j", d, "AB"[d // 20], 1 + d // 20 + d % 3) for d in range(40)])
    results, pair = compared(answers)
    assert pair.blank == "not_linked"
    assert np.isnan([pair.difference, pair.p, pair.p_these_judges]).all()
    assert results.mean_cluster.isna().all()


def test_a_tenth_judge_takes_nothing_away():
    """Seven judges prefer B by a point, and the others A. That says little of other judges."""
    rng = np.random.default_rng(0)
    rows = [
        (j, d, s, rng.normal((s == "B") * (1 if j > 2 else -1), 0.5))
        for j in range(10)
        for d in range(20)
        for s in "AB"
    ]
    nine, ten = (compared(table([r for r in rows if r[0] < n]))[1] for n in (9, 10))
    assert (nine.significant, nine.significant_these_judges, nine.significant_new_judges) == (
        1,
        1,
        0,
    )
    assert (ten.significant, ten.significant_these_judges, ten.significant_new_judges) == (0, 1, 0)
    assert (ten.population, ten.test) == ("judges and documents", "document_jackknife+tastes")
    assert ten.p_these_judges < nine.p_these_judges


@pytest.mark.parametrize("scale", [{}, {"scale_min": 0, "scale_max": 100}])
def test_thirty_perfect_scores_may_hide_one_failure_in_twenty(scale):
    rows = [("j", d, s, 100 if s == "A" else 94 + d % 3) for d in range(30) for s in "AB"]
    pairs = analyze(table(rows).assign(**scale), "rating").comparisons
    assert pairs.p.tolist() == pytest.approx([0.95**30] * 2)
    assert set(pairs.test) == {"document_jackknife+rare_failures"}
    assert (pairs.low <= 0).all()


def test_enough_documents_or_room_above_leave_the_winner():
    for top, documents in ((100, 100), (80, 30)):
        rows = [("j", d, s, top - (s == "B") * (4 + d % 3)) for d in range(documents) for s in "AB"]
        assert compared(table(rows))[1].better == "A"


def test_an_interval_near_the_top_allows_for_missed_failures():
    rows = [("j", d, "A", 99 + d % 2 / 1000) for d in range(30)]
    results = analyze(table(rows).assign(scale_min=0, scale_max=100), "rating").results
    assert results.mean_low[0] == pytest.approx(99 * 0.025 ** (1 / 30), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "alike", "asks"),
    [
        ("talk{parent}-{place}", False, True),
        ("story_{letter}:seg{place}", False, True),
        ("{number}", True, True),
        ("{number}", False, False),
        ("news-{number}", False, False),
        ("2024-{parent}-{number}", False, False),
    ],
)
def test_it_asks_for_parents_where_items_look_like_segments(name, alike, asks):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(15, 3)) * alike
    rows = [
        (
            (n + s) % 2,
            name.format(parent=n // 10, letter="abcdefghijklmno"[n // 10], place=n % 10, number=n),
            s,
            rng.normal(shared[n // 10, s]),
        )
        for n in range(150)
        for s in range(3)
    ]

    def is_asked(answers):
        return any("look like segments" in note for note in analyze(answers, "rating").notes)

    assert is_asked(table(rows)) is asks
    if asks:
        assert not is_asked(table(rows).assign(parent=np.arange(450) // 30))


def marks(*errors):
    return json.dumps([{"start": 0, "end": 1, "severity": s, "category": c} for s, c in errors])


@pytest.mark.slow
@pytest.mark.parametrize("value", [0, ""])
def test_without_scores_mqm_weights_decide(value):
    spans = {
        "alder": marks(("major", "Non-translation!"), ("major", "Fluency/Punctuation")),
        "willow": marks(("minor", "Fluency/Punctuation"), ("minor", "Style"), ("neutral", "Other")),
    }
    answers = table([("j", d, s, value) for d in range(3) for s in spans])
    analysis = analyze(answers.assign(spans=answers.system.map(spans)), "spans")
    assert analysis.primary.key == "weighted_errors"
    assert analysis.results.system.tolist() == ["willow", "alder"]
    assert analysis.results.weighted_errors.tolist() == pytest.approx([1.1, 30])
    assert analyze(answers.assign(spans="[]", value=50), "spans").primary.key == "mean"


def test_wmt24_separates_most_of_the_pairs_that_a_mixed_model_does(real_data):
    """A crossed mixed model separates 25 of the 78."""
    file = real_data / "answers" / "wmt24-en-ja-appraise-esa.csv"
    pairs = analyze(read_answers(file, "spans", "appraise-esa"), "spans").comparisons
    pairs = pairs[pairs.measure == "mean"]
    assert set(pairs.population) == {"judges and documents"}
    assert 22 <= pairs.significant.sum() <= pairs.significant_these_judges.sum()


def lopsided_crowd(others, lead=0):
    """Half of 40 judges give a point more, and have A four times for `others` times B."""
    rng = np.random.default_rng(0)
    return table(
        (j, document, s, 2 + (j < 20) + lead * (s == "B") + rng.normal(0, 0.2))
        for j in range(40)
        for k, document in enumerate(rng.choice(25, 4 + others, replace=False))
        for s in ["AB"[(k < 4) != (j < 20)]]
    )


@pytest.mark.slow
@pytest.mark.parametrize("most_judges", [4000, 5])
def test_a_crowd_whose_lenient_half_meets_one_system_names_no_winner(most_judges, monkeypatch):
    monkeypatch.setattr("metrics.stats.adjusted.MOST_JUDGES", most_judges)
    pair = compared(lopsided_crowd(1))[1]
    assert pair.raw_difference > 0.4
    assert min(pair.p, pair.p_these_judges) > 0.05
    assert compared(lopsided_crowd(1, lead=3))[1].better == "B"
    assert compared(lopsided_crowd(0))[1].blank == "not_linked"


def test_judges_who_gave_one_answer_each_are_noise():
    values = np.random.default_rng(0).normal([0, 1], size=(40, 2))
    rows = [(f"{d}-{s}", d, "AB"[s], values[d, s]) for d in range(40) for s in range(2)]
    assert compared(table(rows))[1].p == pytest.approx(stats.ttest_rel(*values.T).pvalue)


@pytest.mark.parametrize("own", [True, False])
def test_a_note_says_where_systems_had_segments_of_their_own(own):
    rows = [
        ("j", f"{d}-{k}-{s * own}", s, (d + k) % 5) for d in range(9) for s in "AB" for k in (0, 1)
    ]
    notes = analyze(table(rows).assign(parent=np.arange(36) // 4), "rating").notes
    assert any("different segments" in note for note in notes) is own


def test_an_adjusted_score_stays_on_the_scale():
    """A has full marks on the hard documents, where B has 2. B has 4 or 5 on the others."""
    rows = [("j", d, "A", 5 - (d == 0)) for d in range(10)]
    rows += [("j", d, "B", 2 if d < 10 else 4 + d % 2) for d in range(40)]
    best = compared(table(rows).assign(scale_min=1, scale_max=5))[0].iloc[0]
    assert best.mean_adjusted_low <= best.mean_adjusted == best.mean_adjusted_high == 5
