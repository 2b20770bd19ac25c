"""Items and backgrounds from the files that `score` is given."""

from collections.abc import Sequence
from pathlib import Path

from metrics.automatic.items import Item, align
from metrics.errors import InputError, Problem
from metrics.formats.lines import read_aligned, read_lines
from metrics.formats.tables import TABLE_SUFFIXES, read_table
from metrics.i18n import gettext as _


def read_items(
    outputs: Sequence[Path],
    references: Sequence[Path],
    *,
    source: Path | None = None,
    parents: Path | None = None,
    encoding: str | None = None,
) -> list[Item]:
    """An item for each line, keyed by its number. Systems and references are named by file."""
    paths = list(dict.fromkeys([*references, *outputs, *filter(None, [source, parents])]))
    lines = dict(zip(paths, read_aligned(paths, encoding=encoding), strict=True))
    if not lines[paths[0]]:
        raise InputError(Problem(_("The files have no lines."), file=str(paths[0])))
    _check_distinct(outputs, references)
    return align(
        {path.stem: lines[path] for path in outputs},
        {_reference_name(path, outputs, references): lines[path] for path in references},
        sources=lines[source] if source else None,
        parents=[line.strip() for line in lines[parents]] if parents else None,
    )


def read_background(path: Path, encoding: str | None = None) -> list[str]:
    """The texts of a documents table, or the lines of any other file."""
    if path.suffix.lower() in TABLE_SUFFIXES:
        return list(read_table(path, required=["text"], encoding=encoding).frame["text"])
    return read_lines(path, encoding=encoding)


def _reference_name(path: Path, outputs: Sequence[Path], references: Sequence[Path]) -> str:
    """A reference has a system's name exactly when it is that system's file."""
    for output in outputs:
        if output.samefile(path):
            return output.stem
    if sum(each.stem == path.stem for each in (*outputs, *references)) == 1:
        return path.stem
    name = path.as_posix()
    return f"./{name}" if any(name == each.stem for each in (*outputs, *references)) else name


def _check_distinct(outputs: Sequence[Path], references: Sequence[Path]) -> None:
    problems = []
    for paths in (outputs, references):
        for number, path in enumerate(paths):
            if any(path.samefile(earlier) for earlier in paths[:number]):
                problems.append(
                    Problem(_("The file is given twice."), _("Give it once."), str(path))
                )
            elif paths is outputs and any(path.stem == each.stem for each in paths[:number]):
                cause = _("Another file also gives the system name “%(name)s”.")
                remedy = _("A system is named after its file, so rename one of them.")
                problems.append(Problem(cause % {"name": path.stem}, remedy, str(path)))
    if problems:
        raise InputError(*problems)
