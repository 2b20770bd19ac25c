"""Everything that follows from an analysis, written into a folder."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from metrics.correlation import relate_scores
from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike
from metrics.formats.writing import csv_bytes
from metrics.human import Analysis
from metrics.human.wording import simulated_mark
from metrics.i18n import gettext as _
from metrics.report import automatic, excluded, tables
from metrics.report.figures import draw_figures
from metrics.report.latex import latex
from metrics.report.markdown import datasheet_markdown, methods_markdown
from metrics.report.material import Material
from metrics.report.methods import methods
from metrics.report.page import page
from metrics.report.study import Study
from metrics.report.workbook import workbook

# What one run may write and the next not.
_SOMETIMES = (
    *("report.html", "figures/*.pdf", "figures/*.svg", "tables/*.tex"),
    *("system_scores.csv", "score_comparisons.csv", "correlations.csv", "*_with_excluded.csv"),
)


@dataclass(frozen=True)
class Written:
    """`files` are paths within the folder. `notes` is what a reader of the results must know."""

    files: list[str]
    notes: list[str]


def write_report(
    analysis: Analysis,
    folder: PathLike,
    *,
    scores: pd.DataFrame | None = None,
    study: Study | None = None,
    tables_only: bool = False,
    keep: Iterable[PathLike] = (),
) -> Written:
    """Writes in the active language. The same arguments give the same bytes.

    `scores` is a table such as scores.csv, and `study` the content of study.json. `tables_only`
    skips the figures and the page. If a file in `keep` would be overwritten, nothing is written.
    """
    folder, related = Path(folder), None
    if scores is not None and len(scores) and analysis.compares_systems:
        related = relate_scores(scores, analysis, seed=analysis.facts["seed"])
    material = Material(analysis, study, related)
    notes = [*analysis.notes, *(related.notes if related else [])]
    files = {
        # A file from elsewhere may hold half of a surrogate pair, which has no UTF-8.
        name: content.encode(errors="replace") if isinstance(content, str) else content
        for name, content in _files(material, notes, tables_only)
    }
    existing = [folder / name for name in files if (folder / name).exists()]
    if lost := [path for path in keep if any(each.samefile(path) for each in existing)]:
        cause, remedy = _("The results would overwrite this file."), _("Choose another folder.")
        raise InputError(*(Problem(cause, remedy, str(path)) for path in lost))
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return Written(list(files), [*notes, *_about_leftovers(folder, files)])


def _files(
    material: Material, notes: list[str], tables_only: bool
) -> Iterator[tuple[str, str | bytes]]:
    frames = material.analysis.tables() | (material.scores.tables() if material.scores else {})
    if with_excluded := material.analysis.with_excluded:
        frames |= with_excluded.tables()
    yield from ((name, csv_bytes(frame)) for name, frame in frames.items())
    marks = [simulated_mark()] if material.simulated else []
    yield "results.xlsx", workbook(frames, [*marks, material.analysis.population, *notes])
    for table in _for_a_paper(material):
        if table:
            yield f"tables/{table.name}.tex", latex(table, simulated=material.simulated)
    paragraphs = methods(material)
    yield "methods.txt", "\n\n".join(paragraphs) + "\n"
    yield "methods.md", methods_markdown(paragraphs)
    yield "datasheet.md", datasheet_markdown(material)
    if not tables_only:
        figures = draw_figures(material)
        for figure in figures:
            yield f"figures/{figure.name}.pdf", figure.pdf
            yield f"figures/{figure.name}.svg", figure.svg
        yield "report.html", page(material, figures)


def _for_a_paper(material: Material) -> Iterator[tables.Table | None]:
    yield from tables.own_tables(material)
    for section in material.sections:
        yield tables.results_table(material, section)
        yield tables.comparisons_table(material, section)
        if material.scores:
            yield from automatic.score_tables(material, section)
            yield automatic.correlations_table(material, section)
    yield from excluded.tables(material)
    yield tables.agreement_table(material)


def _about_leftovers(folder: Path, written: Iterable[str]) -> Iterator[str]:
    """They may be the user's own, so they are named and not deleted."""
    found = {path.relative_to(folder).as_posix() for p in _SOMETIMES for path in folder.glob(p)}
    if left := sorted(found - set(written)):
        yield _(
            "The folder also holds files that this run did not write, which may be out of date: "
            "%(names)s."
        ) % {"names": ", ".join(left[:8]) + (", …" if len(left) > 8 else "")}
