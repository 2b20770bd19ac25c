"""Equal systems that met other opponents, documents or judges must not be told apart."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.human import analyze

MEASURES = ["win_rate", "mean_rank", "expected_wins", "bradley_terry"]


def duels(winner, loser, wins, documents, judges="p"):
    """The first wins `wins` duels in every ten, on each judge's share of the documents."""
    rows = []
    for n, document in enumerate(documents):
        judge, won = judges[n // 10 % len(judges)], n % 10 < wins
        for system, rank in ((winner, 2 - won), (loser, 1 + won)):
            rows.append((judge, f"{winner}-{loser}-{judge}", f"d{document}", system, "q", rank))
    columns = ["participant", "trial", "document", "system", "criterion", "value"]
    return pd.DataFrame(rows, columns=columns)


def compared(*parts, pair=("a", "b")):
    analysis = analyze(pd.concat(parts), "pairwise")
    rows = analysis.comparisons.query("system_a == @pair[0] and system_b == @pair[1]")
    return analysis.results.set_index("system"), rows.set_index("measure").loc[MEASURES]


def assert_no_winner(rows):
    assert not (rows[["p", "p_these_judges", "p_new_judges"]] < 0.05).any(axis=None)


def test_win_rate_counts_a_tie_as_half_and_is_the_primary_measure_of_pairs():
    table = duels("a", "b", 6, range(40))
    table.loc[table.document.isin(["d8", "d9", "d18", "d19"]), "value"] = 1
    analysis = analyze(table, "pairwise")
    assert analysis.primary.key == "win_rate"
    shares = [1] * 24 + [0.5] * 4 + [0] * 12
    found = analysis.results.set_index("system").loc["a"]
    assert found.win_rate == pytest.approx(0.65)
    interval = stats.ttest_1samp(shares, 0.5).confidence_interval()
    assert (found.win_rate_low, found.win_rate_high) == pytest.approx(tuple(interval))
    assert sorted(analysis.item_scores.query("system == 'a'").win_rate) == sorted(shares)


def test_meeting_mostly_the_weak_opponent_wins_nothing():
    results, rows = compared(
        duels("a", "weak", 9, range(200)),
        duels("a", "strong", 2, range(20)),
        duels("b", "weak", 9, range(20)),
        duels("b", "strong", 2, range(200)),
    )
    assert results.win_rate[["a", "b"]].tolist() == pytest.approx([184 / 220, 58 / 220])
    assert rows.difference.tolist() == pytest.approx([0] * 4, abs=1e-9)
    assert results.win_rate_adjusted.a == pytest.approx(results.win_rate_adjusted.b, abs=0.05)


def test_the_order_follows_the_adjusted_win_rate():
    results, rows = compared(
        duels("a", "weak", 9, range(200)),
        duels("b", "a", 8, range(60)),
        duels("b", "strong", 2, range(200)),
    )
    assert results.win_rate.a > results.win_rate.b
    assert results.index.tolist() == ["strong", "b", "a", "weak"]
    assert rows.better.win_rate == "b"


def test_a_system_that_beats_the_anchor_stands_above_it():
    others = [duels("anchor", name, 9, range(100)) for name in "cde"]
    results, rows = compared(duels("a", "anchor", 7, range(100)), *others, pair=("a", "anchor"))
    assert results.win_rate[["a", "anchor"]].tolist() == pytest.approx([0.7, 0.75])
    assert results.win_rate_adjusted[["a", "anchor", "c"]].tolist() == pytest.approx(
        [0.7, 0.5, 0.1]
    )
    assert (results.index[0], rows.better.win_rate) == ("a", "a")


def test_lacking_the_documents_where_the_anchor_is_hard_to_beat_wins_nothing():
    easy, hard = range(100), range(100, 200)
    results, rows = compared(
        duels("a", "human", 7, easy), duels("a", "human", 0, hard), duels("b", "human", 7, easy)
    )
    assert results.win_rate[["a", "b"]].tolist() == pytest.approx([0.35, 0.7])
    assert rows.difference[:3].tolist() == pytest.approx([0] * 3, abs=1e-9)
    assert_no_winner(rows)
    assert rows.low.bradley_terry < 0 <= rows.high.bradley_terry


def test_lacking_documents_does_not_make_the_rankings_of_the_others_longer():
    rng = np.random.default_rng(0)
    rows = [
        ("p", document, document, system, "q", rank)
        for document in range(300)
        for systems in ["acdefg" if document % 2 else "abc"]
        for system, rank in zip(systems, rng.permutation(len(systems)) + 1, strict=True)
    ]
    table = pd.DataFrame(rows, columns=duels("a", "b", 0, []).columns)
    found = analyze(table, "ranking").comparisons.query("measure == 'mean_rank'")
    assert found.raw_difference.abs().max() > 1
    assert not found.significant.any()


def test_meeting_the_judge_who_dislikes_the_anchor_more_often_wins_nothing():
    rng = np.random.default_rng(0)
    parts = []
    for system, share in (("a", 0.65), ("b", 0.35)):
        documents = rng.permutation(400)
        parts.append(duels(system, "human", 9, documents[: round(400 * share)], "p"))
        parts.append(duels(system, "human", 1, documents[round(400 * share) :], "q"))
    results, rows = compared(*parts)
    assert results.win_rate[["a", "b"]].tolist() == pytest.approx([0.62, 0.38])
    assert_no_winner(rows)
    assert abs(rows.difference.win_rate) < 0.06


def test_systems_with_a_judge_each_are_not_compared():
    _results, rows = compared(
        duels("a", "human", 9, range(100), "p"), duels("b", "human", 2, range(100), "q")
    )
    assert rows.blank.tolist() == ["not_linked"] * 3 + ["one_judge"]
    assert_no_winner(rows)


def test_systems_with_no_document_in_common_are_not_linked():
    _results, rows = compared(
        duels("a", "human", 9, range(50)), duels("b", "human", 2, range(50, 100))
    )
    assert set(rows.blank[:3]) == {"not_linked"}


def test_only_bradley_terry_follows_a_chain_of_opponents():
    chain = [duels(*pair, 8, range(60)) for pair in ("ax", "xy", "yb")]
    _results, rows = compared(*chain)
    assert rows.blank.tolist() == ["no_common_opponent"] * 3 + [""]
    assert rows.difference.bradley_terry == pytest.approx(3 * np.log(4))


def test_a_complete_plan_keeps_its_plain_scores_and_differences(tsc_ranking):
    analysis = analyze(tsc_ranking.assign(participant=tsc_ranking.index // 4 % 2), "ranking")
    results = analysis.results
    assert results.mean_rank_adjusted.tolist() == pytest.approx(results.mean_rank.tolist())
    turns = analysis.comparisons.query("test == 'document_jackknife+sign_flip'")
    assert turns.difference.tolist() == pytest.approx(turns.raw_difference.tolist())


def test_matched_duels_give_the_paired_t_where_every_document_has_both():
    rng = np.random.default_rng(0)
    table = pd.concat(
        [duels("a", "human", 7, rng.permutation(120)), duels("b", "human", 5, range(120))]
    )
    won = 2 - table.pivot_table("value", "document", "system")
    _results, rows = compared(table)
    assert rows.p.win_rate == pytest.approx(stats.ttest_rel(won.a, won.b).pvalue)


@pytest.mark.slow
@pytest.mark.parametrize("systems", ["ab", "abc"])
def test_a_tenth_judge_leaves_the_claim_about_these_judges(systems):
    def study(judges):
        # The last judge disagrees with the others, which unsettles the claim about new judges.
        return compared(
            *(
                duels(
                    first,
                    second,
                    1 if judge == 9 else 7,
                    range(30 * judge, 30 * judge + 30),
                    [judge],
                )
                for judge in range(judges)
                for first, second in pairwise(systems)
            )
        )[1].loc["win_rate"]

    nine, ten = study(9), study(10)
    assert (nine.population, ten.population) == (
        "documents, for these judges",
        "judges and documents",
    )
    assert nine.p == nine.p_these_judges
    assert ten.p == ten.p_new_judges > 0.01
    assert nine.significant_these_judges == ten.significant_these_judges == 1


@pytest.mark.parametrize(("systems", "each"), [("ab", 50), ("abc", 50), ("abcdefghijkl", 10)])
def test_systems_that_meet_an_anchor_on_documents_of_their_own_are_not_linked(systems, each):
    results, rows = compared(
        *(
            duels(system, "human", 8 if n else 1, range(n * each, (n + 1) * each))
            for n, system in enumerate(systems)
        )
    )
    assert set(rows.blank) == {"not_linked"}
    assert results.win_rate_adjusted[["a", "b"]].tolist() == pytest.approx([0.1, 0.8])


def test_votes_on_random_pairs_keep_their_tests_with_a_document_each():
    rng = np.random.default_rng(0)
    rows = []
    for n in range(600):
        pair = rng.choice(8, 2, replace=False)
        ranks = 1 + np.argsort(rng.normal(pair / 3))
        rows += [(n % 40, n, n, "abcdefgh"[s], "q", r) for s, r in zip(pair, ranks, strict=True)]
    table = pd.DataFrame(rows, columns=duels("a", "b", 0, []).columns)
    pairs = analyze(table, "pairwise").comparisons.query("measure == 'win_rate'")
    assert pairs.p.notna().all()
    assert pairs.query("system_a == 'a' and system_b > 'd'").better.tolist() == ["a"] * 4


def test_a_crowd_whose_anchor_haters_meet_one_system_names_no_winner():
    """Half of 40 judges always vote against the anchor, and have a five times for each b."""
    rng = np.random.default_rng(0)
    rows = [
        (turn % 20 + 20 * hates, f"{system}{document}", document, name, "q", rank)
        for system in "ab"
        for document, turn in enumerate(rng.permutation(120))
        for hates in [(turn < 20) != (system == "a")]
        for name, rank in ((system, 2 - hates), ("human", 1 + hates))
    ]
    results, rows = compared(pd.DataFrame(rows, columns=duels("a", "b", 0, []).columns))
    assert results.win_rate[["a", "b"]].tolist() == pytest.approx([5 / 6, 1 / 6])
    assert_no_winner(rows)


def test_adjusted_win_rates_differ_by_what_was_tested():
    results, rows = compared(
        duels("a", "human", 7, range(100)),
        duels("a", "human", 0, range(100, 200)),
        duels("b", "human", 6, range(100)),
    )
    gap = results.win_rate_adjusted.a - results.win_rate_adjusted.b
    assert (gap, rows.difference.win_rate) == pytest.approx((0.1, 0.1), abs=0.001)


def test_a_few_shared_documents_decide_between_systems_that_have_mostly_their_own():
    own = [
        duels(system, "human", 8 if n else 1, range(50 * n, 50 * n + 50))
        for n, system in enumerate("abcd")
    ]
    _results, rows = compared(*own, *(duels(s, "human", 5, range(200, 220)) for s in "abcd"))
    assert rows.difference.win_rate == pytest.approx(0)
    assert_no_winner(rows)
