import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from metrics.report.latex import escape, latex
from metrics.report.tables import Cell, ReportTable

NAMES = [
    *("a_b&c%", "[x]", "*y", r"\input{/no/such/file}", "<|>", "two\n\nlines", "$x^2$", "}{#~"),
    *('"q" --v !`', "^^5cinput", "α≤0.5 Łódź", "a-very-long/name_of=a.system" * 4),
]

# The type and columns of an ACL paper.
ACL = (
    r"\documentclass[11pt,twocolumn]{article}\usepackage{times}"
    r"\setlength{\textwidth}{16cm}\setlength{\columnsep}{0.6cm}"
)
CRITERIA = ["coherence", "consistency", "fluency", "relevance"]


@pytest.fixture
def compile_tables():
    if not shutil.which("pdflatex"):
        pytest.skip("install texlive-latex-recommended and texlive-fonts-recommended")

    def run(written, preamble=r"\documentclass[twocolumn]{article}"):
        tables = "".join(rf"\input{{{name}}}" for name in written.files if name.endswith(".tex"))
        (written.folder / "paper.tex").write_text(
            rf"{preamble}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
        )
        command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
        done = subprocess.run(command, cwd=written.folder, capture_output=True, check=False)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
        return log

    return run


@pytest.mark.slow
def test_awkward_names_compile_and_fit_the_page(rated, report, compile_tables):
    qualities = {name: 10 * place for place, name in enumerate(NAMES)}
    answers = rated(qualities, criterion="[a]_b\n%", condition="20%", simulated=1)
    scores = answers[answers["participant"] == "p0"].assign(metric=r"\bleu_4&")
    written = report(answers, scores=scores.drop(columns="simulated"), tables_only=True)
    kinds = {name.split("-")[0] for name in written.files if name.endswith(".tex")}
    assert len(kinds) == 6
    log = compile_tables(written)
    assert "Overfull" not in log
    assert "too large" not in log
    for name in written.files:
        if name.endswith(".tex"):
            assert written[name].count("Simulated answers") == written[name].count(r"\toprule")
            assert "XeLaTeX" not in written[name]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("criteria", "conditions", "floats"),
    [
        (CRITERIA, [""], ["table"]),
        (["Overall fluency", "Factual accuracy", "Content coverage"], [""], ["table"]),
        (CRITERIA, ["20%", "40%"], ["table*"]),
        (CRITERIA, ["10%", "20%", "30%", "[" + "forty " * 12], ["table*"] * 2),
    ],
)
def test_the_main_table_fits_a_column_where_it_can(
    rated, report, compile_tables, criteria, conditions, floats
):
    answers = pd.concat(
        rated({"BART-large": 50, "Pegasus": 70}, criterion=criterion, condition=condition)
        for criterion in criteria
        for condition in conditions
    )
    written = report(answers, tables_only=True)
    assert re.findall(r"\\begin\{(table\*?)\}", written["tables/main.tex"]) == floats
    assert written["tables/main.tex"].count(r"\textbf") == len(criteria) * len(conditions)
    assert "Overfull" not in compile_tables(written, ACL)


@pytest.mark.slow
def test_task_bs_main_table_fits_a_column(report, compile_tables):
    system, topic, document = np.indices((3, 3, 8)).reshape(3, -1)
    answers = pd.DataFrame(
        {
            "system": np.array(["query-biased", "full-text", "lead"])[system],
            "participant": (system + topic) % 3,
            "topic": topic,
            "document": document,
            "grade": np.array([*"AABC"])[document % 4],
            "value": np.random.default_rng(0).integers(0, 2, len(system)),
        }
    ).assign(seconds=200, length=1000, block_size=8)
    written = report(answers, "relevance", tables_only=True)
    assert r"\begin{table}" in written["tables/main.tex"]
    assert "Overfull" not in compile_tables(written, ACL)


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("a_b&c%", r"a\_b\&c\%"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("<|>", r"\textless{}\textbar{}\textgreater{}"),
        ("a---b\r\nc", "a-{}-{}-b c"),
        ("λΛ −1", r"$\lambda$$\Lambda$ $-$1"),
    ],
)
def test_text_is_set_as_it_was_typed(text, escaped):
    assert escape(text) == escaped


def test_a_table_gives_the_results_and_turns_pairs_best_first(rated, report):
    answers = rated({"a": 50, "b": 70})
    mean = answers["value"][answers["system"] == "b"].mean()
    written = report(answers, tables_only=True)
    assert f"b & 1 & {mean:.1f}" in written["tables/results-fluency.tex"]
    assert "b & a & 20.0 & [1" in written["tables/comparisons-fluency.tex"]
    assert "Simulated" not in written["tables/results-fluency.tex"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["要約", "Wałęsa"])
def test_a_table_says_when_it_needs_another_engine(rated, report, name):
    written = report(rated({name: 50, "b": 70}), tables_only=True)
    assert "XeLaTeX" in written["tables/results-fluency.tex"].splitlines()[1]


@pytest.mark.slow
def test_a_caption_explains_a_difference_between_overlapping_intervals(rated, report):
    answers = rated({"a": 0, "b": 30})
    clear = report(answers, tables_only=True)["tables/results-fluency.tex"]
    assert "Overlapping" not in clear
    # Hard and easy documents widen each system's interval, and cancel in the difference.
    answers["value"] += 100 * answers["document"].str[1:].astype(int)
    assert "Overlapping" in report(answers, tables_only=True)["tables/results-fluency.tex"]


def test_chinese_characters_count_double_towards_a_tables_width():
    def start(text):
        row = [Cell(text), Cell(text)]
        return latex(ReportTable("t", "Title", row, [row]), simulated=False)

    # Two cells of 15 characters are 30 ems, and a column of a paper is about 22.
    assert r"\begin{table*}" in start("要" * 15)
    assert r"\begin{table}" in start("a" * 15)
