"""Tables as LaTeX floats that need only booktabs."""

import re
import unicodedata
from collections.abc import Iterator

from metrics.human.wording import one_line, paragraph, simulated_mark
from metrics.i18n import gettext as _
from metrics.report.tables import Cell, Table

_LINES_ON_A_PAGE = 36
_CHARACTERS_IN_A_COLUMN = 52
_LONGEST_UNBROKEN_TEXT = 36
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATH = {"−": "-", "↑": r"\uparrow", "↓": r"\downarrow", "†": r"\dagger", "∞": r"\infty"}
_MATH |= {"≤": r"\leq", "≥": r"\geq", "×": r"\times", "·": r"\cdot", "±": r"\pm"}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return "\\" + (name.title() if letter.isupper() else name.lower())


_ESCAPES = {
    **{each: "\\" + each for each in "#$%&_{}"},
    **{each: f"${command}$" for each, command in _MATH.items()},
    **{each: f"${_greek(each)}$" for each in _GREEK},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # LaTeX's default encoding has a straight quotation mark only in its typewriter font.
    '"': r"\texttt{\char34}",
}
_LIGATURE = re.compile(r"([-',])(?=\1)")
# As it comes, pdfLaTeX knows common punctuation, and the Latin letters but for these.
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\u017e–—‘’“”…]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]")
# After the command that ends a row or draws a rule, these would be read as its arguments.
_ARGUMENT = re.compile(r"^(?=\s*[\[*])")


def escape(text: str) -> str:
    composed = unicodedata.normalize("NFC", one_line(text))
    return _LIGATURE.sub(r"\1{}", "".join(_ESCAPES.get(each, each) for each in composed))


def latex(table: Table, *, simulated: bool) -> str:
    """A table that is longer than a page becomes several floats."""
    tallest = max(map(_height, table.rows))
    step, size = max(_LINES_ON_A_PAGE // tallest, 1), len(table.rows)
    floats = [
        "\n".join(_float(table, range(start, min(start + step, size)), simulated))
        for start in range(0, size, step)
    ]
    # LaTeX can keep only so many floats waiting.
    body = ("\n\\clearpage\n" if len(floats) > 2 else "\n").join(floats)
    needs = [_("This table needs %(command)s.") % {"command": r"\usepackage{booktabs}"}]
    if _BEYOND_PDFLATEX.search(body):
        needs.append(
            _(
                "It has characters that pdfLaTeX does not know. Use XeLaTeX or LuaLaTeX with a "
                "font that has them: for Japanese or Chinese, the package xeCJK or luatexja."
            )
        )
    return "".join(f"% {line}\n" for line in needs) + body + "\n"


def _width(text: str) -> int:
    """In Latin letters, of which two fit in a Chinese character."""
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def _height(row: list[Cell]) -> int:
    longest = max(_width(cell.text) for cell in row)
    lines = longest // 16 + 1 if longest > _LONGEST_UNBROKEN_TEXT else 1
    return lines + any(cell.below for cell in row)


def _float(table: Table, rows: range, simulated: bool) -> Iterator[str]:
    columns = list(zip(table.header, *table.rows, strict=True))
    widths = [max(max(_width(c.text), _width(c.below) * 0.8) for c in column) for column in columns]
    wrapped = [width > _LONGEST_UNBROKEN_TEXT for width in widths]
    kinds = [
        r"p{0.25\linewidth}" if wraps else "l" if place < table.text_columns else "r"
        for place, wraps in enumerate(wrapped)
    ]
    wide = sum(widths) + 2 * len(widths) > _CHARACTERS_IN_A_COLUMN
    environment = "table*" if wide else "table"
    yield rf"\begin{{{environment}}}[tp]"
    yield r"\centering\small\setlength{\tabcolsep}{4pt}"
    yield rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}"
    if simulated:
        # In the tabular itself, so that it survives a rewritten caption.
        mark = rf"\textbf{{{escape(simulated_mark())}}}"
        yield rf"\multicolumn{{{len(kinds)}}}{{@{{}}l}}{{{mark}}} \\"
    yield r"\toprule"
    yield from _lines(table.header, wrapped, [0] * len(kinds))
    yield r"\midrule"
    raised = [0] * table.text_columns + table.raised_widths[table.text_columns :]
    for number in rows:
        if number in table.breaks and number != rows.start:
            yield r"\addlinespace"
        yield from _lines(table.rows[number], wrapped, raised)
    yield r"\bottomrule"
    yield r"\end{tabular}"
    note = _("Continued.") if rows.start else table.note
    yield rf"\caption{{{escape(paragraph([table.title, note]))}}}"
    if not rows.start:
        yield rf"\label{{tab:{table.name}}}"
    yield rf"\end{{{environment}}}"


def _lines(row: list[Cell], wrapped: list[bool], raised: list[float]) -> Iterator[str]:
    cells = []
    for cell, wraps, room in zip(row, wrapped, raised, strict=True):
        text = _breakable(cell.text) if wraps else escape(cell.text)
        letters = cell.raised and rf"\textsuperscript{{{escape(cell.raised)}}}"
        cells.append(text + (rf"\makebox[{room}em][l]{{{letters}}}" if room else letters))
    cells[0] = _ARGUMENT.sub("{}", cells[0])
    if not any(cell.below for cell in row):
        yield " & ".join(cells) + r" \\"
        return
    yield " & ".join(cells) + r" \\[-2pt]"
    small = (cell.below and rf"{{\scriptsize {escape(cell.below)}}}" for cell in row)
    yield " & ".join(small) + r" \\"


def _breakable(text: str) -> str:
    """A long name may have no space or hyphen at which a line could end."""
    pieces = re.findall(r"\s*\S{1,12}", unicodedata.normalize("NFC", text))
    return r"\rightskip=0pt plus 1fil\relax " + r"\allowbreak{}".join(map(escape, pieces))
