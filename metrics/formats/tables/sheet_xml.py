"""A look at a sheet's XML, for its size and for cells that show more than their stored value."""

import posixpath
import re
from decimal import Decimal
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from metrics.formats import limits

_EXCEL_COLUMNS = 16_384
_REFERENCE = re.compile(r"([A-Za-z]+)([0-9]+)")


def survey_sheet(archive: ZipFile, title: str, name: str) -> dict[tuple[int, int], str]:
    """Refuses a sheet past the limits, and gives by row and column, from 0, the text of:

    an error such as #NAME?; a formula never calculated, which is what pandas makes of a text
    that starts with =; and a number that stands for a key, such as 001 or 20%.
    """
    formats = _key_formats(archive)
    lengths = _shared_text_lengths(archive)
    shown = {}
    row, column, rows, columns, characters = 0, 0, 0, 0, 0
    with archive.open(_part_of(archive, title)) as part:
        for event, element in iterparse(part, ("start", "end")):
            if event == "start":
                if element.tag.endswith("}row"):
                    row, column = int(element.get("r", row + 1)), 0
                continue
            if element.tag.endswith("}row"):
                element.clear()
            if not element.tag.endswith("}c"):
                continue
            column += 1
            if reference := _REFERENCE.fullmatch(element.get("r", "")):
                row, column = int(reference[2]), _column_number(reference[1])
            # A cell that is only coloured takes no room, as long as Excel has such a column.
            if (len(element) or column > _EXCEL_COLUMNS) and (row > rows or column > columns):
                rows, columns = max(rows, row), max(columns, column)
                limits.check_shape(name, rows=rows, columns=columns)
            namespace = element.tag[:-1]
            value = element.findtext(namespace + "v") or ""
            if element.get("t") == "s":
                # A text is stored once, however many cells repeat it.
                characters += lengths[int(value or 0)]
                if characters > limits.MAX_UNPACKED_BYTES:
                    raise limits.too_large_unpacked(name)
            elif row > 0 and (text := _shown(element, value, namespace, formats)):
                shown[row - 1, column - 1] = text
    return shown


def _shown(cell: Element, value: str, namespace: str, formats: dict[str, str]) -> str:
    kind = cell.get("t", "n")
    if kind == "e":
        return value
    if not value:
        formula = cell.findtext(namespace + "f")
        return "=" + formula if formula and kind != "str" else ""
    code = formats.get(cell.get("s", "")) if kind == "n" else None
    if code == "%":
        return f"{(Decimal(repr(float(value))) * 100).normalize():f}%"
    return value.zfill(len(code)) if code and value.isdigit() else ""


def _shared_text_lengths(archive: ZipFile) -> list[int]:
    lengths = []
    for member in archive.namelist():
        if member.lower() == "xl/sharedstrings.xml":
            with archive.open(member) as part:
                for _event, element in iterparse(part):
                    if element.tag.endswith("}si"):
                        lengths.append(sum(map(len, element.itertext())))
                        element.clear()
    return lengths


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


def _key_formats(archive: ZipFile) -> dict[str, str]:
    """By style: a format like 000, or "%" for any kind of percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    # Formats 9 and 10 are built in.
    formats = {"9": "%", "10": "%"}
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        if code := re.fullmatch(r"(0{2,30})|0\.?0*(%)", each.get("formatCode", "")):
            formats[each.get("numFmtId")] = code[1] or code[2]
    return {
        str(index): formats[style.get("numFmtId")]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats
    }
