import contextlib
import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.formats import limits
from metrics.formats.tables import read_table

CLEAN = [["001", "One, two; three"], ["NA", "　二\n行"]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="t.csv", required=("document", "text"), **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(folder / name, required=required, **options)

    return read


def cells(table):
    return table.frame[["document", "text"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        'document,text\n001,"One, two; three"\nNA,"　二\n行"\n',
        '\ufeffdocument,text\r\n001,"One, two; three"\r\nNA,"　二\r\n行"',
        'document,text\r001,"One, two; three"\rNA,"　二\r行"\r',
        'document;text\n001;"One, two; three"\nNA;"　二\n行"\n',
        'document\ttext\n001\tOne, two; three\nNA\t"　二\n行"\n',
        'sep=|\ndocument|text\n001|One, two; three\nNA|"　二\n行"\n',
        ' Document ,ＴＥＸＴ \n001,"One, two; three"\nNA,"　二\n行"\n',
        'document, text\n001, "One, two; three"\nNA, "　二\n行"\n',
        'My texts, 2024, v2, final\n\ndocument;text\n001;"One, two; three"\nNA;"　二\n行"\n',
        ',,,\n,document,,text,\n,001,,"One, two; three",\n,,,\n \n,NA,,"　二\n行",\n\n',
        'text,document\n"One, two; three",001\n"　二\n行",NA\n',
    ],
)
def test_every_way_of_saving_gives_the_clean_table(read, content):
    table = read(content)
    assert cells(table) == CLEAN
    assert table.warnings == []


def test_rows_have_the_numbers_that_a_spreadsheet_shows(read):
    table = read('Title\n\ndocument,text\na,"x\ny"\n\nb,z\n')
    assert table.frame.index.tolist() == [4, 6]


def test_text_stays_as_typed(read):
    texts = [" a ", "'tis", "null", "1.0", "e\u0301\xa0", "a\0b", "a\u2028b\x85c", 'say "hi"']
    table = read("document,text\n" + "".join(f"d,{text}\n" for text in texts))
    assert table.frame["text"].tolist() == texts


@pytest.mark.parametrize(
    "texts",
    [
        ['"Go," he said.', "plain"],
        ['"It opens here', 'and "closes" there"'],
        ['"Whole, with a comma"', 'a 5" nail'],
        ['"Whole"', "plain"],
    ],
)
def test_a_tsv_that_quotes_nothing_keeps_its_quotation_marks(read, texts):
    table = read("document\ttext\n" + "".join(f"d\t{text}\n" for text in texts), "t.tsv")
    assert table.frame["text"].tolist() == texts


def test_a_tsv_cell_may_hold_an_indented_paragraph(read):
    assert cells(read('document\ttext\nd\t"One.\n\tTwo."\n')) == [["d", "One.\n\tTwo."]]


def test_tsv_lines_that_could_be_one_row_or_two_are_refused(read):
    with pytest.raises(InputError, match=r"opens on line 2 .* one row or several"):
        read('document\ttext\nd1\t"It opens here\nd2\tand closes there"\n')


def test_other_columns_are_kept_with_their_headings(read):
    table = read("document,text,Higher is better,note,note\na,b,c,d,e\n", optional=["title"])
    assert list(table.frame) == ["document", "text", "higher_is_better", "note", "note_5"]
    assert table.headings["higher_is_better"] == "Higher is better"


def test_renames_match_and_drop_columns(read):
    table = read(
        "題\nID,本文,text\n1,a,b\n", renames={"id": "document", "本文": "text", "Text": ""}
    )
    assert table.frame.to_dict("records") == [{"document": "1", "text": "a"}]


def test_files_joined_end_to_end_lose_their_second_header(read):
    table = read("\ufeffdocument,text\na,b\n\ufeffdocument,text\nc,d\n")
    assert cells(table) == [["a", "b"], ["c", "d"]]
    assert [each.row for each in table.warnings] == [3]


def test_an_unnamed_column_and_a_spreadsheets_error_are_remarked_on(read):
    first, second = read(",document,text\n0,a,#NAME?\n").warnings
    assert "without a name" in first.cause
    assert (second.row, second.column) == (2, "text")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.csv: The table is empty"),
        ("documnet,text\na,b\n", "row 1, column document: .* missing. If “documnet” is"),
        ("id,body\na,b\n", "(?s)“document” is missing.*id, body.*“text” is missing"),
        ("document,text,Text\na,b,c\n", "Two columns are called “text”"),
        ("document,text\na,one, two\n", "row 2: The row has more cells"),
        ('document,text\na,b\nc,"open\nd,e\n', "row 3: A cell opens with a quotation mark"),
        ('document,text\na,"Go," he said\n', "row 2: A cell opens with a quotation mark"),
        ("document,text\na,日本\n".encode("cp932"), "Line 2 is not UTF-8.*--encoding"),
        ("document,text\na,b\n".encode("utf-16"), "Line 1 is not UTF-8.*utf-16"),
        ("document,text\na,b\n".encode("utf-16-le"), "NULs.*utf-16"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["cp932", "Shift JIS", "gb18030", "cp950", "utf-16"])
def test_a_named_encoding_is_used(read, encoding):
    table = read("document,text\na,日本\n".encode(encoding), encoding=encoding)
    assert cells(table) == [["a", "日本"]]


def test_an_unknown_encoding_a_missing_file_and_an_old_format_are_told_plainly(read, tmp_path):
    with pytest.raises(InputError, match="No encoding is called “base64”"):
        read("a", encoding="base64")
    with pytest.raises(InputError, match=r"none\.csv: The file cannot be read"):
        read_table(tmp_path / "none.csv", required=[])
    with pytest.raises(InputError, match="Save the table as xlsx or CSV"):
        read("a", "t.xls")


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_FILE_BYTES", "larger than"),
        ("MAX_ROWS", "more than 2 rows"),
        ("MAX_COLUMNS", "more than 2 columns"),
        ("MAX_CELLS", "more than 2 cells"),
        ("MAX_CELL_LENGTH", "longer than 2 characters"),
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_limits(read, monkeypatch, limit, message, name):
    monkeypatch.setattr(limits, limit, 2)
    rows = {
        "t.csv": "document,text,more\n" + "a,long,c\n" * 3,
        "t.jsonl": '{"document": "a", "text": "long", "more": "c"}\n' * 3,
    }
    with pytest.raises(InputError, match=message):
        read(rows[name], name)


def test_a_text_longer_than_the_csv_modules_own_limit_is_read(read):
    assert len(read("document,text\na," + "x" * 200_000).frame["text"][2]) == 200_000


def test_json_lines(read):
    table = read(
        '{"Document": 7, "text": "a\\r\\nb\u2028", "ok": true, "numbers": [1, 3]}\r\n'
        "\n"
        '{"text": "cut \\ud83d", "Document": 8.0, "ok": null, "numbers": NaN}\n',
        "t.jsonl",
    )
    assert table.frame.to_dict("index") == {
        1: {"document": "7", "text": "a\nb\u2028", "ok": "true", "numbers": "1|3"},
        3: {"document": "8", "text": "cut \ufffd", "ok": "", "numbers": ""},
    }


def test_one_json_array_is_read_too(read):
    records = [{"document": key, "text": text} for key, text in CLEAN]
    assert cells(read(json.dumps(records, indent=1), "t.jsonl")) == CLEAN


def test_a_list_in_place_of_a_text_is_remarked_on(read):
    (warning,) = read('{"document": "a", "text": ["One.", "Two."]}', "t.jsonl").warnings
    assert (warning.row, warning.column) == (1, "text")


def test_every_bad_json_line_is_reported(read):
    deep = '{"a":' * 50 + "1" + "}" * 50
    with pytest.raises(InputError) as raised:
        read('{"document": "a", "text": "b"}\n{"a": 1},\n[1]\n' + deep, "t.jsonl")
    assert [each.row for each in raised.value.problems] == [2, 3, 4]


@given(
    st.lists(st.text('ab ,;\t"\n字', max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(read, tmp_path_factory, texts, delimiter, quoting):
    rows = [[f"d{number}", text] for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(
            [["document", "text"], *rows]
        )
    assert cells(read(path.read_bytes())) == rows


@given(
    st.lists(st.sampled_from([*',;\t"\n\r {}[]:\0a1', "document", "text", "sep="])).map("".join)
    | st.binary(),
    st.sampled_from(["t.csv", "t.jsonl", "t.xlsx"]),
)
def test_any_file_gives_a_table_of_text_or_a_clear_error(read, content, name):
    with contextlib.suppress(InputError):
        table = read(content, name, required=[])
        assert all(isinstance(cell, str) for cell in table.frame.to_numpy().flat)
