import datetime
import zipfile

import openpyxl
import pytest

from metrics.errors import InputError
from metrics.formats import limits
from metrics.formats.tables import read_table, sheet_names

HEADER = ["document", "text"]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    return book


@pytest.fixture
def read(book, tmp_path):
    def read(**options):
        book.save(tmp_path / "t.xlsx")
        return read_table(tmp_path / "t.xlsx", required=HEADER, **options)

    return read


def test_typed_cells_become_the_text_that_was_meant(book, read):
    for key in [7, 7.0, 1.5, 20240101123456, "001", True, datetime.date(2024, 1, 2)]:
        book.active.append([key, "x"])
    expected = ["7", "7", "1.5", "20240101123456", "001", "true", "2024-01-02"]
    assert read().frame["document"].tolist() == expected


def test_a_number_formatted_as_a_key_is_read_as_shown(book, read):
    for value, form in [(1, "000"), (0.2, "0%"), (0.07, "0.0%"), (1.234, "0.0")]:
        book.active.append([value, "x"])
        book.active.cell(book.active.max_row, 1).number_format = form
    assert read().frame["document"].tolist() == ["001", "20%", "7%", "1.234"]


def test_errors_and_uncalculated_formulas_are_not_taken_for_blanks(book, read):
    book.active.append(["a", "=) a smile"])
    book.active.append(["b", "#NAME?"])
    table = read()
    assert table.frame["text"].tolist() == ["=) a smile", "#NAME?"]
    assert [(each.row, each.column) for each in table.warnings] == [(3, "text")]


def test_a_key_merged_over_rows_belongs_to_each(book, read):
    for row in [["a", "one"], [None, "two"], [None, None], ["b", "three"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    assert read().frame["document"].to_dict() == {2: "a", 3: "a", 5: "b"}


def test_a_table_set_off_from_the_corner_keeps_its_row_numbers(book, read):
    book.active.append(["a", "one\r\ntwo"])
    book.active.move_range("A1:B2", rows=3, cols=2)
    book.active["B2"] = "A title"
    assert read().frame.to_dict("index") == {5: {"document": "a", "text": "one\ntwo"}}


def test_the_sheet_with_the_columns_is_found_among_others(book, read, tmp_path):
    book.active.append(["a", "b"])
    book.create_sheet("Notes", 0).append(["Some notes"])
    hidden = book.create_sheet("Old")
    hidden.append(HEADER)
    hidden.sheet_state = "hidden"
    table = read()
    assert (table.name, len(table.frame)) == ("t.xlsx [Sheet]", 1)
    assert sheet_names(tmp_path / "t.xlsx") == ["Notes", "Sheet"]


def test_two_fitting_sheets_are_ambiguous_until_one_is_named(book, read):
    book.create_sheet("More").append(HEADER)
    book["More"].append(["m", "x"])
    with pytest.raises(InputError, match="Several sheets could be this table: Sheet, More"):
        read()
    assert read(sheet="more").frame["document"].tolist() == ["m"]
    with pytest.raises(InputError, match="Did you mean “More”"):
        read(sheet="Mor")


def test_a_cell_in_the_far_corner_is_refused_before_memory_is_spent(book, read):
    book.active["XFD1048576"] = "x"
    with pytest.raises(InputError, match="more than 1000 columns"):
        read()


def test_unpacked_size_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="Unpacked"):
        read()


@pytest.fixture
def as_excel_saves(read, tmp_path):
    """Excel keeps each text once, in a part of its own, which openpyxl does not write."""

    def write(texts, rows):
        read()
        space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
        data = f"<sheetData><row>{'</row><row>'.join(rows)}</row></sheetData>"
        parts = {
            "xl/sharedStrings.xml": f"<sst {space}><si>{'</si><si>'.join(texts)}</si></sst>",
            "xl/worksheets/sheet1.xml": f"<worksheet {space}>{data}</worksheet>",
        }
        with (
            zipfile.ZipFile(tmp_path / "t.xlsx") as old,
            zipfile.ZipFile(tmp_path / "excel.xlsx", "w") as new,
        ):
            for name, content in ({n: old.read(n) for n in old.namelist()} | parts).items():
                new.writestr(name, content)
        return read_table(tmp_path / "excel.xlsx", required=HEADER)

    return write


def shared(*numbers):
    return "".join(f'<c t="s"><v>{number}</v></c>' for number in numbers)


NAMES = ["<t>document</t>", "<t>text</t>"]


def test_excels_own_texts_come_without_their_readings_and_escapes(as_excel_saves):
    text = '<r><t>東京</t></r><r><t>_x000D_\nへ</t></r><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'
    rows = [shared(0, 1), "<c><f>1+1</f><v>2</v></c>" + shared(2)]
    assert as_excel_saves([*NAMES, text], rows).frame.to_numpy().tolist() == [["2", "東京\nへ"]]


def test_a_text_stored_once_counts_for_each_cell_that_repeats_it(as_excel_saves, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    texts = [*NAMES, f"<t>{'x' * 10_000}</t>"]
    assert len(as_excel_saves(texts, [shared(0, 1)] + [shared(2, 2)] * 2).frame) == 2
    with pytest.raises(InputError, match="Unpacked"):
        as_excel_saves(texts, [shared(0, 1)] + [shared(2, 2)] * 10)


@pytest.mark.parametrize("cell", ["<c><v>1</c>", shared(9), '<c r="A0"><v>1</v></c>'])
def test_a_damaged_sheet_is_refused_plainly(as_excel_saves, cell):
    with pytest.raises(InputError, match=r"excel\.xlsx: .*damaged"):
        as_excel_saves(NAMES, [shared(0, 1), cell])
