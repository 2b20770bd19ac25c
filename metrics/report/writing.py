"""Everything that follows from an analysis, written into a folder."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from metrics.correlation import relate_scores
from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike
from metrics.human import Analysis
from metrics.i18n import gettext as _
from metrics.report.files import report_files
from metrics.report.material import Material
from metrics.report.study import Study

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
        for name, content in report_files(material, notes, tables_only)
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


def _about_leftovers(folder: Path, written: Iterable[str]) -> Iterator[str]:
    """They may be the user's own, so they are named and not deleted."""
    found = {path.relative_to(folder).as_posix() for p in _SOMETIMES for path in folder.glob(p)}
    if left := sorted(found - set(written)):
        yield _(
            "The folder also holds files that this run did not write, which may be out of date: "
            "%(names)s."
        ) % {"names": ", ".join(left[:8]) + (", …" if len(left) > 8 else "")}
