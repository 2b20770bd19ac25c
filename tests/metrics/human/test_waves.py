"""Studies in waves: a late system, answers given again, and tests after every wave."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.support.waves import Goal, replay
from metrics.errors import InputError
from metrics.human import analyze
from metrics.human.goals import Win, still_in, wins
from metrics.human.headline import verdicts
from metrics.waves import SHARES


def rated(rows):
    columns = ["wave", "participant", "document", "system", "value"]
    return pd.DataFrame(rows, columns=columns).assign(criterion="overall")


def with_a_late_system():
    """All systems are equal. In wave 2 one judge is 2 points kinder, and the other 1 point."""
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 2, 20, 3))
    shown = [(1, d, s) for d in range(20) for s in (0, 1)]
    shown += [(2, d, s) for d in range(20) for s in (d % 2, 2)]
    return rated(
        (wave, f"p{j}", f"d{d}", "ABL"[s], d + (wave - 1) * (j + 1) + noise[wave - 1, j, d, s])
        for wave, d, s in shown
        for j in (0, 1)
    )


def test_a_late_system_gains_nothing_from_judges_who_have_grown_kinder():
    answers = with_a_late_system()
    found = analyze(answers, "rating")
    results = found.results.set_index("system")
    assert results["mean"]["L"] - results["mean"]["A"] > 1
    assert np.ptp(results["mean_adjusted"]) < 0.02
    assert not found.comparisons["significant"].any()
    assert analyze(answers.drop(columns="wave"), "rating").comparisons["significant"].any()


def test_a_late_system_that_is_judged_alone_is_not_compared():
    answers = with_a_late_system().query("wave == 1 or system == 'L'")
    pairs = analyze(answers, "rating").comparisons.query("measure == 'mean'")
    assert pairs["blank"].tolist() == ["", "not_linked", "not_linked"]


def test_a_second_rating_is_neither_another_voice_nor_a_disagreement():
    first = [(1, p, f"d{d}", "A", d) for p in ("p", "q") for d in (1, 2, 3)]
    found = analyze(rated([*first, (2, "p", "d1", "A", 5)]), "rating")
    # On d1, p's mean is 3 and q gave 1.
    assert found.item_scores["mean"].tolist() == [2, 2, 3]
    assert found.results["mean"][0] == pytest.approx(7 / 3)
    assert found.agreement.set_index("statistic")["value"]["krippendorff_alpha_interval"] == 1
    assert found.judges["items"].tolist() == [3, 3]
    assert found.facts["answers_of_a_later_wave"] == 1


@pytest.mark.parametrize(("protocol", "part"), [("keypoints", "point"), ("sentences", "sentence")])
def test_an_output_can_be_marked_again_in_a_later_wave(protocol, part):
    rows = [(1, "p", "d1", "A", 0), (2, "p", "d1", "A", 1), (1, "q", "d1", "A", 0)]
    found = analyze(rated(rows).assign(**{part: 1}), protocol)
    assert found.results[found.primary.key].tolist() == [0.25]


def worked_example():
    """Wave 1 gives p = 0.0004 (A–C), 0.002 (B–C) and 0.03 (A–B); all four give 0.012 for A–B."""

    def t(p, n):
        return stats.t.isf(p / 2, n - 1) / np.sqrt(n)

    # Two orthogonal patterns with mean 0 and standard deviation 1.
    u, v = (np.tile(each, 6) * np.sqrt(23 / 24) for each in ([1, -1, 1, -1], [1, 1, -1, -1]))
    ab, bc, ac = t(0.03, 24), t(0.002, 24), t(0.0004, 24)
    r = (((ab + bc) / ac) ** 2 - 2) / 2
    gap_ab, gap_bc = ab + u, bc + r * u + np.sqrt(1 - r**2) * v
    tries = np.linspace(0, ab, 20_001)[:, None]
    whole = np.hstack([np.tile(gap_ab, (len(tries), 1)), tries + np.tile(u, 3)])
    gaps = whole[np.abs(stats.ttest_1samp(whole, 0, axis=1).pvalue - 0.012).argmin()]
    rows = [(1, "p", f"d{d}", "C", -gap_bc[d]) for d in range(24)]
    for d, gap in enumerate(gaps):
        rows += [(1 + d // 24, "p", f"d{d}", "A", gap), (1 + d // 24, "p", f"d{d}", "B", 0)]
    answers = rated(rows)
    return answers.assign(wave_share=np.take(SHARES, answers["wave"] - 1), wave_goal="best"), gaps


@pytest.mark.slow
def test_the_worked_example_of_stopping():
    answers, gaps = worked_example()
    first = analyze(answers.query("wave == 1"), "rating")
    pairs = first.comparisons.query("measure == 'mean'")
    assert pairs["p_adjusted"].tolist() == pytest.approx([0.3, 0.012, 0.04])
    assert still_in("best", "ABC", wins(first)) == still_in("order", "ABC", wins(first)) == [*"AB"]

    last = analyze(answers, "rating")
    pairs = last.comparisons.query("measure == 'mean'")
    assert pairs["p"].tolist() == pytest.approx([0.012 / 0.7, 0.004, 0.02], rel=1e-3)
    assert pairs["p_adjusted"].iloc[0] == pytest.approx(0.034, abs=5e-4)
    assert still_in("best", "ABC", wins(last)) == ["A"]
    assert still_in("order", "ABC", wins(last)) == []
    assert len(answers) == 0.75 * 3 * 96
    interval = stats.ttest_1samp(gaps, 0).confidence_interval(1 - 0.05 * 0.7)
    assert pairs[["low", "high"]].iloc[0].tolist() == pytest.approx(interval)
    dropped = answers.query("system == 'C'")["value"]
    interval = stats.ttest_1samp(dropped, 0).confidence_interval(1 - 0.05 * 0.1)
    assert last.results[["mean_low", "mean_high"]].iloc[-1].tolist() == pytest.approx(interval)


@pytest.mark.slow
def test_a_wave_that_was_not_tested_is_in_no_comparison():
    answers = worked_example()[0]
    waiting = answers.assign(wave_share=answers["wave_share"].where(answers["wave"] == 1, 0))
    found, first = analyze(waiting, "rating"), analyze(answers.query("wave == 1"), "rating")
    assert found.comparisons["p"][0] == pytest.approx(first.comparisons["p"][0])
    nothing = analyze(answers.assign(wave_share=0), "rating").comparisons
    assert nothing["p"].isna().all()
    assert set(nothing["blank"]) == {"wave_unfinished"}


def test_a_pair_that_cannot_be_tested_stays_in_the_family():
    answers = worked_example()[0].query("wave == 1 and system != 'A'")
    twins = pd.concat([answers, answers.query("system == 'B'").assign(system="A")])
    assert verdicts(analyze(twins, "rating"))["these_judges"][1] == pytest.approx(3 * 0.02)


@pytest.mark.slow
def test_a_breakdown_is_tested_at_the_share_of_the_last_wave():
    answers = worked_example()[0].query("wave == 1").assign(domain="news")
    plain = answers.drop(columns=["wave_share", "wave_goal"])
    looked, once = (analyze(each, "rating", by="domain").breakdowns[0] for each in (answers, plain))
    assert looked.comparisons["p"][0] == pytest.approx(10 * once.comparisons["p"][0])


def test_wins_in_a_circle_drop_nobody():
    circle = [Win("A", "B", 0), Win("B", "C", 0), Win("C", "A", 0)]
    assert still_in("best", "ABC", circle) == [*"ABC"]


def test_a_goal_pooled_with_other_answers_is_exploratory():
    answers = worked_example()[0]
    others = answers.drop(columns=["wave_share", "wave_goal"]).assign(participant="q")
    found = analyze(pd.concat([answers, others]), "rating")
    assert found.results["exploratory"].all()
    assert "pooled" in found.notes[0]


def test_shares_that_would_spend_more_than_the_error_rate_are_refused():
    with pytest.raises(InputError, match="add up to more than 1"):
        analyze(worked_example()[0].assign(wave_share=0.5), "rating")


@pytest.mark.slow
def test_the_benchmark_decides_as_the_analysis_does():
    design = Goal("", (1.2, 1.2, 0))
    answers = design.answers(np.random.default_rng(0))
    pairs, left, asked = design.run(answers)
    values, system, judge, document, wave = answers
    table = rated(zip(wave + 1, judge, document, system.astype(str), values, strict=True))
    replayed, rows = replay(table)
    assert (replayed, len(rows)) == (left, asked.sum())
    assert rows["wave"].max() > 1
    assert len(rows) < len(table)
    assert analyze(rows, "rating").comparisons["p"][0] == pytest.approx(pairs.p[0, 1])
