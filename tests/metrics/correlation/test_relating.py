import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from metrics.correlation import read_scores, relate_scores
from metrics.formats.writing import write_csv
from metrics.human import analyze

SCIPY = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


def outputs(systems=6, documents=12, seed=0):
    """Each output with a quality, in which systems differ."""
    random = np.random.default_rng(seed)
    rows = [
        (f"s{system}", f"d{document}", 0.4 * system + random.normal())
        for system in range(systems)
        for document in range(documents)
    ]
    return pd.DataFrame(rows, columns=["system", "document", "quality"])


def scores_of(table, metric="m", sign=1, **columns):
    noise = np.random.default_rng(1).normal(0, 0.7, len(table))
    scores = table.assign(metric=metric, value=sign * (table["quality"] + noise), **columns)
    return scores.drop(columns="quality")


def rated(table):
    return analyze(table.assign(participant="p", criterion="c", value=table["quality"]), "rating")


def found(related, measure="mean", **where):
    rows = related.correlations
    for name, value in {"measure": measure, **where}.items():
        rows = rows[rows[name] == value]
    return rows.set_index(["level", "statistic"])


def test_correlations_are_scipys_over_systems_and_over_outputs():
    table = outputs()
    scores = scores_of(table)
    rows = found(relate_scores(scores, rated(table)))
    means = scores.groupby("system")["value"].mean(), table.groupby("system")["quality"].mean()
    for name, function in SCIPY.items():
        assert rows.loc[("system", name), "value"] == pytest.approx(function(*means).statistic)
        pooled = function(scores["value"], table["quality"]).statistic
        assert rows.loc[("item", name), "value"] == pytest.approx(pooled)
    assert rows["n"].tolist() == [6] * 5 + [72] * 4
    assert ((rows["low"] < rows["value"]) & (rows["value"] <= rows["high"])).all()


def test_soft_accuracy_is_near_that_of_permutation_tests():
    table = outputs(5, 40)
    scores = scores_of(table)

    def p_values(rows, column):
        wide = rows.pivot(index="system", columns="document", values=column).to_numpy()
        flips = np.random.default_rng(0).choice([-1, 1], (20_000, 40))
        leads = [wide[a] - wide[b] for a, b in zip(*np.triu_indices(5, 1), strict=True)]
        return np.array([(flips @ lead >= lead.sum()).mean() for lead in leads])

    expected = 1 - abs(p_values(table, "quality") - p_values(scores, "value")).mean()
    rows = found(relate_scores(scores, rated(table)))
    assert expected < 0.99
    assert rows.loc[("system", "soft_pairwise_accuracy"), "value"] == pytest.approx(
        expected, abs=0.004
    )


def test_agreement_is_positive_whichever_way_scores_and_ranks_run():
    table = outputs()
    ranks = table.groupby("document")["quality"].rank(ascending=False)
    answers = table.assign(participant="p", trial=table["document"], criterion="c", value=ranks)
    scores = pd.concat(
        [
            scores_of(table, "up"),
            scores_of(table, "down", -1, higher_is_better="false"),
            scores_of(table, "entropy-h", -1),
        ]
    )
    related = relate_scores(scores, analyze(answers, "ranking"))
    for measure in ("mean_rank", "expected_wins"):
        up = found(related, measure, metric="up")[["value", "low", "high"]]
        assert (up["value"] > 0.5).all()
        for metric in ("down", "entropy-h"):
            assert_frame_equal(found(related, measure, metric=metric)[list(up)], up)
    winners = related.comparisons.query("system_a == 's0' and system_b == 's5'")["better"]
    assert winners.tolist() == ["s5"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("known_to", ["scores", "answers"])
def test_copies_of_a_segment_under_one_parent_narrow_no_interval(known_to):
    table = outputs()
    scores = scores_of(table)

    def copied(rows, has_parent):
        parent = {"parent": rows["document"]} if has_parent else {}
        return pd.concat(rows.assign(**parent, document=rows["document"] + n) for n in "abcd")

    once = relate_scores(scores, rated(table))
    fourfold = relate_scores(
        copied(scores, known_to == "scores"), rated(copied(table, known_to == "answers"))
    )
    assert_frame_equal(fourfold.systems[["low", "high"]], once.systems[["low", "high"]])
    same = [("system", name) for name in SCIPY] + [("item", name) for name in SCIPY]
    assert_frame_equal(*(found(each).loc[same, ["low", "high"]] for each in (once, fourfold)))


def test_segments_numbered_anew_in_each_parent_keep_their_own_scores():
    table = outputs()
    scores = scores_of(table)
    number = table["document"].str[1:].astype(int)
    keys = {"parent": (number // 3).astype(str), "document": (number % 3).astype(str)}
    rows = found(relate_scores(scores.assign(**keys), rated(table.assign(**keys))))
    expected = stats.pearsonr(scores["value"], table["quality"]).statistic
    assert rows.loc[("item", "pearson"), "value"] == pytest.approx(expected)


def test_conditions_are_kept_apart_and_a_score_without_one_serves_each():
    short, long = outputs().assign(condition="20%"), outputs(seed=3).assign(condition="40%")
    scores = pd.concat([scores_of(short, condition=""), scores_of(long)])
    related = relate_scores(scores, rated(pd.concat([short, long])))
    assert set(related.systems["condition"]) == {"20%", "40%"}
    for table in (short, long):
        rows = found(related, condition=table["condition"][0])
        expected = stats.pearsonr(scores_of(table)["value"], table["quality"]).statistic
        assert rows.loc[("item", "pearson"), "value"] == pytest.approx(expected)


def test_in_a_relevance_study_an_item_is_a_system_s_summaries_for_a_topic():
    random = np.random.default_rng(2)
    answers = pd.DataFrame(
        [
            (f"p{(system + topic) % 4}", f"t{topic}", f"s{system}", f"d{topic + text}")
            for system in range(4)
            for topic in range(4)
            for text in range(6)
        ],
        columns=["participant", "topic", "system", "document"],
    )
    answers = answers.assign(
        value=random.integers(2, size=96), grade=list("AAABCC") * 16, seconds=2, length=9
    )
    scores = answers[["topic", "system", "document"]].assign(metric="m", value=random.random(96))
    analysis = analyze(answers, "relevance")
    rows = found(relate_scores(scores, analysis), "f", criterion="A")
    cells = analysis.item_scores.query("criterion == 'A'").set_index(["system", "topic"])["f"]
    means = scores.groupby(["system", "topic"])["value"].mean()
    expected = stats.pearsonr(means, cells[means.index]).statistic
    assert rows.loc[("item", "pearson"), ["value", "n"]].tolist() == pytest.approx([expected, 16])


def test_the_file_and_the_order_of_its_rows_change_nothing(tmp_path):
    table = outputs(4, 120).replace({"s1": "-attn", "s2": "NA", "d1": "001"})
    scores, analysis = scores_of(table), rated(table)
    write_csv(scores.sample(frac=1, random_state=1), tmp_path / "scores.csv")
    direct = relate_scores(scores, analysis, seed=4)
    through_file = relate_scores(read_scores(tmp_path / "scores.csv"), analysis, seed=4)
    assert list(direct.tables()) == [
        "system_scores.csv",
        "score_comparisons.csv",
        "correlations.csv",
    ]
    for name, expected in direct.tables().items():
        assert_frame_equal(through_file.tables()[name], expected, check_exact=True)
    assert not direct.correlations.equals(relate_scores(scores, analysis, seed=5).correlations)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "blank", "explanation"),
    [
        (lambda scores: scores.assign(value=0.1), "constant_score", "the same throughout"),
        (lambda scores: scores[scores["system"] < "s2"], "too_few_systems", "needs three"),
        (lambda scores: scores.assign(system="x" + scores["system"]), "too_few_systems", "alike"),
    ],
)
def test_a_blank_is_explained(change, blank, explanation):
    table = outputs()
    related = relate_scores(change(scores_of(table)), rated(table))
    row = found(related).loc["system", "pearson"]
    assert row["blank"] == blank
    assert np.isnan(row[["value", "low", "high"]].tolist()).all()
    assert blank in related.glossary
    assert explanation in " ".join(related.notes)


def test_missing_scores_and_other_conditions_are_pointed_out():
    table = outputs()
    notes = " ".join(relate_scores(scores_of(table)[15:], rated(table)).notes)
    assert "left out of the correlations: s0." in notes
    assert "by m are left out of its correlations: 3 of 60." in notes
    related = relate_scores(scores_of(table, condition="20%"), rated(table))
    assert related.correlations.empty
    assert "conditions “20%”" in related.notes[0]


@pytest.mark.slow
def test_no_scores_or_no_answers_give_tables_with_their_headers():
    table = outputs()
    whole = relate_scores(scores_of(table), rated(table)).tables()
    unscored = relate_scores(scores_of(table)[:0], rated(table))
    for name, empty in unscored.tables().items():
        assert (len(empty), list(empty)) == (0, list(whole[name]))
    assert unscored.notes == []
    unjudged = relate_scores(scores_of(table), rated(table[:0]))
    assert (len(unjudged.systems), len(unjudged.correlations)) == (6, 0)


def test_simulated_answers_mark_the_correlations():
    table = outputs()
    related = relate_scores(scores_of(table), rated(table.assign(simulated=1)))
    assert set(related.correlations["simulated"]) == {1}


def test_a_score_of_one_criterion_is_related_to_that_criterion_alone():
    table = outputs()
    answers = pd.concat(
        table.assign(participant="p", criterion=name, value=sign * table["quality"])
        for name, sign in (("coherence", 1), ("fluency", -1))
    )
    scores = pd.concat(
        [
            scores_of(table, "judge", criterion="coherence"),
            scores_of(table, "judge", -1, criterion="fluency"),
            scores_of(table, "grammar", criterion="fluency"),
            scores_of(table, "any", criterion=""),
            scores_of(table, "odd", criterion="style"),
        ]
    )
    related = relate_scores(scores, analyze(answers, "rating"))
    rows = related.correlations
    assert set(zip(rows["metric"], rows["criterion"], strict=True)) == {
        *(("judge (coherence)", "coherence"), ("any", "coherence")),
        *(("judge (fluency)", "fluency"), ("grammar", "fluency"), ("any", "fluency")),
    }
    assert any("related to nothing: style" in note for note in related.notes)
