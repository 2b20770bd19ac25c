"""Line-aligned files as the documents and outputs tables. A line's number is its document's key."""

from collections import Counter
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from judging.services.importing.cell_kinds import parse_key
from judging.services.importing.layout import Found
from metrics.errors import InputError, Problem
from metrics.formats.lines import read_aligned
from metrics.formats.tables import Table
from metrics.text import unify_line_ends


def system_names(found: Found) -> dict[Path, str]:
    """Each file's stem, or its whole name where stems are alike, as in ref.A and ref.B."""
    files = {path: PurePosixPath(found.name_of(path)) for path in found.references + found.systems}
    stems = Counter(file.stem for file in files.values())
    names = {
        path: parse_key(
            found.system_of.get(path) or (file.stem if stems[file.stem] == 1 else file.name)
        )
        for path, file in files.items()
    }
    if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
        cause = _("Two files would both be the system “%(name)s”.")
        raise InputError(*(Problem(cause % {"name": name}, _("Rename one.")) for name in repeated))
    return names


def read_with_source(found: Found, source: Path, encoding: str) -> tuple[Table, list[Table]]:
    names = system_names(found)
    paths = [source, *names, *filter(None, [found.parents])]
    files = dict(zip(paths, read_aligned(paths, encoding=encoding, names=found.names), strict=True))
    count = len(files[source])
    # A line that is empty in every file only parts one document from the next.
    numbers = [
        number
        for number, lines in enumerate(zip(*files.values(), strict=True), start=1)
        if any(map(str.strip, lines))
    ]
    keys = [str(number) for number in numbers]

    def column(path: Path) -> list[str]:
        return [files[path][number - 1] for number in numbers]

    columns = {"document": keys, "text": column(source)}
    if found.parents:
        # WMT's .docs files put the domain and a tab before the document's name.
        cells = [line.strip().split("\t") for line in column(found.parents)]
        columns["parent"] = [each[-1] for each in cells]
        if {len(each) for each in cells} == {2}:
            columns["domain"] = [each[0] for each in cells]
    documents = _table(found.name_of(source), numbers, columns)
    if len(numbers) < count:
        cause = _("Lines that are empty in every file are left out: %(count)d.")
        documents.warnings.append(documents.problem(cause % {"count": count - len(numbers)}))
    return documents, [
        _outputs(found.name_of(path), names[path], numbers, keys, column(path)) for path in names
    ]


def read_without_source(found: Found, documents: list[str], encoding: str) -> list[Table]:
    """Outputs for documents that are there already: a line for each, in their order."""
    names = system_names(found)
    files = dict(zip(names, read_aligned(names, encoding=encoding, names=found.names), strict=True))
    path, lines = next(iter(files.items()))
    if len(lines) != len(documents):
        cause = _("The counts differ: %(lines)d lines here, and %(documents)d documents.") % {
            "lines": len(lines),
            "documents": len(documents),
        }
        remedy = _("Give each document one line, or name the source file with --source.")
        raise InputError(Problem(cause, remedy, found.name_of(path)))
    numbers = list(range(1, len(lines) + 1))
    return [
        _outputs(found.name_of(path), names[path], numbers, documents, files[path])
        for path in names
    ]


def _outputs(file: str, name: str, numbers: list[int], keys: list[str], lines: list[str]) -> Table:
    return _table(file, numbers, {"system": [name] * len(keys), "document": keys, "text": lines})


def _table(file: str, numbers: list[int], columns: dict[str, list[str]]) -> Table:
    import pandas as pd

    columns["text"] = [unify_line_ends(line) for line in columns["text"]]
    frame = pd.DataFrame(columns, index=numbers, dtype=object)
    # These files have no columns for a message to name.
    return Table(file, frame, headings=dict.fromkeys(columns, ""))
