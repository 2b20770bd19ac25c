"""The analyses of grades, of their adjudication, and of duplicates."""

import pandas as pd
import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.human import analyze
from metrics.report import write_report

pytestmark = pytest.mark.filterwarnings("error")


def graded(**by_judge):
    rows = [
        (judge, "<t>", f"d{number}", grade)
        for judge, grades in by_judge.items()
        for number, grade in enumerate(grades)
    ]
    return pd.DataFrame(rows, columns=["participant", "topic", "document", "value"])


def pairs(*answers):
    """Each answer is two texts, of which a capital is kept."""
    rows = [
        ("p", "t", one.lower(), other.lower(), int(one.isupper()))
        for answer in answers
        for one, other in (answer, answer[::-1])
    ]
    return pd.DataFrame(rows, columns=["participant", "topic", "document", "other", "value"])


def test_the_collections_four_judges_give_the_known_alpha(real_data, hantei, tmp_path):
    file = real_data / "answers" / "cf-assessment.csv"
    hantei("analyze", file, "--protocol", "assessment", "--tables-only", "--out", tmp_path)
    alpha = pd.read_csv(tmp_path / "agreement.csv", index_col="statistic")
    assert alpha.loc["krippendorff_alpha_ordinal", "n"] == 4702
    assert alpha.loc["krippendorff_alpha_ordinal", "value"] == pytest.approx(0.4315, abs=5e-5)
    assert pd.read_csv(tmp_path / "results.csv")["documents"].sum() == 4702


@pytest.mark.parametrize("second", ["ABBCC", [2, 1, 1, 0, 0], "aｂ1c0"])
def test_texts_are_counted_by_what_their_assessors_said(second):
    answers = graded(p="AABCCB", q=second).assign(unsure=[0, 0, 0, 1] + [0] * 7)
    analysis = analyze(answers, "assessment")
    row = analysis.results.iloc[0]
    assert (row.documents, row.a, row.b, row.c) == (6, 1, 2, 2)
    assert (row.disagreements, row.unsure, row.to_settle) == (1, 1, 2)
    assert analysis.item_scores["grade"].tolist() == ["A", "", "B", "", "C", "B"]
    assert analysis.details["grade_pairs"]["pairs"].tolist() == [1, 1, 0, 1, 0, 2]
    # They agree on 4 of 5, and by chance would on (2·1 + 1·2 + 2·2) / 25.
    kappa = analysis.agreement.set_index("statistic").loc["cohen_kappa", "value"]
    assert kappa == pytest.approx((0.8 - 0.32) / 0.68)
    assert "single grade, which nobody could disagree with: 1." in analysis.notes[0]


def test_a_wrong_or_repeated_grade_is_refused_with_its_row(hantei, tmp_path):
    pd.concat([graded(p="A3"), graded(p="B")]).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(CommandError, match=r"(?s)row 3.*“3” is not a grade.*row 4.*repeats"):
        hantei("analyze", tmp_path / "a.csv", "--protocol", "assessment", "--out", tmp_path)
    with pytest.raises(InputError, match=r"row 2.*not grades"):
        analyze(graded(p="A").assign(assessed="A|X", queued=1), "adjudication")


def test_the_report_has_its_own_finding_and_tables_and_no_word_of_comparing(tmp_path):
    files = write_report(analyze(graded(p="AAB", q="ABB"), "assessment"), tmp_path).files
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Texts that a final judge must settle: 1 of 3." in page
    assert '<th scope="col">Disagreements</th>' in page
    assert "&lt;t&gt;" in page
    assert not any(words in page for words in ("significant", "Outputs were", "no results yet"))
    assert {"tables/results.tex", "tables/grade-pairs.tex", "results.xlsx"} <= set(files)
    assert pd.read_csv(tmp_path / "comparisons.csv").empty


@pytest.mark.parametrize("protocol", ["assessment", "adjudication", "duplicates"])
def test_no_answers_give_a_report_that_says_so(protocol, tmp_path):
    analysis = analyze(pd.DataFrame(), protocol)
    assert all(table.empty for table in analysis.tables().values())
    write_report(analysis, tmp_path)
    assert "There are no results yet." in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("answers", "dropped"),
    [
        (["Ab", "CD"], "b"),
        (["Ab", "Bc"], "bc"),
        (["Ab", "bC"], "b"),
        (["Ab", "Bc", "Ca"], "bc"),
    ],
)
def test_a_text_that_was_given_up_is_dropped(answers, dropped):
    analysis = analyze(pairs(*answers), "duplicates")
    assert "".join(analysis.details["dropped"]["document"]) == dropped
    row = analysis.results.iloc[0]
    confirmed = sum(not answer.isupper() for answer in answers)
    assert (row.pairs, row.confirmed, row.dropped) == (len(answers), confirmed, len(dropped))


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(st.booleans(), min_size=6, max_size=6))
def test_one_of_four_editions_always_survives(first_kept):
    both = zip(["ab", "ac", "ad", "bc", "bd", "cd"], first_kept, strict=True)
    answers = [(pair if kept else pair[::-1]).capitalize() for pair, kept in both]
    assert len(analyze(pairs(*answers), "duplicates").details["dropped"]) == 3
