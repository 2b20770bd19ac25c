import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.errors import InputError
from metrics.human import analyze, read_answers, read_documents, with_fields
from metrics.human.wmt import signed_rank_p


def two_groups(gaps=(0.6, 0.2), size=26):
    """One judge. In each group A is ahead by its gap, with a standard error of exactly 0.2."""
    swing = np.resize([1, -1], size) * 0.2 * np.sqrt(size - 1)
    rows = [
        ("judge", f"{group}{n}", system, "quality", 50 + n + ahead * (gap + swing[n]), group)
        for group, gap in zip("xyz", gaps, strict=False)
        for n in range(size)
        for system, ahead in (("A", 1), ("B", 0))
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, "domain"])


COLUMNS = ["participant", "document", "system", "criterion", "value"]


def by(answers, field="domain", protocol="rating"):
    analysis = analyze(answers, protocol, by=[field])
    [breakdown] = analysis.breakdowns
    pairs = breakdown.comparisons
    return analysis, breakdown.results, pairs[pairs["measure"] == analysis.primary.key]


def test_one_group_significant_and_not_the_other_is_no_dependence():
    _analysis, _results, pairs = by(two_groups())
    x, y, mean = pairs.to_dict("records")
    assert [each["level"] for each in (x, y, mean)] == ["x", "y", ""]
    assert pairs[["difference", "se"]].to_numpy() == pytest.approx(
        np.array([[0.6, 0.2], [0.2, 0.2], [0.4, 0.2 / np.sqrt(2)]])
    )
    assert (x["significant"], y["significant"]) == (1, 0)
    # One family over both groups, and another for the mean.
    assert x["p_adjusted"] == pytest.approx(2 * 2 * stats.t.sf(3, 25))
    assert mean["p_adjusted"] == mean["p"] == pytest.approx(2 * stats.t.sf(np.sqrt(8), 50))
    assert (x["dependence"], y["dependence"]) == pytest.approx((0.4, -0.4))
    # 0.4 with a standard error of 0.283, tested once.
    for each in (x, y):
        assert each["dependence_p_adjusted"] == pytest.approx(
            2 * stats.t.sf(0.4 / 0.28284, 25), 1e-4
        )
    assert not pairs["depends"].any()


def test_a_gap_is_set_against_the_mean_gap_in_the_other_groups():
    _analysis, _results, pairs = by(two_groups((1.5, 0.1, 0.3)))
    assert pairs["dependence"][:3].tolist() == pytest.approx([1.3, -0.8, -0.5])
    p = 2 * stats.t.sf(np.array([1.3, 0.8, 0.5]) / (0.2 * np.sqrt(1.5)), 25)
    assert pairs["dependence_p_adjusted"][:3].tolist() == pytest.approx(p * [3, 2, 1])
    assert pairs["depends"].tolist() == [1, 1, 0, 0]


def test_a_small_group_is_untested_but_has_its_weight_in_the_mean():
    answers = two_groups()
    answers = answers[(answers["domain"] == "x") | answers["document"].isin(["y0", "y1", "y2"])]
    analysis, results, pairs = by(answers)
    assert pairs["blank"].tolist() == ["", "small_group", ""]
    assert pairs["p"].isna().tolist() == [False, True, False]
    assert pairs["p_these_judges"].isna().tolist() == [False, True, False]
    assert pairs["p_adjusted"].iloc[0] == pairs["p"].iloc[0]
    assert pairs["dependence_p"].isna().all()
    expected = answers.groupby(["system", "domain"])["value"].mean().groupby("system").mean()
    assert dict(results[results["level"] == ""][["system", "mean"]].to_numpy()) == pytest.approx(
        dict(expected)
    )
    assert "not tested: “y”" in analysis.notes[-1]


def test_a_system_that_lacks_a_group_has_no_mean_and_a_document_without_a_value_no_group():
    answers = two_groups()
    third = answers.query("system == 'A' and domain == 'x'").assign(system="C")
    stray = answers.head(2).assign(document="z", domain="", value=1000)
    analysis, results, _pairs = by(pd.concat([answers, third, stray]))
    means = results[results["level"] == ""].set_index("system")
    assert means["mean_blank"].to_dict() == {"A": "", "B": "", "C": "not_in_every_group"}
    assert means["mean"]["B"] == pytest.approx(62.5)
    assert "with no “domain” are left out of its breakdown: 1" in analysis.notes[-1]


@pytest.mark.slow
def test_judges_whom_groups_share_are_not_counted_once_for_each():
    """Each judge has one taste everywhere, so more groups tell nothing more about new judges."""
    random = np.random.default_rng(0)
    judge, document, system = np.indices((12, 48, 2)).reshape(3, -1)
    value = random.normal(size=12)[judge] * system + random.normal(0, 0.1, len(judge))
    answers = pd.DataFrame(dict(zip(COLUMNS, (judge, document, system, "q", value), strict=True)))
    analysis, _results, pairs = by(answers.assign(domain=document % 4))
    assert pairs["se"].iloc[-1] == pytest.approx(analysis.comparisons["se"][0], rel=0.02)
    assert pairs["df"].iloc[-1] <= analysis.comparisons["df"][0]


def test_rankings_are_scored_within_each_group(tsc_ranking):
    answers = tsc_ranking.assign(set=np.where(tsc_ranking["document"] < "010", "dev", "test"))
    _analysis, results, pairs = by(answers, "Set", "ranking")
    found = results[results["level"] != ""].set_index(["level", "criterion", "system"])["mean_rank"]
    expected = answers.groupby(["set", "criterion", "system"])["value"].mean()
    assert found.to_dict() == pytest.approx(expected.to_dict())
    assert set(pairs.query("level == ''")["better"]) == {"", "free"}


@pytest.mark.slow
def test_a_group_has_its_share_of_each_finished_block(task_b):
    is_early = task_b["document"].str[1:].astype(int) % 12 < 6
    answers = task_b.assign(half=np.where(is_early, "early", "late")).drop(index=0)
    _analysis, results, _pairs = by(answers, "half", "relevance")
    finished = answers[(answers["participant"] != "p0") | (answers["block"] != 1)]
    cells = finished.query("grade == 'A'").groupby(["half", "system", "topic"])["value"].mean()
    found = results.query("level != '' and criterion == 'A'").set_index(["level", "system"])
    assert found["recall"].to_dict() == pytest.approx(cells.groupby(level=[0, 1]).mean().to_dict())


@pytest.mark.slow
def test_length_is_the_whole_source_s_and_comes_in_thirds():
    answers = two_groups(size=30).drop(columns="domain")
    number = answers["document"].str[1:].astype(int)
    answers = answers.assign(parent=number, source_length=50 * (number + 1), length=number % 2)
    _analysis, results, _pairs = by(answers, "length")
    assert results["level"].unique().tolist() == ["100–1000", "1100–2000", "2100–3000", ""]
    assert results["documents"].tolist() == [10] * 6 + [30] * 2
    analysis, results, _pairs = by(answers.drop(columns="source_length"), "length")
    assert results["level"].unique().tolist() == ["0", "2", ""]
    assert "mean of its outputs" in analysis.notes[-1]


@pytest.mark.parametrize(
    ("field", "columns", "message"),
    [
        ("domian", {}, "no field called “domian”. Did you mean “domain”"),
        ("system", {}, "no field called “system”"),
        ("size", {"size": lambda rows: rows["system"]}, "“x0” has several values"),
        ("url", {"url": lambda rows: rows["document"]}, "more than 50 values"),
        ("length", {}, "how long the documents are"),
    ],
)
def test_what_cannot_make_groups_is_refused(field, columns, message):
    with pytest.raises(InputError, match=message):
        by(two_groups().assign(**columns), field)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["z", "item", "n", "level", "field_group"])
def test_a_field_may_have_any_name_and_the_rows_any_order(name):
    expected = by(two_groups())[2].drop(columns="by")
    answers = two_groups().rename(columns={"domain": name}).sample(frac=1, random_state=0)
    found = by(answers, name.removeprefix("field_"))[2].drop(columns="by")
    pd.testing.assert_frame_equal(found, expected)


def test_no_answers_give_the_headers():
    tables = analyze(two_groups()[:0], "rating", by=["domain", "length"], convention="wmt").tables()
    full = analyze(two_groups(), "rating", by="domain", convention="wmt").tables()
    for name in ("breakdown.csv", "breakdown_comparisons.csv", "wmt.csv"):
        assert (len(tables[name]), list(tables[name])) == (0, list(full[name]))


def test_a_table_of_documents_fills_what_the_answers_lack(tmp_path):
    answers = pd.DataFrame(
        {
            "document": ["1", "2", "3", "4"],
            "parent": ["", "p", "", ""],
            "domain": ["own", "", "", ""],
        }
    )
    path = tmp_path / "documents.csv"
    rows = (
        "Document,Domain,system,text,parent\n1,a,s,One.,q\np,b,t,Whole,\np,b,t,Whole,\n3,c,,𠮷,\n"
    )
    path.write_text(rows, encoding="utf-8")
    found = with_fields(answers, read_documents(path), "rating").to_dict("list")
    assert found == {
        "document": ["1", "2", "3", "4"],
        "parent": ["q", "p", "", ""],
        "domain": ["own", "b", "c", ""],
        "field_system": ["s", "t", "", ""],
        "source_length": ["4", "", "1", ""],
    }
    with pytest.raises(InputError, match="names no document"):
        with_fields(answers[3:], read_documents(path), "rating")
    path.write_text(rows + "3,d,,𠮷,\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"row 6.*describes this document differently"):
        read_documents(path)


def test_wmt_ranks_by_wins_and_losses_and_cuts_where_all_above_beat_all_below():
    swing = np.resize([1, -1, 2, -2], 20)
    scores = {"top": 90 + 0 * swing, "b": 70.1 + swing, "c": 70 - swing, "last": 10 + swing}
    rows = [("j", n, name, "q", each[n]) for name, each in scores.items() for n in range(20)]
    table = analyze(pd.DataFrame(rows, columns=COLUMNS), "rating", convention="wmt").wmt
    assert table[["system", "cluster", "rank_low", "rank_high"]].to_numpy().tolist() == [
        ["top", 1, 1, 1],
        ["b", 2, 2, 3],
        ["c", 2, 2, 3],
        ["last", 3, 4, 4],
    ]
    with pytest.raises(InputError, match="a score for each segment"):
        analyze(pd.DataFrame(), "ranking", convention="wmt")


def test_the_signed_rank_test_of_a_few_segments_is_scipy_s():
    for differences in ([3, 0, 3, -1, 2, 2, 5], [1.5, -4, -2, -7, -3], [2, -2]):
        expected = stats.wilcoxon(differences).pvalue
        assert signed_rank_p(np.array(differences)) == pytest.approx(expected)
    assert signed_rank_p(np.zeros(20)) == 1


def test_wmt24_by_domain_is_what_wmt_s_own_code_gives(real_data):
    """The expected values come from humeval/tools.py in wmt-conference/wmt24-news-systems."""
    answers = read_answers(
        real_data / "answers/wmt24-en-ja-appraise-esa.csv", "rating", "appraise-esa"
    )
    documents = pd.read_csv(
        real_data / "as-published/wmt24/en-ja.docs", sep="\t", names=["domain", "document"]
    )
    analysis = analyze(
        with_fields(answers, documents, "rating"), "rating", by=["domain"], convention="wmt"
    )
    results, pairs = analysis.breakdowns[0].results, analysis.breakdowns[0].comparisons
    means = results[results["level"] == ""].set_index("system")["mean"].round(2)
    assert means[["refA", "Claude-3.5", "IKUN-C"]].tolist() == [92.99, 92.08, 83.74]
    assert not pairs.query("measure == 'mean'")["depends"].any()

    def printed(table):
        return " ".join(
            f"{row.cluster}:{row.rank_low}-{row.rank_high}" for row in table.itertuples()
        )

    assert analysis.wmt.set_index("system")["mean"].round(2).to_dict() == means.to_dict()
    assert printed(analysis.wmt) == (
        "1:1-1 2:2-2 3:3-6 3:3-9 3:4-8 3:3-8 3:7-8 3:4-9 3:6-9 3:8-10 3:10-11 4:12-12 5:13-13"
    )
    assert printed(analyze(answers, "rating", convention="wmt").wmt) == (
        "1:1-3 1:1-5 1:1-3 1:3-9 1:3-9 1:4-11 1:4-10 1:4-9 1:8-11 1:4-11 1:7-11 2:12-12 3:13-13"
    )
