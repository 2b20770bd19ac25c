import csv
import shlex

import pytest
from django.core.management import CommandError

from tests.uploading import workbook

RATINGS = """Participant;Document;System;Criterion;Value
p;001;-attn;流暢さ;4,5
p;002;-attn;流暢さ;3,5
p;001;NA;流暢さ;2
p;002;NA;流暢さ;2
"""


@pytest.fixture
def ratings(tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text(RATINGS, encoding="utf-8")
    return path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_the_tables_are_written_and_the_notes_are_said(hantei, ratings, tmp_path):
    ratings.write_text(RATINGS, encoding="cp932")
    out = tmp_path / "new" / "folder"
    run = hantei("analyze", ratings, "--protocol", "rating", "--encoding", "cp932", "--out", out)
    results = [(row["system"], row["criterion"], row["mean"]) for row in rows(out / "results.csv")]
    assert results == [("'-attn", "流暢さ", "4.0"), ("NA", "流暢さ", "2.0")]
    assert [row["measure"] for row in rows(out / "comparisons.csv")] == ["mean", "mean_z"]
    assert {row["value"] for row in rows(out / "agreement.csv")} == {""}
    assert run.out == ""
    assert "Some measures of agreement are blank" in run.err
    assert "for these judges" in run.err


@pytest.mark.slow
def test_names_that_look_alike_and_ranks_taken_for_ratings_are_warned_of(hantei, ratings, tmp_path):
    command = ["analyze", ratings, "--protocol", "rating", "--tables-only", "--out", tmp_path / "o"]
    assert "Warning" not in hantei(*command).err
    ratings.write_text(
        RATINGS.replace("002;NA", "002;ｎａ").replace("Value", "Value;Anchor"), encoding="utf-8"
    )
    said = hantei(*command).err
    assert "column System: “ｎａ” and “NA” look alike" in said
    assert "use --protocol ranking" in said


def test_a_bad_row_is_named_and_nothing_is_written(hantei, ratings, tmp_path):
    ratings.write_text(RATINGS.replace("3,5", "good"), encoding="utf-8")
    with pytest.raises(CommandError, match=r"ratings\.csv, row 3, column Value: “good”"):
        hantei("analyze", ratings, "--protocol", "rating", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "rankng"], "Did you mean “ranking”"),
        (["--protocol", "ranking"], "“trial” is missing"),
        (["--protocol", "ranking", "--format", "wmt"], "No format is called"),
        (["--protocol", "rating", "--format", "wmt-ranking"], "Choose from: ranking"),
        (["--protocol", "rating", "--column", "sytem=System"], "Did you mean “system”"),
        (["--protocol", "rating", "--column", "system=Engine"], "No table has the heading"),
        (["--protocol", "rating", "--ignore", "Valeu"], "Did you mean “Value”"),
        (["--protocol", "rating", "--wide", "{sistem}"], "no pattern of headings"),
        (["--protocol", "rating", "--wide", "Q{system}"], "No column of numbers has a heading"),
        (["--protocol", "rating", "--format", "pearmut", "--ignore", "a"], "Leave out --ignore"),
        (["--protocol", "pairwise", "--format", "votes", "--wide", "system"], "Leave out --wide"),
    ],
)
def test_options_that_do_not_fit_are_explained(hantei, ratings, tmp_path, options, message):
    with pytest.raises(CommandError, match=message):
        hantei("analyze", ratings, *options, "--out", tmp_path / "out")


def test_another_tools_file_is_read_in_its_format(hantei, ratings, tmp_path):
    options = ["--protocol", "rating", "--tables-only", "--out", tmp_path / "out"]
    ratings.write_text("u1,a,1,TGT,eng,jpn,70,10,20\n", encoding="utf-8")
    assert "read in the format appraise-esa" in hantei("analyze", ratings, *options).err
    assert [row["mean"] for row in rows(tmp_path / "out" / "results.csv")] == ["70.0"]
    with pytest.raises(CommandError, match="If so, give --format appraise-esa"):
        hantei("analyze", ratings, *options, "--format", "pearmut")
    ratings.write_text("participant,document,system,criterion\np,d,s,c\n", encoding="utf-8")
    with pytest.raises(CommandError, match="“value” is missing") as refusal:
        hantei("analyze", ratings, *options)
    assert "--format" not in str(refusal.value)


@pytest.mark.slow
def test_an_option_that_changes_nothing_is_warned_of(hantei, tmp_path):
    book, documents = tmp_path / "a.xlsx", tmp_path / "documents.csv"
    book.write_bytes(workbook({"a": [["judge", "doc", "system", "score"], ["p", "d", "a", 1]]}))
    documents.write_text("document,domain\nd,news\n")
    command = ["analyze", book, "--protocol", "rating", "--tables-only", "--out", tmp_path / "o"]
    said = hantei(*command, "--encoding", "cp932", "--seed", 3).err
    assert "--encoding has no effect" in said
    assert "--seed has no effect" in said
    said = hantei(*command, "--encoding", "cp932", "--documents", documents).err
    assert "no effect" not in said
    assert "only the column parent of --documents is used" in said


def test_the_options_that_a_refusal_prints_make_the_file_readable(hantei, ratings, tmp_path):
    ratings.write_text(
        "Rater\tEngine\tKind\tSeg\tMark\nj\ta\tSYSTEM\ts1\t40\nj\tb\tSYSTEM\ts1\t60\n"
    )
    command = ["analyze", ratings, "--protocol", "rating", "--tables-only", "--out", tmp_path / "o"]
    with pytest.raises(CommandError, match="Rater, Engine, Kind, Seg, Mark") as refusal:
        hantei(*command)
    said = hantei(*command, *shlex.split(str(refusal.value).partition("may be right: ")[2])).err
    assert [row["mean"] for row in rows(tmp_path / "o" / "results.csv")] == ["60.0", "40.0"]
    assert "not read: Kind" in said


@pytest.mark.slow
def test_the_answers_are_never_overwritten(hantei, ratings, tmp_path):
    path = ratings.rename(tmp_path / "results.csv")
    with pytest.raises(CommandError, match="overwrite"):
        hantei("analyze", path, "--protocol", "rating", "--out", tmp_path)
    assert path.read_text(encoding="utf-8") == RATINGS
