"""Tables with a row for each answer, as other people keep them."""

import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers

HEADER = "participant,document,system,value"
ROWS = ["p,1,a,4", "p,1,b,2", "p,2,a,5", "p,2,b,3"]
WRONG_WAY = ["q,1,a,1", "q,1,b,5"]


def table(header=HEADER, rows=ROWS):
    return "\n".join([header, *rows])


def with_column(heading, usual, other):
    rows = [f"{row},{usual}" for row in ROWS] + [f"{row},{other}" for row in WRONG_WAY]
    return table(f"{HEADER},{heading}", rows)


def means(answers):
    return analyze(answers, "rating").results.set_index("system")["mean"].to_dict()


def counted(answers):
    return set(answers["participant"][~answers["excluded"]])


@pytest.mark.slow
@pytest.mark.parametrize(
    "header",
    [
        HEADER,
        "評価者,文書ID,システム,スコア",
        "标注者,文档编号,模型,得分",
        "WorkerId,Input.id,Input.model,Answer.rating",
    ],
)
def test_a_single_scale_needs_no_criterion_and_headings_may_be_synonyms(read_text, header):
    answers = read_text(table(header))
    assert means(answers) == {"a": 4.5, "b": 2.5}
    assert set(answers["criterion"]) == {"overall"}
    assert ("→ system" in read_text.said) == (header != HEADER)


def test_criteria_under_an_unknown_heading_are_not_pooled(read_text):
    text = table(f"{HEADER},asked", [f"{row},{name}" for row in ROWS for name in "xy"])
    with pytest.raises(InputError, match="--column criterion=asked"):
        read_text(text)
    assert set(read_text(text, columns={"criterion": "asked"})["criterion"]) == {"x", "y"}
    assert set(read_text(text, ignore=["asked"])["criterion"]) == {"overall"}


def test_an_id_that_numbers_the_rows_is_no_document(read_text):
    rows = [f"{n},{row}" for n, row in enumerate(ROWS)]
    with pytest.raises(InputError, match="“document” is missing"):
        read_text(table("id,judge,story,system,score", rows))


def test_segments_that_are_numbered_within_documents_are_kept_apart(read_text):
    answers = read_text("rater,doc,segment,system,score\np,x,1,a,1\np,y,1,a,2\n")
    assert answers[["parent", "document"]].values.tolist() == [["x", "1"], ["y", "1"]]


def test_a_column_that_is_not_read_is_named(read_text):
    read_text(with_column("Passed Check", "yes", "no"))
    assert "not read: Passed Check." in read_text.said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("heading", "usual", "other"),
    [("AssignmentStatus", "Approved", "Rejected"), ("Status", "AWAITING REVIEW", "TIMED-OUT")],
)
def test_rejected_work_is_excluded_unless_the_column_is_ignored(read_text, heading, usual, other):
    text = with_column(heading, usual, other)
    analysis = analyze(read_text(text), "rating")
    assert analysis.results["mean"].tolist() == [4.5, 2.5]
    assert analysis.facts["exclusion_reasons"] == {f"{heading}: {other}": 2}
    assert counted(read_text(text, ignore=[heading])) == {"p", "q"}


def test_a_document_s_own_status_excludes_nothing(read_text):
    assert counted(read_text(with_column("status", "accepted", "rejected"))) == {"p", "q"}
    assert "not read: status" in read_text.said


@pytest.mark.slow
@pytest.mark.parametrize("column", [("kind", "", "model"), ("annotator_type", "human", "LLM")])
def test_models_are_never_pooled_with_people(read_text, column):
    analysis = analyze(read_text(with_column(*column)), "rating")
    assert analysis.results["mean"].tolist() == [4.5, 2.5]
    assert analysis.with_excluded is None
    assert analysis.models.models == ["q"]


def test_nor_are_they_in_a_data_frame():
    rows = [["p", "person", 4], ["m", "model", 1]]
    answers = pd.DataFrame(rows, columns=["participant", "kind", "value"])
    assert means(answers.assign(document="d", system="a")) == {"a": 4}


def test_a_kind_of_output_is_no_kind_of_judge(read_text):
    rows = [f"{row},{'human' if ',a,' in row else 'model'}" for row in ROWS]
    assert not read_text(table(f"{HEADER},kind", rows))["excluded"].any()
    assert "not read: kind" in read_text.said


def test_a_judge_who_is_named_like_a_model_is_warned_of(read_text):
    read_text(table(rows=[*ROWS, "gpt4_pair,1,a,3"]))
    assert "named like models, but count as people: gpt4_pair." in read_text.said


def test_r_s_na_is_a_blank_except_as_a_name(read_text):
    answers = read_text(
        '"","participant","person","document","parent","system","value","seconds","excluded"\n'
        '"1","p",NA,1,NA,"NA",NA,NA,NA\n"2","p",NA,2,NA,"NA",4,NA,NA\n"3","q",NA,3,NA,"NA",2,9,NA\n'
    )
    analysis = analyze(answers, "rating")
    assert analysis.results[["system", "mean", "judges", "documents"]].values.tolist() == [
        ["NA", 3, 2, 2]
    ]
    assert analysis.facts["blank_answers"] == 1


def test_ranks_need_no_trial(read_text):
    answers = read_text("judge,doc,system,rank\np,1,a,1\np,1,b,2\nq,1,b,1\nq,1,a,2\n", "ranking")
    assert answers["trial"].nunique() == 1
    with pytest.raises(InputError, match="“value” is missing"):
        read_text("judge,doc,system,rank\np,1,a,1\np,1,b,2\n", "rating")


def test_keys_that_a_tool_respelled_or_damaged_are_warned_of(read_text):
    rows = ["p,7,a,4,fluency.", "p,7.0,b,2,fluency", "p,3-Jan,a,5,fluency"]
    read_text(table(f"{HEADER},criterion", rows))
    for words in (
        "“fluency.” and “fluency” look",
        "“7.0” and “7” look",
        "“3-Jan” looks like a date",
    ):
        assert words in read_text.said


def test_so_are_keys_that_two_files_spell_differently(tmp_path):
    for name, system in (("a", "GPT-4"), ("b", "gpt-4")):
        (tmp_path / f"{name}.csv").write_text(table(rows=[f"p,1,{system},4"]))
    warnings = []
    read_answers(sorted(tmp_path.iterdir()), "rating", warnings=warnings)
    assert [(each.file, each.column) for each in warnings] == [("b.csv", "system")]


def test_direct_assessment_s_control_items_are_no_system_s_outputs(read_text):
    kinds = [("SYSTEM", 1, 60), ("REPEAT", 1, 80), ("BAD_REF", 1, 5), ("REF", 2, 99)]
    rows = [f"W,ad,a,{kind},{segment},{score}" for kind, segment, score in kinds]
    analysis = analyze(
        read_text(table("WorkerId,Input.item,sys_id,type,sid,score", rows)), "rating"
    )
    assert (analysis.results["mean"].tolist(), analysis.with_excluded) == ([70], None)


def test_a_lenient_judge_who_met_one_system_more_often_makes_no_winner(read_text):
    rows = [
        f"kind,{n},{lucky},4\nharsh,{n},{unlucky},3"
        for n, (lucky, unlucky) in enumerate(["ab"] * 58 + ["ba"] * 42)
    ]
    analysis = analyze(read_text(table(rows=rows)), "rating")
    assert analysis.results["mean"].max() == pytest.approx(3.58)
    assert not analysis.comparisons["significant"].any()


@pytest.mark.parametrize(
    "text",
    [
        '"rater" "item" "system" "score"\n"1" "p 1" 7 "oak" 4\n"2" "p 1" 7 "elm" 2\n',
        '"rater" "item" "system" "score" \n"1" "p" 7 "oak" 4 \n"2" "p" 7 "elm" 2 \n  \n',
        "rater item system score\np 7 oak 4\np 7 elm 2\n",
        "标注员,句子编号,模型,得分\n甲,7,oak,4\n甲,7,elm,2\n",
    ],
)
def test_tables_from_r_s_write_table_and_with_chinese_headings(read_text, text):
    rows = read_text(text, name="answers.txt")[["document", "system", "value"]]
    assert sorted(rows.values.tolist()) == [["7", "elm", 2], ["7", "oak", 4]]
