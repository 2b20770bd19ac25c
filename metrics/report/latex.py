"""Tables as LaTeX floats that need only booktabs."""

import re
import unicodedata
from collections.abc import Iterator

from metrics.human.wording import one_line, paragraph, simulated_mark
from metrics.i18n import gettext as _
from metrics.report.tables import Cell, ReportTable
from metrics.report.typesetting import WRAPPED_SHARE, Layout, ems, is_long, layouts, letter_rooms

_LINES_ON_A_PAGE = 36
# The ems in a line of a cell that wraps.
_WRAPPED_LINE = 8
_PARAGRAPH = rf"p{{{WRAPPED_SHARE}\linewidth}}"
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATH = {"−": "-", "↑": r"\uparrow", "↓": r"\downarrow", "†": r"\dagger", "∞": r"\infty"}
_MATH |= {"≤": r"\leq", "≥": r"\geq", "×": r"\times", "·": r"\cdot", "±": r"\pm"}
_MATH |= {"‡": r"\ddagger"}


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
    "§": r"\S{}",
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


def latex(table: ReportTable, *, simulated: bool) -> str:
    """A table that is longer or wider than a page becomes several floats."""
    parts = [(layout, rows) for layout in layouts(table) for rows in _pages(layout)]
    floats = [
        "\n".join(_float(layout, rows, simulated=simulated, is_first=not number))
        for number, (layout, rows) in enumerate(parts)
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


def _pages(layout: Layout) -> list[range]:
    rows, wrapped = layout.table.rows, layout.wrapped

    def height(row: list[Cell]) -> int:
        longest = max(ems(cell.text) * wraps for cell, wraps in zip(row, wrapped, strict=True))
        return int(longest // _WRAPPED_LINE) + 1 + any(cell.below for cell in row)

    step = max(_LINES_ON_A_PAGE // max(map(height, rows)), 1)
    return [range(start, min(start + step, len(rows))) for start in range(0, len(rows), step)]


def _float(layout: Layout, rows: range, *, simulated: bool, is_first: bool) -> Iterator[str]:
    table, wrapped = layout.table, layout.wrapped
    kinds = [
        _PARAGRAPH if wraps else "l" if place < table.text_columns else "r"
        for place, wraps in enumerate(wrapped)
    ]
    environment = "table*" if layout.is_wide else "table"
    yield rf"\begin{{{environment}}}[tp]"
    yield rf"\centering{layout.type.command}\setlength{{\tabcolsep}}{{{layout.type.padding}pt}}"
    yield rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}"
    if simulated:
        # In the tabular itself, so that it survives a rewritten caption.
        mark = rf"\textbf{{{escape(simulated_mark())}}}"
        yield rf"\multicolumn{{{len(kinds)}}}{{@{{}}l}}{{{mark}}} \\"
    yield r"\toprule"
    if any(table.groups):
        yield from _groups(table)
    yield from _lines(table.header, layout, [0] * len(kinds))
    yield r"\midrule"
    rooms = letter_rooms(table)
    for number in rows:
        if number in table.breaks and number != rows.start:
            yield r"\addlinespace"
        yield from _lines(table.rows[number], layout, rooms)
    yield r"\bottomrule"
    yield r"\end{tabular}"
    note = table.note if is_first else _("Continued.")
    yield rf"\caption{{{escape(paragraph([table.title, note]))}}}"
    if is_first:
        yield rf"\label{{tab:{table.name}}}"
    yield rf"\end{{{environment}}}"


def _groups(table: ReportTable) -> Iterator[str]:
    cells, rules, start = [], [], 1
    for label, span in table.spans:
        kind, text = (_PARAGRAPH, _breakable(label)) if is_long(label) else ("c", escape(label))
        edges = "@{}" * (start == 1), "@{}" * (start + span > len(table.header))
        cells.append(rf"\multicolumn{{{span}}}{{{kind.join(edges)}}}{{{text}}}")
        if label:
            trim = "l" if edges[1] else "lr"
            rules.append(rf"\cmidrule({trim}){{{start}-{start + span - 1}}}")
        start += span
    yield " & ".join(cells) + r" \\"
    yield "".join(rules)


def _lines(row: list[Cell], layout: Layout, rooms: list[float]) -> Iterator[str]:
    cells = []
    for place, (cell, wraps, room) in enumerate(zip(row, layout.wrapped, rooms, strict=True)):
        text = _breakable(cell.text) if wraps else _stacked(cell.text)
        text = rf"\textbf{{{text}}}" if cell.bold else text
        letters = cell.raised and rf"\textsuperscript{{{escape(cell.raised)}}}"
        if room:
            letters = rf"\makebox[{room}em][l]{{{letters}}}"
        elif letters and place >= layout.table.text_columns:
            letters = rf"\rlap{{{letters}}}"
        cells.append(text + letters)
    cells[0] = _ARGUMENT.sub("{}", cells[0])
    if not any(cell.below for cell in row):
        yield " & ".join(cells) + r" \\"
        return
    yield " & ".join(cells) + r" \\[-2pt]"
    small = (cell.below and rf"{{\scriptsize {escape(cell.below)}}}" for cell in row)
    yield " & ".join(small) + r" \\"


def _stacked(text: str) -> str:
    first, _break, second = text.partition("\n")
    if not second:
        return escape(text)
    return (
        rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{escape(first)}\\{{}}{escape(second)}\end{{tabular}}"
    )


def _breakable(text: str) -> str:
    """A long name may have no space or hyphen at which a line could end."""
    pieces = re.findall(r"\s*\S{1,12}", unicodedata.normalize("NFC", text))
    return r"\rightskip=0pt plus 1fil\relax " + r"\allowbreak{}".join(map(escape, pieces))
