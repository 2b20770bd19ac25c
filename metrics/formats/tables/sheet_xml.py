"""A look at a sheet's XML, for its size and for cells that show more than their stored value."""

import posixpath
import re
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from metrics.formats import limits

_REFERENCE = re.compile(r"([A-Za-z]+)([0-9]+)")


def survey_sheet(archive: ZipFile, title: str, name: str) -> dict[tuple[int, int], str]:
    """Refuses a sheet past the limits, and gives by row and column, from 0, the text of:

    an error such as #NAME?; a formula never calculated, which is what pandas makes of a text
    that starts with =; and a number formatted with leading zeros, such as the key 001.
    """
    digits = _padded_styles(archive)
    shown = {}
    row = rows = columns = 0
    with archive.open(_part_of(archive, title)) as part:
        for _event, element in iterparse(part):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                column += 1
                if reference := _REFERENCE.fullmatch(cell.get("r", "")):
                    row, column = int(reference[2]), _column_number(reference[1])
                if len(cell):
                    rows, columns = max(rows, row), max(columns, column)
                    if row > 0 and (text := _shown(cell, digits)):
                        shown[row - 1, column - 1] = text
            limits.check_shape(name, rows=rows, columns=columns)
            element.clear()
    return shown


def _shown(cell: Element, digits: dict[str, int]) -> str:
    kind, style = cell.get("t", "n"), cell.get("s", "")
    if kind != "e" and style not in digits and len(cell) == 1 and cell[0].tag[-1] != "f":
        return ""
    value, formula = cell.findtext("{*}v"), cell.findtext("{*}f")
    if kind == "e":
        return value or ""
    if formula and not value and kind != "str":
        return "=" + formula
    if kind == "n" and style in digits and value and value.isdigit():
        return value.zfill(digits[style])
    return ""


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + ord(letter) - 64
    return number


def _part_of(archive: ZipFile, title: str) -> str:
    book = fromstring(archive.read("xl/workbook.xml"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = {
        sheet.get("name"): value
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }
    return posixpath.normpath(posixpath.join("/xl", targets[sheets[title]])).lstrip("/")


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """For each style with a format like 000, its number of digits."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    formats = {
        each.get("numFmtId"): len(code)
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if re.fullmatch("0{2,30}", code := each.get("formatCode", ""))
    }
    return {
        str(index): formats[style.get("numFmtId")]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats
    }
