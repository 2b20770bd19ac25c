"""Ratings whose table says what type each criterion has."""

import itertools

import numpy as np
import pandas as pd
import pytest
from nltk.metrics.agreement import AnnotationTask
from scipy import stats
from statsmodels.stats.multitest import multipletests

from metrics.errors import InputError
from metrics.formats.writing import write_csv
from metrics.human import analyze, read_answers
from metrics.report import findings, write_report
from metrics.report.main_table import MainTable
from metrics.report.material import Material

DOCUMENTS, JUDGES = 20, ("j1", "j2")


def criterion(name, kind, answer, **columns):
    """`answer` is given the system, the document's number and the judge's."""
    rows = [
        (JUDGES[judge], f"d{document:02}", system, name, answer(system, document, judge))
        for system, document, judge in itertools.product("ab", range(DOCUMENTS), range(2))
    ]
    table = pd.DataFrame(rows, columns=["participant", "document", "system", "criterion", "value"])
    return table.astype({"value": object}).assign(criterion_type=kind, **columns)


def harm(**columns):
    """“a” is harmful in 2 documents of 20, and “b” in 15."""
    return criterion("harm", "yes-no", lambda s, d, j: int(d < {"a": 2, "b": 15}[s]), **columns)


def tone():
    def answer(system, document, judge):
        return "Formal" if document < {"a": 16, "b": 2}[system] - judge else "=Casual"

    return criterion("tone", "choice", answer, criterion_choices="Formal|=Casual|Rude")


def faults():
    def answer(system, document, judge):
        return ["Long", "Long|Wrong", "(none)", "Wrong"][(document + judge * (document < 6)) % 4]

    return criterion("faults", "choices", answer, criterion_choices="Wrong|Long")


def errors():
    def answer(system, document, judge):
        return "n/a" if document == 0 else 1 + (document + judge) % 3 + 3 * (system == "b")

    return criterion("errors", "scale", answer, criterion_better="lower", scale_min=1, scale_max=7)


def why():
    said = {0: "n/a", 1: "<b>2</b>\nlines"}
    return criterion("why", "text", lambda s, d, j: said.get(d) if s == "a" else None)


def rubric():
    return pd.concat([harm(criterion_better="no"), tone(), faults(), errors(), why()])


@pytest.fixture(scope="module")
def mixed():
    return analyze(rubric(), "rating")


def means(analysis, name):
    rows = analysis.results[analysis.results["criterion"] == name]
    return list(zip(rows["system"], rows["mean"].round(9), strict=True))


def pair(analysis, name):
    return analysis.comparisons.query("criterion == @name and measure == 'mean'").iloc[0]


def test_each_type_has_its_own_result(mixed):
    assert means(mixed, "harm") == [("a", 10), ("b", 75)]
    assert means(mixed, "tone: Formal") == [("a", 77.5), ("b", 7.5)]
    assert means(mixed, "tone: Rude") == [("a", 0), ("b", 0)]
    assert means(mixed, "errors") == [("a", round(77 / 38, 9)), ("b", round(191 / 38, 9))]
    assert mixed.results["criterion"].unique().tolist() == [
        *("errors", "harm", "faults: Wrong", "faults: Long"),
        *("tone: Formal", "tone: =Casual", "tone: Rude"),
    ]
    assert mixed.details["texts"]["text"].tolist() == ["n/a"] * 2 + ["<b>2</b>\nlines"] * 2
    unanswered = mixed.details["unanswered"].set_index("system").loc["a"]
    assert unanswered[["criterion", "answered", "not_applicable"]].tolist() == ["errors", 38, 2]


@pytest.mark.parametrize("name", ["harm", "errors"])
def test_where_lower_is_better_the_lowest_wins(mixed, name):
    assert (pair(mixed, name)["better"], pair(mixed, name)["difference"] < 0) == ("a", True)
    material = Material(mixed)
    [found] = [each for each in findings.findings(material) if each.label == name]
    assert found.claims[0].sentence == "“a” did significantly better than “b”."
    assert MainTable(material).frame().set_index("system")[f"{name}_best"].to_dict() == {
        "a": 1,
        "b": 0,
    }


def test_a_yes_of_unknown_worth_and_a_choice_crown_nobody(mixed):
    for analysis, name in ((analyze(harm(), "rating"), "harm"), (mixed, "tone: Formal")):
        assert pair(analysis, name)[["significant", "better"]].tolist() == [1, ""]
        assert not MainTable(Material(analysis)).frame()[f"{name}_best"].any()
        [found] = [each for each in findings.findings(Material(analysis)) if each.label == name[:4]]
        assert found.claims[0].sentence.startswith("Some systems differ significantly")


def test_lower_is_better_is_higher_is_better_upside_down():
    lower = errors().query("value != 'n/a'")
    higher = lower.assign(value=8 - lower["value"], criterion_better="higher")
    down, up = (analyze(each, "rating") for each in (lower, higher))
    for own, other in (("mean", "mean"), ("mean_low", "mean_high"), ("mean_high", "mean_low")):
        np.testing.assert_allclose(down.results[own], 8 - up.results[other])
    np.testing.assert_allclose(down.results["mean_z"], -up.results["mean_z"])
    pd.testing.assert_frame_equal(*(each.comparisons[["p", "better"]] for each in (down, up)))


def test_a_share_of_nothing_has_the_exact_interval(mixed):
    never = mixed.results.query("criterion == 'tone: Rude'").iloc[0]
    exact = stats.binomtest(0, DOCUMENTS).proportion_ci()
    assert [never["mean_low"], never["mean_high"]] == pytest.approx([0, 100 * exact.high])


def test_a_criterions_choices_are_one_family_of_tests(mixed):
    # Nobody chose “Rude”, so two tests could be made.
    assert pair(mixed, "tone: Formal")["p_adjusted"] == 2 * pair(mixed, "tone: Formal")["p"]


def test_agreement_is_what_nltk_gives(mixed):
    def jaccard(first, second):
        return len(first ^ second) / max(len(first | second), 1)

    def task(table, label, **options):
        rows = table.itertuples()
        triples = [(r.participant, (r.system, r.document), label(r.value)) for r in rows]
        return AnnotationTask(triples, **options)

    found = mixed.agreement.set_index(["criterion", "statistic"])["value"]
    sets = task(faults(), lambda cell: frozenset(cell.split("|")) - {"(none)"}, distance=jaccard)
    assert found["faults", "krippendorff_alpha_jaccard"] == pytest.approx(sets.alpha())
    words = task(tone(), str)
    assert found["tone"].to_dict() == pytest.approx(
        {
            "krippendorff_alpha_nominal": words.alpha(),
            "same_answers": words.avg_Ao(),
            "cohen_kappa": words.kappa(),
            "fleiss_kappa": words.pi(),
        }
    )
    assert mixed.judges.query("criterion == 'tone'")["mean"].isna().all()


@pytest.mark.slow
def test_a_file_in_any_order_gives_the_same_tables(mixed, tmp_path):
    write_csv(rubric().sample(frac=1, random_state=0), tmp_path / "answers.csv")
    again = analyze(read_answers(tmp_path / "answers.csv", "rating"), "rating")
    for name, table in mixed.tables().items():
        pd.testing.assert_frame_equal(again.tables()[name], table)


@pytest.mark.slow
def test_groups_and_the_excluded_keep_each_criterions_direction(tmp_path):
    table = pd.concat([harm(criterion_better="no"), tone()])
    table = table.assign(half=table["document"].str[-1].astype(int) % 2)
    table["excluded"] = (table["document"] == "d19") & (table["participant"] == "j1")
    analysis = analyze(table, "rating", by=["half"], convention="wmt")
    assert set(analysis.breakdowns[0].comparisons["better"]) == {"a", ""}
    assert analysis.wmt[["criterion", "system"]].to_numpy().tolist() == [
        ["harm", "a"],
        ["harm", "b"],
    ]
    write_report(analysis, tmp_path, tables_only=True)
    assert "lower is better" in (tmp_path / "tables/excluded-harm.tex").read_text()


def test_texts_alone_are_listed_and_stay_text(tmp_path):
    write_report(analyze(why(), "rating"), tmp_path)
    assert "&lt;b&gt;2&lt;/b&gt; lines" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (harm().assign(value=2), "A yes is 1"),
        (harm().assign(criterion_type="yesno"), "Did you mean “yes-no”"),
        (harm(criterion_better="low"), "Did you mean “lower”"),
        (pd.concat([harm(criterion_better="no"), harm(criterion_better="yes")]), "earlier row"),
        (tone().assign(value="Formal|Rude"), "does not fit the criterion’s choices"),
        (faults().assign(value="Short"), "does not fit the criterion’s choices"),
        (errors().assign(value="many"), "many"),
    ],
)
def test_answers_that_do_not_fit_their_type_are_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        analyze(table, "rating")


@pytest.mark.slow
def test_in_a_breakdown_a_criterions_choices_are_still_one_family():
    def answer(system, document, judge):
        choices = ["Formal", "Casual", "Rude", *["Formal" if system == "a" else "Rude"] * 4]
        return choices[(document**2 + judge + 3 * document * (system == "b")) % 7]

    answers = criterion("tone", "choice", answer, criterion_choices="Formal|Casual|Rude")
    answers["half"] = np.where(answers["document"] < "d10", "first", "second")
    [breakdown] = analyze(answers, "rating", by=["half"]).breakdowns
    pairs = breakdown.comparisons
    is_mean = pairs["level"] == ""
    for rows, column, tests in (
        (pairs[~is_mean], "p", 6),
        (pairs[~is_mean], "p_these_judges", 6),
        (pairs[is_mean], "p", 3),
        (pairs[pairs["level"] == "first"], "dependence_p", 3),
    ):
        assert rows[column].count() == tests
        expected = multipletests(rows[column], method="holm")[1]
        assert rows[f"{column}_adjusted"].tolist() == pytest.approx(expected)
