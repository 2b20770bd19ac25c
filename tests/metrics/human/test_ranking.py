import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers


def table(*rankings):
    """Each ranking is a judge, a trial and the systems' ranks."""
    rows = [
        (judge, trial, f"d{trial}", system, "content", rank)
        for judge, trial, ranks in rankings
        for system, rank in ranks.items()
    ]
    columns = ["participant", "trial", "document", "system", "criterion", "value"]
    return pd.DataFrame(rows, columns=columns)


def test_mean_rank_is_over_judges_and_then_over_trials():
    answers = table(
        ("p", 1, {"a": 1, "b": 2}), ("q", 1, {"a": 2, "b": 1}), ("p", 2, {"a": 1, "b": 2})
    )
    analysis = analyze(answers, "ranking")
    assert analysis.results[["system", "mean_rank", "n"]].to_numpy().tolist() == [
        ["a", 1.25, 3],
        ["b", 1.75, 3],
    ]
    scores = analysis.item_scores.query("system == 'a'")
    assert scores[["document", "mean_rank", "expected_wins"]].to_numpy().tolist() == [
        ["d1", 1.5, 0.5],
        ["d2", 1, 1],
    ]


def test_expected_wins_drop_ties_and_weigh_opponents_alike():
    answers = table(
        ("p", 1, {"a": 1, "b": 2, "c": 2}),
        ("p", 2, {"a": 2, "b": 1}),
        ("p", 3, {"a": 1, "b": 2}),
        ("p", 4, {"a": 1, "d": 1}),
    )
    analysis = analyze(answers, "ranking")
    found = analysis.results.set_index("system")
    assert found.expected_wins[list("abc")].tolist() == pytest.approx([(2 / 3 + 1) / 2, 1 / 3, 0])
    assert pd.isna(found.expected_wins["d"])
    met = analysis.details["head_to_head"].set_index(["system_a", "system_b"])
    assert met.loc[("a", "b"), ["wins", "ties", "losses"]].tolist() == [2, 0, 1]
    assert analysis.details["rank_counts"].query("system == 'a'").n.tolist() == [3, 1]


def test_anchors_are_compared_on_shared_trials_whether_stated_or_not(tsc_ranking):
    analysis = analyze(tsc_ranking.drop(columns="anchor"), "ranking")
    pd.testing.assert_frame_equal(analysis.comparisons, analyze(tsc_ranking, "ranking").comparisons)
    assert analysis.facts["anchors"] == ["free", "parts", "tf"]
    assert analysis.primary.key == "mean_rank"

    pairs = analysis.comparisons.query("criterion == 'content' and measure == 'mean_rank'")
    pairs = pairs.set_index(["system_a", "system_b"])
    content = tsc_ranking.query("criterion == 'content'")
    shared = content[content.trial.isin(content.trial[content.system == "NA"])]
    means = shared.groupby("system").value.mean()
    assert pairs.difference["NA", "tf"] == pytest.approx(means["NA"] - means["tf"])
    assert pairs.test["NA", "tf"] == "document_jackknife+shared_trials+sign_flip"
    assert pairs.test["parts", "tf"] == pairs.test["-attn", "NA"] == "document_jackknife+sign_flip"
    assert set(pairs.population) == {"documents, for these judges"}


def test_the_lowest_rank_is_the_best(tsc_ranking):
    analysis = analyze(tsc_ranking, "ranking")
    content = analysis.results.query("criterion == 'content'")
    assert content.system.iloc[0] == "free"
    assert content.mean_rank_cluster.tolist() == [1, 2, 2, 2, 2, 2]
    assert set(analysis.comparisons.query("significant == 1").better) == {"free"}
    assert analysis.results.mean_rank_low.min() >= 1


def test_conditions_are_analyzed_apart(tsc_ranking):
    reverse = tsc_ranking.assign(condition="40%", value=5 - tsc_ranking.value)
    results = analyze(pd.concat([tsc_ranking.assign(condition="20%"), reverse]), "ranking").results
    ranks = results.pivot_table("mean_rank", ["system", "criterion"], "condition")
    assert ranks.sum(axis=1).tolist() == pytest.approx([5] * 12)


def test_agreement_is_taken_within_trials():
    answers = table(
        *[(judge, 1, {"a": 1, "b": 2, "c": 3}) for judge in "pq"],
        ("p", 2, {"a": 1, "b": 2, "c": 3}),
        ("q", 2, {"a": 3, "b": 2, "c": 1}),
    )
    found = analyze(answers, "ranking").agreement.set_index("statistic").value
    assert found["kendall_w"] == pytest.approx((1 + 0) / 2)
    # Half of the six pairs agree, as half would by chance where there are no ties.
    assert found["pairwise_fleiss_kappa"] == found["pairwise_cohen_kappa"] == 0


@pytest.mark.parametrize("first", ["a", "z"])
def test_agreement_on_pairs_does_not_depend_on_which_name_comes_first(first):
    win, tie = {first: 1, "m": 2}, {first: 1, "m": 1}
    answers = table(
        *[("p", trial, ranks) for trial, ranks in enumerate([win, win, tie, tie])],
        *[("q", trial, ranks) for trial, ranks in enumerate([win, win, win, tie])],
        *[(judge, 4, {"m": 1, "n": 2}) for judge in "pq"],
    )
    found = analyze(answers, "pairwise").agreement.set_index("statistic")
    # Four pairs of five agree. The judges tie 40% and 20%, and split the rest evenly by chance.
    for name, chance in (("cohen", 0.4 * 0.2 + 0.6 * 0.8 / 2), ("fleiss", 0.3**2 + 0.7**2 / 2)):
        kappa = found.loc[f"pairwise_{name}_kappa"]
        assert (kappa.value, kappa.n) == pytest.approx(((0.8 - chance) / (1 - chance), 5))


def test_skipped_and_single_rankings_are_counted():
    answers = table(
        ("p", 1, {"a": 1, "b": 2, "c": None}), ("p", 2, {"a": None, "b": None}), ("p", 3, {"b": 1})
    )
    analysis = analyze(answers, "ranking")
    counted = ("rankings", "skipped_rankings", "single_output_rankings", "blank_answers")
    assert [analysis.facts[name] for name in counted] == [1, 1, 1, 1]
    assert analysis.facts["systems_without_results"] == ["c"]
    assert analysis.results.mean_rank.tolist() == [1, 2]


def test_a_rank_of_zero_is_refused():
    with pytest.raises(InputError, match="row 2, column value: A rank is below 1"):
        analyze(table(("p", 1, {"a": 0, "b": 1})), "ranking")


def test_the_published_expected_wins_of_gec2015(real_data):
    path = real_data / "answers" / "gec2015-appraise-ranking.xml"
    analysis = analyze(read_answers(path, "ranking", "appraise-ranking"), "ranking")
    published = {
        **{"AMU": 0.628, "RAC": 0.566, "CAMB": 0.561, "CUUI": 0.550, "POST": 0.539, "UFC": 0.513},
        **{"PKU": 0.506, "UMC": 0.495, "IITB": 0.485, "SJTU": 0.463, "INPUT": 0.456},
        **{"NTHU": 0.437, "IPN": 0.300},
    }
    assert analysis.results.system.tolist() == list(published)
    assert analysis.results.expected_wins.tolist() == pytest.approx([*published.values()], abs=1e-3)
    assert (analysis.facts["rankings"], analysis.facts["skipped_rankings"]) == (2319 - 13, 13)
    assert analysis.facts["judges"] == 8
