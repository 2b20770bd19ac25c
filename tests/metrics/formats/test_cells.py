import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.formats.tables import (
    clean_key,
    parse_boolean,
    parse_grade,
    parse_list,
    parse_number,
    read_table,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        (" -0.5 ", -0.5),
        ("−0.5", -0.5),
        ("0,5", 0.5),
        ("0,125", 0.125),
        ("1234,567", 1234.567),
        ("１２．５", 12.5),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1,234,567", 1234567),
        ("5E-1", 0.5),
        (".5", 0.5),
    ],
)
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "1e999", "1_000", "10²", "①", "1,2,3", "1 2", "(5)", "5-", "85%"]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(ValueError, match="is not a number"):
        parse_number(text)


def test_an_ambiguous_number_names_both_readings():
    with pytest.raises(InputError, match=r"“1,234” could mean 1\.234 or 1234"):
        parse_number("1,234")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_back_exactly(value):
    assert parse_number(repr(value)) == value


@pytest.fixture
def numbers(tmp_path):
    def read(*cells, **options):
        path = tmp_path / "t.tsv"
        path.write_text("key\tvalue\n" + "".join(f"k\t{cell}\n" for cell in cells), "utf-8")
        problems = []
        values = read_table(path, required=["value"]).numbers("value", problems, **options)
        return [None if value != value else value for value in values], problems

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["３", "4"], [3, 4]),
        (["7%", "12,5 %"], [0.07, 0.125]),
        (["0.30000000000000004"], [0.1 + 0.2]),
        ([], []),
    ],
)
def test_a_column_settles_its_own_separators(numbers, cells, values):
    assert numbers(*cells) == (values, [])


@pytest.mark.parametrize(
    "cells",
    [
        ["1,234", "5"],
        ["1.234", "0,5"],
        ["1,234", "0,5", "0.5"],
        ["85%", "85"],
        ["1e999", "1"],
        ["1|2", "1"],
        ["nan", "1"],
        ["", "1"],
    ],
)
def test_a_doubtful_cell_is_reported_in_its_place(numbers, cells):
    values, problems = numbers(*cells)
    assert values[0] is None
    assert [(each.file, each.row, each.column) for each in problems] == [("t.tsv", 2, "value")]


def test_blanks_may_be_allowed(numbers):
    assert numbers("", "2", allow_blank=True) == ([None, 2], [])
    assert numbers(" ", "２", allow_blank=True) == ([None, 2], [])


def test_many_bad_cells_are_counted_rather_than_listed(numbers):
    _values, problems = numbers(*(f"x{n}" for n in range(500)))
    assert [each.row for each in problems] == [*range(2, 12), None]
    assert "490 more" in problems[-1].cause


def test_grades():
    texts = ["A", "b", " ｃ ", "Ａ", "2", "１", "0.0"]
    assert "".join(map(parse_grade, texts)) == "ABCAABC"
    with pytest.raises(InputError, match="“3” is not a grade"):
        parse_grade("3")


def test_booleans():
    assert all(map(parse_boolean, ["TRUE", "yes", "１", "1.0", "はい"]))
    assert not any(map(parse_boolean, ["False", " no", "0", "否"]))
    with pytest.raises(InputError, match="neither true nor false"):
        parse_boolean("maybe")


def test_lists():
    assert parse_list(" a | b｜c|") == ["a", "b", "c"]
    assert parse_list('["a|b", 2]') == ["a|b", "2"]
    assert parse_list("[sic]|b") == ["[sic]", "b"]
    assert parse_list("") == []


def test_a_key_loses_only_what_cannot_be_seen():
    assert [clean_key(key) for key in [" 001\u3000", "Cafe\u0301", "Ｄ1"]] == ["001", "Café", "Ｄ1"]
