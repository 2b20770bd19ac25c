import re
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from metrics.human import Measure, analyze, read_answers
from metrics.report import workbook, write_report

HOSTILE = "<script>*x*</script>[a](b)"


def test_the_workbook_holds_every_table_as_text_and_numbers(rated, report):
    written = report(rated({"=1+1": 50, "001": 70}, simulated=1), tables_only=True)
    book = openpyxl.load_workbook(written.folder / "results.xlsx")
    tables = [name[:-4] for name in written.files if name.endswith(".csv") and "/" not in name]
    assert book.sheetnames == ["main", *tables, "notes"]
    systems = [(cell.value, cell.data_type) for cell in book["results"]["A"][1:]]
    assert systems == [("001", "s"), ("=1+1", "s")]
    means = pd.read_csv(written.folder / "results.csv", dtype=str)["mean"].map(float)
    assert [cell.value for cell in book["results"]["D"][1:]] == means.tolist()
    assert book["notes"]["A2"].value == "Simulated answers"


def test_a_very_long_table_is_left_to_its_csv_file(rated, report, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 23)
    written = report(rated({"a": 50, "b": 70}), tables_only=True)
    sheets = pd.read_excel(written.folder / "results.xlsx", sheet_name=None, engine="calamine")
    assert "item_scores" not in sheets
    assert sheets["notes"]["note"].str.startswith("item_scores.csv has over 23 rows").any()


@pytest.mark.slow
@pytest.mark.parametrize("character", ["x", "𠮷", "\x01"])
def test_a_text_too_long_for_a_cell_is_cut_in_the_workbook_alone(rated, report, character):
    document = f"d{character * 40_000}d"
    written = report(rated({"a": 50, "b": 70}).replace("d0", document), tables_only=True)
    assert document in written["item_scores.csv"]
    sheet = openpyxl.load_workbook(written.folder / "results.xlsx")["item_scores"]
    [cut] = {cell for row in sheet.values for cell in row if len(str(cell)) > 100}
    assert 30_000 < len(cut.encode("utf-16-le")) / 2 <= 32_767
    assert cut.endswith("The other files have the whole text.]")


@pytest.mark.slow
def test_users_text_stays_text_on_the_page_and_in_markdown(rated, report):
    answers = rated({HOSTILE: 50, "b": 70}, criterion=HOSTILE, condition=HOSTILE, excluded=0)
    answers.loc[0, ["excluded", "exclusion_reason"]] = 1, HOSTILE
    written = report(answers)
    assert "<script" not in written["report.html"]
    assert HOSTILE in written.words("finding")
    assert HOSTILE in written["methods.txt"]
    for name in ("methods.md", "datasheet.md"):
        rendered = MarkdownIt().render(written[name])
        assert set(re.findall(r"<(\w+)", rendered)) <= {"h1", "h2", "p", "strong"}
        assert "&lt;script&gt;*x*&lt;/script&gt;[a](b)" in rendered


def test_without_a_study_nothing_is_said_of_the_design(rated, report):
    written = report(rated({"a": 50, "b": 70}), tables_only=True)
    assert "72 answers by 3 judges, covering 2 systems and 12 documents" in written["methods.txt"]
    for claim in ("hidden", "plan", "excluded", "random", "SIMULATED", "automatic"):
        assert claim not in written["methods.txt"]
    assert "shared out and shown?** [To be filled in" in written["datasheet.md"]


@pytest.mark.slow
def test_files_of_an_earlier_run_are_replaced(rated, report):
    first = report(rated({"a": 50}, documents=2))
    other = analyze(rated({"a": 50}, criterion="style"), "rating")
    second = write_report(other, first.folder, tables_only=True)
    assert not [name for name in second.files if name.endswith((".html", ".pdf", ".svg"))]
    assert not (first.folder / "report.html").exists()
    assert not (first.folder / "tables/results-fluency.tex").exists()


@pytest.mark.slow
def test_a_new_protocol_needs_nothing_of_the_report(rated, tmp_path):
    known = analyze(rated({"a": 50, "b": 70}), "rating")
    cost = Measure("mean_z", "Effort", higher_is_better=False, unit="edits")
    new = replace(
        known,
        measures=(known.measures[0], cost),
        comparisons=known.comparisons.assign(test="novel_test"),
        glossary=known.glossary | {"novel_test": "A novel test."},
        details={"errors": pd.DataFrame({"kind": ["omission"], "n": [7], "simulated": 0})},
    )
    assert "figures/mean-mean_z-fluency.pdf" in write_report(new, tmp_path).files
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "For Mean rating and Effort: A novel test." in page
    assert "omission</th><td>7</td>" in page


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["ranking", "rating", "relevance"])
@settings(max_examples=4)
@given(data=st.data())
def test_any_small_table_gives_a_report_with_no_made_up_number(report, protocol, data):
    keys = st.tuples(st.sampled_from("pq"), st.sampled_from("123"), st.sampled_from("xyz"))
    values = st.sampled_from([0, 1] if protocol == "relevance" else [1, 2])
    drawn = data.draw(st.dictionaries(keys, values, max_size=18))
    answers = pd.DataFrame(list(drawn), columns=["participant", "document", "system"]).assign(
        value=list(drawn.values()), criterion="c", grade="A", seconds=0, length=9, block_size=1
    )
    answers = answers.assign(trial=answers["document"], topic=answers["document"])
    scores = answers.drop_duplicates(["document", "system"]).assign(metric="m")
    written = report(answers, protocol, scores=scores)
    text = re.sub(r'src="[^"]*"', "", written["report.html"])
    assert not re.search(r"\b(nan|inf|None(?! is)|<NA>)\b|%\(", text)
    significant = pd.read_csv(written.folder / "comparisons.csv")["significant"]
    assert significant.any() or "significantly better" not in text


def test_the_published_gec_ranking_is_reported(real_data, report):
    path = real_data / "answers" / "gec2015-appraise-ranking.xml"
    written = report(read_answers(path, "ranking", "appraise-ranking"), "ranking")
    assert "“AMU” has the best score in these answers, 0.628" in written.words("finding")
    assert "2,306 rankings by 8 judges" in written["methods.txt"]
    assert "skipped or empty rankings (13)" in written["methods.txt"]
    assert "figures/ranks-overall.pdf" in written.files
