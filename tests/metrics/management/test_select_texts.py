import csv
from collections import Counter

import pytest
from django.core.management import CommandError


@pytest.fixture
def files(tmp_path):
    ranks = [f"t1,d{n},{n}" for n in range(9, 0, -1)] + ["t2,d1,1", "t2,d2,2"]
    (tmp_path / "run.csv").write_text("\n".join(["topic,document,rank", *ranks]))
    gains = [f"t1 0 d{n} {gain}" for n, gain in enumerate("020100022", 1)] + ["t2 0 d2 2"]
    (tmp_path / "qrels").write_text("\n".join(gains))
    return "--run", tmp_path / "run.csv", "--qrels", tmp_path / "qrels"


def test_the_worked_example_and_a_topic_that_falls_short(hantei, files):
    # With no `db` fixture, any use of the database would fail the test.
    ran = hantei("select_texts", *files, "--size", 5, "--batch", 2, "--share", 0.4)
    assert ran.out.split() == [
        "topic,document,grade",
        *("t1,d1,C", "t1,d2,A", "t1,d3,C", "t1,d8,A", "t1,d9,A", "t2,d1,C", "t2,d2,A"),
    ]
    assert "“t2” falls short by 1: its pool of 2 has 1 of the 2 A texts" in ran.err
    assert "“t2” has only 2 of the 5 texts" in ran.err
    assert "count as C: 1." in ran.err
    assert "t1" not in ran.err


def test_a_percentage_and_files_that_do_not_fit_are_refused(hantei, files):
    with pytest.raises(CommandError, match=r"write 0\.2"):
        hantei("select_texts", *files, "--share", 20)
    files[3].write_text("1 0 d1 2\n")
    with pytest.raises(CommandError, match="No text of the run has a grade"):
        hantei("select_texts", *files)


def test_a_real_collection_gives_fifty_texts_and_ten_a_where_it_has_them(
    hantei, real_data, tmp_path
):
    qrels = real_data / "cf-collection-en" / "qrels.csv"
    graded = list(csv.DictReader(qrels.read_text("utf-8-sig").splitlines()))
    had = Counter(row["topic"] for row in graded if row["grade"] == "A")
    topics, documents = (sorted({row[key] for row in graded}) for key in ("topic", "document"))
    lines = (f"{t},{key},{n}\n" for t in topics[:20] for n, key in enumerate(documents, 1))
    (tmp_path / "run.csv").write_text("topic,document,rank\n" + "".join(lines))
    ran = hantei("select_texts", "--run", tmp_path / "run.csv", "--qrels", qrels)
    for topic in topics[:20]:
        grades = [row[2] for row in csv.reader(ran.out.splitlines()) if row[0] == topic]
        assert len(grades) == 50
        assert grades.count("A") >= min(10, had[topic])
        assert (f"“{topic}” falls short" in ran.err) == (had[topic] < 10)
