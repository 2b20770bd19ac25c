import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from metrics.human import analyze
from metrics.human.headline import adjust_together
from metrics.report.findings import findings
from metrics.report.main_table import MainTable
from metrics.report.material import Material
from metrics.report.tables import results_table


def shown(answers, protocol="rating"):
    """The main table as text, a line for each row, its caption, and the findings."""
    material = Material(analyze(answers, protocol))
    table = MainTable(material).printed()
    lines = [
        [f"{'*' * cell.bold}{cell.text}{cell.raised}" for cell in row]
        for row in (table.header, *table.rows)
    ]
    return lines, table.note, findings(material)


def ratings(value, systems, judges, documents, **columns):
    """`value` takes the numbers of the system, the judge and the document."""
    system, judge, document = np.indices((len(systems), judges, documents)).reshape(3, -1)
    return pd.DataFrame(
        {
            "participant": [f"p{each}" for each in judge],
            "document": [f"d{each:02}" for each in document],
            "system": np.array(list(systems))[system],
            "criterion": "fluency",
            "value": value(system, judge, document),
            **columns,
        }
    )


def with_p_value(p, criterion):
    """Ratings in which “a” leads “b” by a gap for which a paired t-test gives `p`."""
    noise = stats.zscore(np.random.default_rng(0).normal(size=60), ddof=1)
    gaps = noise + stats.t.isf(p / 2, 59) / np.sqrt(60)
    assert stats.ttest_1samp(gaps, 0).pvalue == pytest.approx(p)
    return ratings(lambda s, j, d: 50 + d + (s == 0) * gaps[d], "ab", 1, 60, criterion=criterion)


def test_a_line_for_each_system_and_a_column_for_each_criterion(rated):
    qualities = {"fluency": {"a": 50, "b": 70, "c": 70.1}, "style": {"a": 30, "b": 60, "c": 59.9}}
    answers = pd.concat(rated(each, criterion=name) for name, each in qualities.items())
    answers["value"] -= answers["value"].head(36).mean() - 50
    lines, _caption, _found = shown(answers)
    assert [[cell.rstrip("†‡") for cell in line] for line in lines] == [
        ["System", "fluency", "style"],
        ["c", "*70.1", "59.9"],
        ["b", "70.0", "*60.0"],
        ["a", "50.0", "30.0"],
    ]
    assert [sum(cell[-1] in "†‡" for cell in line) for line in lines] == [0, 0, 0, 2]


def test_holms_adjustment_runs_over_every_criterion():
    these, new = adjust_together([0.01, 0.04, np.nan, 0.03], [0.2, 0.001, np.nan, np.nan])
    assert these == pytest.approx([0.03, 0.06, np.nan, 0.06], nan_ok=True)
    # A claim for new judges is never surer than the one for these.
    assert new == pytest.approx([0.2, 0.06, np.nan, np.nan], nan_ok=True)


@pytest.mark.slow
def test_one_narrow_win_among_four_criteria_is_no_finding():
    narrow = with_p_value(0.03, "w")
    lines, _caption, [found] = shown(narrow)
    assert found.claims[0].sentence == "“a” did significantly better than “b”."
    assert lines[2][1].endswith("†")

    answers = pd.concat([narrow, *(with_p_value(0.9, name) for name in "xyz")])
    lines, caption, found = shown(answers)
    assert {each.claims[0].sentence[:25] for each in found} == {"No significant difference"}
    assert "†" not in str(lines)
    assert "No system is significantly worse than the best." in caption
    frame = MainTable(Material(analyze(answers, "rating"))).frame().set_index("system")
    assert frame.loc["b", "w_p_these_judges"] == pytest.approx(4 * 0.03)


@pytest.mark.slow
@pytest.mark.parametrize("judges", [9, 10])
def test_a_gap_that_judges_disagree_on_holds_for_these_judges_only(judges):
    noise = np.random.default_rng(0).normal(size=(2, judges, 40))
    taste = np.array([30, -24] * 4 + [3, 3])
    answers = ratings(lambda s, j, d: noise[s, j, d] + (s == 0) * taste[j], "ab", judges, 40)
    lines, caption, [found] = shown(answers)
    assert found.claims == [
        ("For these judges", "“a” did significantly better than “b”."),
        ("For new judges", "No significant difference was found between the systems."),
    ]
    assert lines[2][1].endswith("†")
    assert "not shown for new ones" in caption

    agreed = ratings(lambda s, j, d: noise[s, j, d] + (s == 0) * 3, "ab", judges, 40)
    lines, _caption, [found] = shown(agreed)
    assert [claim.scope for claim in found.claims] == ["For these judges and for new ones"]
    assert lines[2][1].endswith("‡")


def test_a_system_that_had_the_easy_documents_does_not_lead():
    # On the 20 documents that both have, “a” scores 60 and “b” 58. On the other 20 it scores 40.
    # A third of all outputs are of those, so adjusting takes 20 / 3 from each shared score.
    def value(system, judge, document):
        return 60 - 20 * (document >= 20) - system * (2 + (document % 2 - 0.5) * (judge + 1))

    answers = ratings(value, "ab", 2, 40)
    answers = answers[(answers["system"] == "a") | (answers["document"] < "d20")]
    lines, caption, [found] = shown(answers)
    assert [[line[0], line[1].rstrip("†‡"), line[3]] for line in lines] == [
        ["System", "Adj.", "Raw"],
        ["a", "*53.3", "50.0"],
        ["b", "51.3", "58.0"],
    ]
    assert "Adjusted scores allow for the documents and judges" in caption
    assert found.claims[0].sentence == "“a” did significantly better than “b”."
    assert "By raw scores, “b” would lead with 58.0, against 50.0 for “a”." in found.detail


def test_systems_with_no_document_in_common_have_no_best():
    noise = np.random.default_rng(0).normal(size=(2, 3, 40))
    answers = ratings(lambda s, j, d: noise[s, j, d] + 9 * s, "ab", 3, 40)
    lines, caption, [found] = shown(
        answers[(answers["system"] == "a") == (answers["document"] < "d20")]
    )
    assert "*" not in str(lines)
    assert [line[1][-1] for line in lines[1:]] == ["?", "?"]
    assert "best score" not in found.detail
    for text in (caption, found.detail):
        assert "cannot be told from that between their documents" in text


def test_a_system_that_a_condition_lacks_has_a_dash(rated):
    answers = pd.concat(
        rated(qualities, condition=condition, criterion=criterion)
        for condition, qualities in {"20%": {"a": 5, "b": 9}, "40%": {"a": 5, "c": 7}}.items()
        for criterion in ("content", "style")
    )
    main = MainTable(Material(analyze(answers, "rating")))
    assert main.printed().spans == [("", 1), ("20%", 2), ("40%", 2)]
    assert [cell.text for cell in main.printed().rows[0]][::4] == ["b", "–"]
    assert list(main.frame())[:3] == ["system", "content_20%", "style_20%"]


@pytest.mark.slow
def test_task_b_has_recall_precision_f_time_and_length(report):
    # Of 10 A, 5 B and 10 C texts, the subject marks 8 A, 2 B and 6 C.
    block = pd.DataFrame(
        {
            "document": range(25),
            "grade": [*"A" * 10, *"B" * 5, *"C" * 10],
            "value": [1] * 8 + [0] * 2 + [1] * 2 + [0] * 3 + [1] * 6 + [0] * 4,
        }
    ).assign(topic="t", participant="p", system="lead", seconds=2, length=120, block_size=25)
    quick = block.assign(participant="q", system="title", seconds=1, length=20)
    quick["value"] = (quick["document"] == 0).astype(int)
    answers = pd.concat([block, quick])
    assert shown(answers, "relevance")[0] == [
        ["System", "R", "P", "F", "R", "P", "F", "TIME", "LENGTH"],
        ["lead", "*0.800", "0.500", "*0.615", "*0.667", "0.625", "*0.645", "50.0", "120"],
        ["title", "0.100", "*1.000", "0.182?", "0.067", "*1.000", "0.125?", "*25.0", "*20"],
    ]
    written = report(answers, "relevance", tables_only=True)
    header = "system,recall_A,precision_A,f_A,recall_B,precision_B,f_B,time,length,"
    assert written["tables/main.csv"].lstrip("\ufeff").startswith(header)


def test_a_criterion_may_be_called_like_another_column(rated):
    answers = pd.concat(rated({"a": 50, "b": 70}, criterion=c) for c in ("simulated", "system"))
    frame = MainTable(Material(analyze(answers, "rating"))).frame()
    assert frame["system"].tolist() == ["b", "a"]
    assert frame["simulated"].tolist() == [0, 0]
    assert frame["system_2"].diff().iloc[1] == pytest.approx(-20)


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_the_marks_and_the_finding_name_the_same_winners(seed):
    random = np.random.default_rng(seed)
    quality, noise = random.choice([0, 0.5, 3], (3, 3)), random.normal(size=(3, 3, 4, 15))
    answers = pd.concat(
        ratings(lambda s, j, d, n=n: quality[n, s] + noise[n, s, j, d], "abc", 4, 15, criterion=n)
        for n in range(3)
    )
    lines, _caption, found = shown(answers)
    for column, finding in enumerate(found, 1):
        [best] = [line[0] for line in lines if line[column].startswith("*")]
        marks = {line[column][-1] for line in lines[1:] if line[0] != best}
        wins = f"“{best}” did significantly better than every other system."
        assert (finding.claims[0].sentence == wins) == (marks <= {"†", "‡"})
        assert (finding.claims[-1].sentence == wins) == (marks == {"‡"})


def test_each_linked_set_has_its_own_best_and_none_is_best_of_all():
    rng = np.random.default_rng(0)
    answers = ratings(lambda s, j, d: rng.normal(s, 0.1), "ABCDEF", 9, 12)
    wave = answers["system"].map(dict(zip("ABCDEF", (0, 1, 0, 0, 1, 2), strict=True)))
    answers = answers[answers["participant"].str[1].astype(int) // 3 == wave]
    lines, note, (finding,) = shown(answers)
    assert [line[0] for line in lines[1:]] == list("DCAEBF")
    assert [line[0] for line in lines if line[1].startswith("*")] == ["D", "E"]
    assert [line[0] for line in lines if line[1][-1] in "†‡"] == ["C", "A", "B"]
    assert lines[-1][1].endswith("?")
    assert MainTable(Material(analyze(answers, "rating"))).printed().breaks == {3, 5}
    assert "only within a linked set" in note
    assert "best score" not in finding.detail


@pytest.mark.slow
@pytest.mark.parametrize("judges", [9, 10])
def test_a_tenth_judge_takes_no_mark_or_letter_away(judges):
    rng = np.random.default_rng(0)
    answers = ratings(lambda s, j, d: rng.normal(s * np.where(j > 2, 1, -1), 0.5), "AB", judges, 40)
    lines, _note, (finding,) = shown(answers)
    assert lines[2][1].endswith("†")
    assert finding.claims[0] == ("For these judges", "“B” did significantly better than “A”.")
    material = Material(analyze(answers, "rating"))
    rows = results_table(material, material.sections[0]).rows
    assert [(row[1].text, row[2].raised) for row in rows] == [("1", "a"), ("2", "b")]
