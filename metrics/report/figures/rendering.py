"""From sheets to SVG and PDF files whose bytes depend on the data alone."""

import io
import tempfile
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from metrics.human.wording import language, paragraph, simulated_mark
from metrics.report.figures import matrix, overview, rows, scatter
from metrics.report.figures.figure import Figure
from metrics.report.figures.fonts import FALLBACK, Fonts
from metrics.report.figures.sheet import Drawing, Sheet
from metrics.report.material import Material, Section
from metrics.report.tables import cut_short

_KINDS = (rows.systems, matrix.matrix, rows.spreads, scatter.costs, scatter.metrics)
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "hantei", "text.parse_math": False}
# From the middle of a line down to its baseline, in ems.
_BASELINE = 0.36


def render_all(material: Material) -> list[Figure]:
    with (
        matplotlib.rc_context(),
        tempfile.TemporaryDirectory(prefix="hantei-", ignore_cleanup_errors=True) as scratch,
    ):
        # The user's own matplotlibrc must not change the files.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        fonts, font = Fonts(), Path(scratch, "figures.ttf")
        drawings: list[tuple[Section | None, Drawing]] = [
            (None, drawing) for drawing in overview.overview(material, fonts)
        ]
        drawings += [
            (section, drawing)
            for section in material.sections
            for kind in _KINDS
            for drawing in kind(material, section, fonts)
        ]
        texts = {label.text for _section, drawing in drawings for label in drawing.sheet.labels}
        # matplotlib measures a line's height on "lp".
        needed = ["lp", *(text for text in texts if not fonts.needs_fallback(text))]
        fonts.write_truetype(needed, _language_of_labels(material), font)
        figures = []
        for section, (name, title, note, sheet, automatic) in drawings:
            mark = f" ({simulated_mark()})" if material.simulated else ""
            label, slug = (f"{section.label}: ", section.slug) if section else ("", "")
            svg, pdf = _render(sheet, font, f"{label}{title}{mark}")
            figures.append(
                Figure(
                    f"{name}-{slug}" if slug else name,
                    slug,
                    automatic,
                    title,
                    paragraph([note, cut_short(section) if section else "", *sheet.notes]),
                    sheet.width,
                    sheet.top,
                    svg,
                    pdf,
                )
            )
        return figures


def _language_of_labels(material: Material) -> str:
    if language() == "en" and material.study:
        return material.study["campaign"]["language"]
    return language()


def _render(sheet: Sheet, font: Path, title: str) -> tuple[bytes, bytes]:
    figure = matplotlib.figure.Figure((sheet.width / 72, sheet.top / 72), dpi=72)
    points = Affine2D().scale(1, -1).translate(0, sheet.top)
    corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h, _ in sheet.boxes]
    fills = [box[-1] for box in sheet.boxes]
    artists: list = [PolyCollection(corners, facecolors=fills, linewidths=0)]
    for (colour, weight), lines in sheet.lines.items():
        # Thin lines, such as the grid, go under thick ones.
        artists.append(LineCollection(lines, colors=colour, linewidths=weight, zorder=1 + weight))
    for (shape, size, fill, edge), places in sheet.marks.items():
        xs, ys = zip(*places, strict=True)
        artists.append(
            Line2D(xs, ys, ls="", marker=shape, ms=size, mfc=fill, mec=edge, mew=0.6, zorder=3)
        )
    for x, y, text, size, align, colour, upright in sheet.labels:
        file = FALLBACK if sheet.fonts.needs_fallback(text) else font
        artists.append(
            Text(
                x + _BASELINE * size * upright,
                y + _BASELINE * size * (not upright),
                text,
                color=colour,
                horizontalalignment=align,
                fontproperties=FontProperties(fname=file, size=size),
                rotation=90 * upright,
                rotation_mode="anchor",
                zorder=4,
            )
        )
    for artist in artists:
        artist.set_transform(points)
        figure.add_artist(artist)
    svg, pdf = io.BytesIO(), io.BytesIO()
    FigureCanvasSVG(figure).print_svg(svg, metadata={"Title": title, "Date": None})
    FigureCanvasPdf(figure).print_pdf(pdf, metadata={"Title": title, "CreationDate": None})
    return svg.getvalue(), pdf.getvalue()
