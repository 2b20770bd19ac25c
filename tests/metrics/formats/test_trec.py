import os

import pytest
import pytrec_eval

from metrics.errors import InputError
from metrics.formats.trec import qrels_text, read_qrels, read_run, run_text
from metrics.formats.writing import write_workbook

RUN = {"001": ["NA", "文書"], "t2": ["d,1"]}
GRADES = {"001": {"NA": "A", "文書": "C"}, "t2": {"d,1": "B"}}


@pytest.fixture
def file(tmp_path):
    def write(text, name="input.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["input", "input.csv"])
@pytest.mark.parametrize(
    "text",
    [
        "001 Q0 NA 1 2.5 x\n001 Q0 文書 2 -1e3 x\nt2 Q0 d,1 1 0 x\n",
        "\ufeff# a comment\r\n001\tQ0\t文書\t1\t1\tx\r\n\r\n t2  0  d,1 0 0 x \r\n001 Q0 NA 0 2 x",
        'topic,document,rank\n001,文書,10\n001,NA,9\nt2,"d,1",1\n',
        "Our run of round 2 here\n\nRank;Topic;Document\n1;001;NA\n1;001;文書\n1;t2;d,1\n",
    ],
)
def test_a_run_is_known_by_its_content(file, text, name):
    warnings = []
    assert read_run(file(text, name), warnings=warnings) == RUN
    assert not warnings


def test_other_encodings_and_workbooks(file, tmp_path):
    assert read_run(file(run_text(RUN), encoding="cp932"), "cp932") == RUN
    rows = [(topic, *each) for topic in GRADES for each in GRADES[topic].items()]
    write_workbook({"grades": [("topic", "document", "grade"), *rows]}, tmp_path / "grades.xlsx")
    assert read_qrels(tmp_path / "grades.xlsx") == GRADES


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/fd")
def test_a_table_may_come_through_a_pipe():
    source, sink = os.pipe()
    os.write(sink, b"topic,document,rank\nt,d,1\n")
    os.close(sink)
    assert read_run(f"/dev/fd/{source}") == {"t": ["d"]}
    os.close(source)


def test_scores_decide_over_ranks_with_a_warning(file):
    warnings = []
    assert read_run(file("t Q0 a 1 1 x\nt Q0 b 2 5 x\n"), warnings=warnings) == {"t": ["b", "a"]}
    assert "the scores decide" in str(warnings[0])


def test_numbers_become_grades(file):
    path = file("".join(f"t 0 d{n} {n}\n" for n in (-2, 0, 1, 2, 3)))
    assert "".join(read_qrels(path)["t"].values()) == "CCBAA"
    assert "".join(read_qrels(path, a_from=1)["t"].values()) == "CCAAA"
    warnings = []
    assert "".join(read_qrels(path, a_from=4, warnings=warnings)["t"].values()) == "CCBBB"
    assert "no text is A" in str(warnings[0])


def test_sets_and_runs_in_one_file_are_never_mixed(file):
    path, warnings = file("topic,document,grade,set\nt,a,A,\nt,a,C,second\n"), []
    assert read_qrels(path, set_name="second") == {"t": {"a": "C"}}
    assert read_qrels(path, warnings=warnings) == {"t": {"a": "A"}}
    assert "Only “default”" in str(warnings[0])
    path = file("t Q0 a 1 1 one\nt Q0 b 1 1 two\n")
    assert read_run(path, run="two") == {"t": ["b"]}
    with pytest.raises(InputError, match=r"several runs.*one, two"):
        read_run(path)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_run, "", "no rows"),
        (read_run, "topic,document,rank\n", "no rows"),
        (read_run, "t Q0 a 1 1 x\nt Q0 b c 2 1 x\n", "row 2: TREC's format has 6 .* has 7"),
        (read_run, "t 0 a 1\n", "row 1: TREC's format has 6 .* has 4"),
        (read_run, "t Q0 a 1 nan x\n", "row 1, column score: “nan” is not a number"),
        (read_run, "t Q0 a 1 2 x\n\nt Q0 a 2 1 x\n", "row 3, column document: An earlier row"),
        (read_run, "topic,document,rank\nt,a,first\n", "row 2, column rank"),
        (read_run, "topic,document,score\nt,a,1\n", "“rank” is missing"),
        (read_run, "t,a,1\nt,b,2\n", "“topic” is missing"),
        (read_qrels, "t 0 a 1\nt 0 a 1\nt 0 a 2\n", "row 3, column grade: An earlier row"),
        (read_qrels, "t 0 a 0.5\n", "“0.5” is not a grade"),
        (read_qrels, "topic,document,grade\nt,,A\n", "row 2, column document: The cell is empty"),
        (read_qrels, "t\0 \x000\0 \0a\0 \x001\0", "NUL"),
    ],
)
def test_bad_input_is_refused_with_its_place(file, read, text, message):
    with pytest.raises(InputError, match=message):
        read(file(text))


def test_what_is_written_is_read_back_here_and_by_trec_eval(file):
    assert read_run(file(run_text(RUN, "my run"))) == RUN
    assert read_qrels(file(qrels_text(GRADES))) == GRADES
    gains = pytrec_eval.parse_qrel(qrels_text(GRADES).splitlines())
    assert gains == {"001": {"NA": 2, "文書": 0}, "t2": {"d,1": 1}}
    scores = pytrec_eval.parse_run(run_text(RUN, "my run").splitlines())
    assert scores["001"]["NA"] > scores["001"]["文書"]


@pytest.mark.parametrize("key", ["a b", "a\tb", "文\u3000書"])
def test_a_key_with_white_space_cannot_be_written(key):
    with pytest.raises(InputError, match="white space"):
        qrels_text({"t": {key: "A"}})
    with pytest.raises(InputError, match="white space"):
        run_text({key: ["d"]})
