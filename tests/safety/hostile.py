"""A text that tries to be everything but text, and how each kind of file is checked for it."""

import csv
import io
import json
import re
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

from markdown_it import MarkdownIt

# Short enough to be a key, a category or a platform id.
_MARKUP = """"' x-evil="<x-evil></textarea>\\evil{$%s#_^~&|,[e](evil:)"""
_LINES = "\r\n\r\n=evil()\n# x-evil\n</title></svg><x-evil>\u2028\x0b{{ 7|add:7 }} %(evil)s {0}"


def hostile(what, *, lines=False, without=""):
    text = f"={what}{_MARKUP}{_LINES if lines else ''}"
    return "".join(each for each in text if each not in without)


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.faults, self.text = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        values = dict(attrs)
        is_link = any((values.get(name) or "").startswith("evil:") for name in ("src", "action"))
        if tag == "x-evil" or any("evil" in name for name in values) or is_link:
            self.faults.append(self.get_starttag_text())

    def handle_data(self, data):
        self.text.append(data)


def check_html(html, where):
    """Gives whether the hostile text is there to be read."""
    page = _Page(html)
    text = "".join(page.text)
    assert page.faults == [], where
    assert "&lt;x-evil" not in text, f"{where}: escaped twice"
    return "<x-evil>" in text


def _check_csv(content, where):
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    for row in [header, *rows]:
        assert len(row) == len(header), where
        for cell in row:
            assert not re.match(r"\s*([=@]|[+-][^\d.])", cell), f"{where}: {cell}"


def _check_xml(content, where):
    for element in ElementTree.fromstring(content).iter():
        name = element.tag.rpartition("}")[2]
        # <f> is a workbook's formula.
        assert name not in ("f", "x-evil", "script"), where
        assert not any("evil" in each for each in element.attrib), where


def _check_markdown(content, where):
    html = MarkdownIt("commonmark").enable("table").render(content.decode())
    check_html(html, where)
    assert not re.search(r'href="evil|<h\d>x-evil', html), where


def _check_latex(content, where):
    assert not re.search(rb"\\evil|(?<!\\)%s", content), where


def _check_zip(content, where):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            check_file(name, archive.read(name), where)


_CHECKS = {
    "csv": _check_csv,
    "html": lambda content, where: check_html(content.decode(), where),
    "json": lambda content, where: json.loads(content),
    "jsonl": lambda content, where: [json.loads(line) for line in content.splitlines()],
    "md": _check_markdown,
    "tex": _check_latex,
    **dict.fromkeys(("svg", "xml", "rels"), _check_xml),
    **dict.fromkeys(("xlsx", "zip"), _check_zip),
    # Nothing in these is run or laid out.
    **dict.fromkeys(("txt", "pdf", "toml", "run", "qrels"), lambda content, where: None),
}


def check_file(name, content, where):
    """A new kind of file fails until it has a check."""
    assert not re.search(r'[<>:"\\|?*\x00-\x1f]|^/|\.\./', name), f"{where}: {name}"
    _CHECKS[name.rpartition(".")[2]](content, f"{where}: {name}")
