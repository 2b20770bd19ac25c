import pandas as pd
import pytest

from metrics.human import analyze
from metrics.report import excluded, write_report
from metrics.report.material import Material


def test_nothing_is_added_where_nothing_is_excluded(ratings):
    assert analyze(ratings, "rating").with_excluded is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "protocol"),
    [("ratings", "rating"), ("tsc_ranking", "ranking"), ("task_b", "relevance")],
)
def test_the_second_analysis_is_that_of_the_table_with_nobody_excluded(request, table, protocol):
    answers = request.getfixturevalue(table)
    marked = answers.assign(excluded=(answers["participant"] == "p1") * 1)
    analysis = analyze(marked, protocol)
    pd.testing.assert_frame_equal(
        analysis.with_excluded.analysis.results, analyze(answers, protocol).results
    )
    assert len(list(excluded.tables(Material(analysis)))) == len(Material(analysis).sections)


@pytest.mark.slow
def test_a_finding_that_changes_is_told(ratings, tmp_path):
    contrary = ratings[ratings["participant"] == "p0"].assign(participant="p3", excluded=1)
    contrary["value"] += 30 * (contrary["system"] == "s0")
    analysis = analyze(pd.concat([ratings.assign(excluded=0), contrary]), "rating")
    verdict, lost, gained = analysis.with_excluded.sentences
    assert verdict == "Putting the excluded answers back changes the finding."
    assert lost == "Significant only without the excluded: “s2” over “s0” (fluency)."
    assert "“s0” over “s1” (fluency) and “s0” over “s2” (fluency)" in gained
    write_report(analysis, tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert lost in page
    assert "With the excluded" in page


def test_a_dropouts_few_answers_do_not_change_the_test(ratings):
    ratings = ratings.assign(group=ratings["participant"], excluded=ratings["participant"] == "p2")
    dropout = ratings.head(2).assign(participant="gone", excluded=True)
    found = analyze(pd.concat([ratings, dropout]), "rating").with_excluded
    assert found.analysis.facts["judges"] == 3
    assert found.analysis.facts["population"] == "documents, for these judges"
    assert "The partial work of “gone” stays out" in found.sentences[-1]


@pytest.mark.slow
def test_rows_that_were_excluded_to_make_a_table_readable_do_no_harm(tsc_ranking):
    counted = tsc_ranking.assign(excluded=0)
    twice = analyze(pd.concat([counted, counted.head(4).assign(excluded=1)]), "ranking")
    assert twice.with_excluded.analysis is None
    assert "repeat another (4)" in twice.with_excluded.sentences[1]
    nameless = counted.head(1).assign(excluded=1, system="")
    blank = analyze(pd.concat([counted, nameless]), "ranking")
    assert "cannot be analyzed with the rest" in blank.with_excluded.sentences[0]
    assert blank.results.equals(analyze(counted, "ranking").results)


def test_an_analysis_without_systems_is_compared_by_its_headline():
    grades = pd.DataFrame(
        {"participant": list("ppqqrr"), "topic": "t", "document": list("ab" * 3)}
        | {"value": list("ACACCC"), "excluded": [0, 0, 0, 0, 1, 1]}
    )
    analysis = analyze(grades, "assessment")
    assert "changes the finding" in analysis.with_excluded.sentences[0]
    assert "must settle: 1 of 2" in analysis.with_excluded.sentences[1]
    assert [table.name for table in excluded.tables(Material(analysis))] == ["excluded-results"]


def test_with_everyone_excluded_there_are_results_only_with_them(ratings, tmp_path):
    analysis = analyze(ratings.assign(excluded=1), "rating")
    assert "only with the excluded" in analysis.with_excluded.sentences[0]
    assert "results_with_excluded.csv" in write_report(analysis, tmp_path, tables_only=True).files
