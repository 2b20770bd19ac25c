import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.formats.tables import read_table
from metrics.formats.writing import csv_bytes, defuse, restore, write_csv, write_workbook

AWKWARD = st.text("'=+-@＝ \t\n\"1.e,;a_x0\x01", max_size=8) | st.text(max_size=8)


def written(rows):
    stream = io.StringIO()
    write_csv(rows, stream)
    return stream.getvalue()


@pytest.mark.parametrize("text", ["=1+1", "-attn", "+a", "@a", "\t1", " =1", "＝1", "-1+2", "'=1"])
def test_formulas_are_defused(text):
    assert defuse(text) == "'" + text


@pytest.mark.parametrize("text", ["", "a=b", "-1", "-1.5e-3", "+2", "'tis", "'-1", "''"])
def test_numbers_and_ordinary_texts_are_left_alone(text):
    assert defuse(text) == restore(text) == text


@given(AWKWARD)
def test_defusing_is_reversible(text):
    assert restore(defuse(text)) == text


def test_rows_dicts_and_frames_give_the_same_csv():
    columns = {
        "system": ["-attn", "a;b"],
        "value": [0.1 + 0.2, np.nan],
        "n": pd.array([-1, None], dtype="Int64"),
        "ok": [True, False],
    }
    expected = 'system,value,n,ok\n\'-attn,0.30000000000000004,-1,true\n"a;b",,,false\n'
    rows = [["-attn", np.float64(0.1 + 0.2), np.int64(-1), np.True_], ["a;b", np.nan, None, False]]
    assert written(pd.DataFrame(columns)) == expected
    assert written([list(columns), *rows]) == expected
    assert written(dict(zip(columns, row, strict=True)) for row in rows) == expected


def test_a_file_has_a_bom_and_a_stream_has_none(tmp_path):
    write_csv([["字"]], tmp_path / "t.csv")
    write_csv([["字"]], stream := io.BytesIO())
    assert (tmp_path / "t.csv").read_bytes() == csv_bytes([["字"]]) == "\ufeff字\n".encode()
    assert stream.getvalue() == "字\n".encode()


def test_a_long_frame_is_written_whole():
    lines = written(pd.DataFrame({"n": range(45_000)})).splitlines()
    assert lines == ["n", *map(str, range(45_000))]


@pytest.mark.slow
@given(st.lists(AWKWARD.filter(lambda text: "\r" not in text), min_size=1, max_size=5))
def test_any_text_comes_back_from_either_format(tmp_path_factory, texts):
    folder = tmp_path_factory.getbasetemp()
    rows = [["key", "text"], *(["k", text] for text in texts)]
    write_csv(rows, folder / "t.csv")
    write_workbook({"t": rows}, folder / "t.xlsx")
    for name in ["t.csv", "t.xlsx"]:
        assert read_table(folder / name, required=["text"]).frame["text"].tolist() == texts


def test_in_a_workbook_text_stays_text_and_numbers_keep_their_digits(tmp_path):
    frame = pd.DataFrame({"text": ["=1+1", "#N/A", "001"], "value": [0.1 + 0.2, np.nan, np.inf]})
    write_workbook({"a/b": frame, "a:b": frame}, tmp_path / "t.xlsx", text_columns=["text"])
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["a_b", "a_b1"]
    assert [cell.data_type for cell in book["a_b"]["A"]] == ["s"] * 4
    assert list(book["a_b"].values)[1:] == [("=1+1", 0.1 + 0.2), ("#N/A", None), ("001", "inf")]
    assert book["a_b"].column_dimensions["A"].number_format == "@"


def test_a_text_that_excel_would_cut_off_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2: .*32767 characters"):
        write_workbook({"t": [["text"], ["x" * 40_000]]}, tmp_path / "t.xlsx")


def test_plain_rows_and_lines_need_no_pandas():
    script = (
        "import sys, metrics.formats.lines, metrics.formats.tables, metrics.formats.writing as w;"
        "w.write_csv([['a'], [1.5]], sys.stdout); print('pandas' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "a\n1.5\nFalse\n"
