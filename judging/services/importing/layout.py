"""Which files a campaign has: in a folder, a zip, one workbook, or named one by one."""

import difflib
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from judging.services.importing.tables import TABLES
from metrics.errors import InputError, Problem, suggest
from metrics.formats.archives import is_litter, unpack
from metrics.formats.decoding import PathLike
from metrics.formats.folders import require_whole
from metrics.formats.tables import TABLE_SUFFIXES, column_name, sheet_names

SETTINGS_FILE = "campaign.toml"

# Those that cannot be read are included, so that they are refused and not passed over.
TABLE_LIKE = (*TABLE_SUFFIXES, ".json", ".ndjson", ".xlsm", ".xls", ".ods", ".numbers")
REFERENCE_FILE = re.compile(r"ref(erences?)?([-_.\d].*|[a-z](\..*)?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """What the files do not say of themselves. A file or sheet goes by its `TablePreview.label`."""

    encoding: str = ""
    # label → the table that it holds, or "" to leave it out
    tables: Mapping[str, str] = field(default_factory=dict)
    # label → heading → column, or "" to leave it out
    renames: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Whether the other columns of the documents table are systems' outputs.
    wide: bool = False
    # label → the system of an outputs table that has no column for it
    system_of: Mapping[str, str] = field(default_factory=dict)
    # Line-aligned files. `systems` is a folder with a file for each.
    source: PathLike | None = None
    references: Sequence[PathLike] = ()
    systems: PathLike | None = None
    parents: PathLike | None = None


@dataclass(frozen=True)
class TableFile:
    label: str
    path: Path
    sheet: str | None
    # "" for a file or sheet that is none of the tables.
    table: str


@dataclass
class Found:
    settings: Path | None = None
    tables: list[TableFile] = field(default_factory=list)
    source: Path | None = None
    references: list[Path] = field(default_factory=list)
    systems: list[Path] = field(default_factory=list)
    parents: Path | None = None
    # Tables that several files claim to be.
    disputed: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    # The user's names for line-aligned files that are kept under other ones.
    names: dict[Path, str] = field(default_factory=dict)
    # The systems of line-aligned files, where they are not to be named after their files.
    system_of: dict[Path, str] = field(default_factory=dict)

    def name_of(self, path: Path) -> str:
        return self.names.get(path, path.name)

    def holding(self, table: str) -> list[TableFile]:
        return [each for each in self.tables if each.table == table]


@contextmanager
def find_files(path: PathLike | Found | None, layout: Layout) -> Iterator[Found]:
    """The files of a zip last as long as the block."""
    if isinstance(path, Found):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="hantei-") as scratch:
        entries = _entries(Path(path), Path(scratch), layout.encoding) if path is not None else []
        found = Found()
        for entry in entries:
            if entry.name.lower() == SETTINGS_FILE:
                found.settings = entry
            elif entry.is_file():
                try:
                    found.tables += _tables_in(entry, layout, alone=entry == Path(path or ""))
                except InputError as error:
                    found.problems += error.problems
        _find_aligned(found, entries, layout)
        _check_tables(found, layout)
        yield found


def _listing(folder: Path) -> list[Path]:
    require_whole(folder)
    try:
        return sorted(entry for entry in folder.iterdir() if not is_litter(entry.name))
    except OSError as error:
        cause = _("The folder cannot be read: %(reason)s.") % {"reason": error.strerror}
        raise InputError(Problem(cause, _("Check its name and place."), str(folder))) from error


def _entries(path: Path, scratch: Path, encoding: str) -> list[Path]:
    """What the campaign's folder holds, found inside a zip and inside folders that only wrap it."""
    if path.name.lower() == SETTINGS_FILE and path.is_file():
        path = path.parent
    entries = [path] if path.is_file() else _listing(path)
    unpacked = False
    while len(entries) == 1:
        if entries[0].is_dir() and entries[0].name.lower() not in ("systems", "references"):
            entries = _listing(entries[0])
        elif entries[0].suffix.lower() == ".zip" and not unpacked:
            unpack(entries[0], scratch, encoding=encoding)
            entries, unpacked = _listing(scratch), True
        else:
            break
    return entries


def _tables_in(path: Path, layout: Layout, *, alone: bool) -> list[TableFile]:
    def entry(label: str, name: str, sheet: str | None = None) -> TableFile:
        name = column_name(name)
        return TableFile(label, path, sheet, layout.tables.get(label, name * (name in TABLES)))

    whole = entry(path.name, path.stem)
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm") and path.name not in layout.tables:
        sheets = [entry(f"{path.name} [{title}]", title, title) for title in sheet_names(path)]
        named = {each.table for each in sheets} - {""}
        if len(named) > 1 or (not whole.table and (named or len(sheets) > 1)):
            return sheets
    if alone and not whole.table and path.name not in layout.tables and suffix in TABLE_LIKE:
        return [TableFile(path.name, path, None, "documents")]
    # Excel gives its tab-separated files the ending .txt.
    return [whole] if suffix in TABLE_LIKE or (whole.table and suffix == ".txt") else []


def _find_aligned(found: Found, entries: list[Path], layout: Layout) -> None:
    """Files named in `layout` come first. A folder with no documents table is searched too."""
    if found.holding("documents"):
        entries = []
    folders = {entry.name.lower(): entry for entry in entries if entry.is_dir()}
    texts = [each for each in entries if each.is_file() and each.suffix.lower() not in TABLE_LIKE]

    def only(given: PathLike | None, *stems: str) -> Path | None:
        if given:
            return Path(given)
        matches = [each for each in texts if each.name.lower().partition(".")[0] in stems]
        if len(matches) > 1:
            found.problems.append(_rivals([each.name for each in matches], stems[0]))
        return matches[0] if matches else None

    def files_in(folder: Path | None) -> list[Path]:
        return [each for each in _listing(folder) if each.is_file()] if folder else []

    found.source = only(layout.source, "source", "src")
    found.parents = only(layout.parents, "parents")
    found.references = [Path(each) for each in layout.references] or [
        *(each for each in texts if REFERENCE_FILE.fullmatch(each.name)),
        *files_in(folders.get("references")),
    ]
    systems = Path(layout.systems) if layout.systems else folders.get("systems")
    others = {each.resolve() for each in (found.source, found.parents, *found.references) if each}
    found.systems = [each for each in files_in(systems) if each.resolve() not in others]
    if systems and not found.systems:
        cause = _("The folder holds no system’s file.")
        found.problems.append(Problem(cause, _("Put a file there for each system."), systems.name))
    if found.parents and not found.source:
        cause = _("Parents belong to the lines of a source file, and none is given.")
        found.problems.append(
            Problem(cause, _("Name the source file with --source."), found.parents.name)
        )
    if found.source:
        used = others | {each.resolve() for each in found.systems + [t.path for t in found.tables]}
        cause = _("This is not the source, a reference or in the systems folder, and is left out.")
        found.warnings += [
            Problem(cause, "", each.name)
            for each in texts
            if each.suffix.lower() == ".txt"
            and each.resolve() not in used
            and column_name(each.stem) not in ("readme", "license")
        ]


def _check_tables(found: Found, layout: Layout) -> None:
    for each in found.tables:
        if each.table and each.table not in TABLES:
            cause = _("No table is called “%(name)s”.") % {"name": each.table}
            found.problems.append(Problem(cause, suggest(each.table, TABLES), each.label))
        elif not each.table and each.label not in layout.tables:
            name = column_name(each.sheet or each.path.stem)
            remedy = suggest(name, TABLES) if difflib.get_close_matches(name, TABLES) else ""
            cause = _("This has none of the tables’ names, and is left out.")
            found.warnings.append(Problem(cause, remedy, each.label))
    for name in TABLES:
        # Files that the user has assigned to one table are read together. Otherwise a second file
        # is more likely an old copy.
        labels = [each.label for each in found.holding(name) if each.label not in layout.tables]
        if name == "documents" and found.source:
            labels.append(found.source.name)
        if len(labels) > 1:
            found.problems.append(_rivals(labels, name))
            found.disputed.add(name)


def _rivals(labels: list[str], table: str) -> Problem:
    cause = _("More than one file holds “%(table)s”: %(files)s.")
    return Problem(cause % {"table": table, "files": ", ".join(labels)}, _("Keep one of them."))
