"""A look at a sheet's XML, for its size and for cells that show more than their stored value."""

import posixpath
import re
from decimal import Decimal
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from metrics.formats import limits
from metrics.formats.tables.xml_parts import events, whole

_EXCEL_COLUMNS = 16_384
_REFERENCE = re.compile(r"([A-Za-z]+)([0-9]+)")


class Survey(NamedTuple):
    """`cells` counts up to the farthest. `shown` has, by row and column from 0, the text of:

    an error such as #NAME?; a formula never calculated, which is what pandas makes of a text
    that starts with =; and a number that stands for a key, such as 001 or 20%.
    """

    cells: int
    shown: dict[tuple[int, int], str]


class Surveyor:
    """Reads what all sheets share once. Made before calamine opens the file, which trusts it."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = _parts_by_title(archive)
        self._formats = _key_formats(archive)
        self._lengths = _shared_text_lengths(archive)
        self._characters = 0

    def survey(self, title: str, name: str) -> Survey:
        """Refuses a sheet past the limits."""
        shown = {}
        row, column, rows, columns = 0, 0, 0, 0
        for opens, element in events(self._archive, self._parts[title], record="row"):
            if opens and element.tag == "row":
                row, column = int(element.get("r", row + 1)), 0
            if opens or element.tag != "c":
                continue
            column += 1
            if reference := _REFERENCE.fullmatch(element.get("r", "")):
                row, column = int(reference[2]), _column_number(reference[1])
            # A cell that is only coloured takes no room, as long as Excel has such a column.
            if (len(element) or column > _EXCEL_COLUMNS) and (row > rows or column > columns):
                rows, columns = max(rows, row), max(columns, column)
                limits.check_shape(name, rows=rows, columns=columns)
            value = element.findtext("v") or ""
            if element.get("t") == "s":
                # A text is stored once, however many cells repeat it.
                self._characters += self._lengths[int(value or 0)]
                if self._characters > limits.MAX_UNPACKED_BYTES:
                    raise limits.too_large_unpacked(name)
            elif row > 0 and (text := _shown(element, value, self._formats)):
                shown[row - 1, column - 1] = text
        return Survey(rows * columns, shown)


def _shown(cell: Element, value: str, formats: dict[str, str]) -> str:
    kind = cell.get("t", "n")
    if kind == "e":
        return value
    if not value:
        formula = cell.findtext("f")
        return "=" + formula if formula and kind != "str" else ""
    code = formats.get(cell.get("s", "")) if kind == "n" else None
    if code == "%":
        return f"{(Decimal(repr(float(value))) * 100).normalize():f}%"
    return value.zfill(len(code)) if code and value.isdigit() else ""


def _shared_text_lengths(archive: ZipFile) -> list[int]:
    lengths = []
    for member in archive.namelist():
        if member.lower() == "xl/sharedstrings.xml":
            for opens, element in events(archive, member, record="si"):
                if not opens and element.tag == "si":
                    lengths.append(sum(map(len, element.itertext())))
                # calamine sets memory aside for as many texts as the file says that it has.
                elif int(element.get("uniqueCount") or 0) > archive.getinfo(member).file_size:
                    raise ValueError(f"{member} cannot hold so many texts")
    return lengths


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + ord(letter) - 64
    return number


def _parts_by_title(archive: ZipFile) -> dict[str | None, str]:
    links = whole(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    return {
        sheet.get("name"): posixpath.normpath(targets[value]).lstrip("/")
        for sheet in whole(archive, "xl/workbook.xml").iterfind("sheets/sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id") and value in targets
    }


def _key_formats(archive: ZipFile) -> dict[str, str]:
    """By style: a format like 000, or "%" for any kind of percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = whole(archive, "xl/styles.xml")
    # Formats 9 and 10 are built in.
    formats = {"9": "%", "10": "%"}
    for each in styles.iterfind("numFmts/numFmt"):
        if code := re.fullmatch(r"(0{2,30})|0\.?0*(%)", each.get("formatCode", "")):
            formats[each.get("numFmtId", "")] = code[1] or code[2]
    return {
        str(index): formats[style.get("numFmtId", "")]
        for index, style in enumerate(styles.iterfind("cellXfs/xf"))
        if style.get("numFmtId") in formats
    }
