"""Writing a set of files into a folder, whole or not at all, without harming anyone else's.

Files are written in full beside their places, and only then exchanged for the earlier ones by
renaming. The exchange is undone if it fails, or by the next writer if the process was killed.

A hidden list, such as `.hantei-report.json`, holds the hash of each file that was written. Only a
file that still has that hash is ever deleted.
"""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike
from metrics.i18n import gettext as _
from metrics.shortening import first_few

# Bytes, or pieces of them for a file that is too large to hold at once.
Content = bytes | Iterable[bytes]

_WORK = ".hantei-writing"
_SHOWN_NAMES = 8


class FolderError(InputError):
    """The folder cannot take the files, and is as it was."""


@dataclass(frozen=True)
class FileSet:
    """Files, by their paths within a folder, that replace the last set of the same kind there.

    A set with no kind leaves no list, and so replaces nothing. Version 0.1.0 left no list either:
    a folder that holds all of `marks` is taken for its work, and `sometimes` names what else it
    may have written. Such files are set aside, since nothing proves that they are unedited.
    """

    kind: str | None
    files: Mapping[str, Content]
    marks: Sequence[str] = ()
    sometimes: Sequence[str] = ()

    @property
    def list_name(self) -> str:
        return f".hantei-{self.kind}.json"


def write_folder(folder: PathLike, *sets: FileSet, keep: Iterable[PathLike] = ()) -> list[str]:
    """Gives remarks for the user. A file in `keep` stays as it is, or else nothing is written.

    The very first file is the last to appear, so it should be the one that readers need most.
    """
    folder = Path(folder)
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _working_in(folder) as work:
            return _replace(folder, work, sets, [Path(each) for each in keep])
    except BaseException as error:
        _remove_empty(new_folders)
        if not isinstance(error, OSError):
            raise
        raise unwritable(folder, error.strerror) from error


def unwritable(folder: PathLike, reason: object) -> FolderError:
    cause = _("The files cannot be written: %(reason)s. What was there is unchanged.")
    remedy = _("Check the folder’s permissions and the disk’s free space.")
    return FolderError(Problem(cause % {"reason": reason}, remedy, str(folder)))


def require_whole(folder: PathLike) -> None:
    """Refuses a folder whose writer was killed in the moment of exchanging its files."""
    if Path(folder, _WORK, "moves.json").exists():
        cause = _("Hantei has not finished writing this folder, so some of its files are missing.")
        raise InputError(Problem(cause, _("Run the command that wrote it again."), str(folder)))


@contextlib.contextmanager
def _working_in(folder: Path) -> Iterator[Path]:
    work = folder / _WORK
    work.mkdir(exist_ok=True)
    with (work / "lock").open("ab") as lock:
        if not _has_locked(lock.fileno(), work / "lock"):
            cause = _("Another command is writing to this folder.")
            raise FolderError(Problem(cause, _("Try again in a moment."), str(folder)))
        _undo_and_clear(folder, work)
        try:
            yield work
        finally:
            _undo_and_clear(folder, work)
            # While it is locked, so that nobody locks a file that is about to go. Windows refuses.
            with contextlib.suppress(OSError):
                (work / "lock").unlink()
                work.rmdir()


def _has_locked(descriptor: int, path: Path) -> bool:
    # Here, so that importing a report's writer does not load Django.
    from django.core.files import locks

    try:
        is_locked = locks.lock(descriptor, locks.LOCK_EX | locks.LOCK_NB)
    except OSError:
        # A cluster's file system may have no locks, which is no reason to write nothing.
        return True
    return is_locked and path.exists() and os.path.samestat(os.fstat(descriptor), path.stat())


def _replace(folder: Path, work: Path, sets: Sequence[FileSet], keep: list[Path]) -> list[str]:
    own, doubtful = _earlier_files(folder, sets, keep)
    arriving: list[str] = []
    for each in sets:
        hashes = {name: _write(work / "new" / name, text) for name, text in each.files.items()}
        arriving += hashes
        if each.kind:
            _write(work / "new" / each.list_name, json.dumps(hashes, indent=1).encode())
            arriving.append(each.list_name)
    aside = next(name for n in count(1) if not (folder / (name := f"set-aside-{n}")).exists())
    moves = [
        *((name, f"{_WORK}/old/{name}") for name in own),
        *((name, f"{aside}/{name}") for name in doubtful),
        *((f"{_WORK}/new/{name}", name) for name in reversed(arriving)),
    ]
    _write(work / "moves.part", json.dumps(moves).encode())
    (work / "moves.part").replace(work / "moves.json")
    for source, target in moves:
        _move(folder, source, target)
    (work / "moves.json").unlink()
    if not doubtful:
        return []
    names = first_few(doubtful, _SHOWN_NAMES)
    remark = _("Earlier files that may have been edited were moved to %(folder)s: %(names)s.")
    return [remark % {"folder": folder / aside, "names": names}]


def _earlier_files(
    folder: Path, sets: Sequence[FileSet], keep: list[Path]
) -> tuple[list[str], list[str]]:
    """Those that are as Hantei wrote them, and those that someone may have edited."""
    own, doubtful, problems = [], [], []
    for each in sets:
        hashes = _listed(folder, each)
        is_unlisted = not hashes and each.marks and all((folder / n).exists() for n in each.marks)
        for name in dict.fromkeys([*each.files, *hashes, *(each.sometimes if is_unlisted else ())]):
            if not (path := folder / name).exists():
                continue
            is_kept = any(path.samefile(other) for other in keep)
            if is_kept or not path.is_file() or not (is_unlisted or name in hashes):
                if name in each.files:
                    cause = _("The results would overwrite this file.")
                    problems.append(Problem(cause, _("Choose another folder."), str(path)))
            elif name in hashes and hashes[name] == _hash(path):
                own.append(name)
            else:
                doubtful.append(name)
        if each.kind and (folder / each.list_name).exists():
            own.append(each.list_name)
    if problems:
        raise FolderError(*problems)
    return own, doubtful


def _listed(folder: Path, files: FileSet) -> dict[str, str]:
    """A damaged list proves nothing, and none can speak for a file outside its folder."""
    try:
        hashes = dict(json.loads((folder / files.list_name).read_bytes()))
        return {name: digest for name, digest in hashes.items() if _is_within(name)}
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _is_within(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: Content) -> str:
    digest = hashlib.sha256()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for piece in [content] if isinstance(content, bytes) else content:
            digest.update(piece)
            file.write(piece)
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()


def _move(folder: Path, source: str, target: str) -> None:
    (folder / target).parent.mkdir(parents=True, exist_ok=True)
    (folder / source).rename(folder / target)
    _remove_empty(folder / each for each in Path(source).parents[:-1])


def _undo_and_clear(folder: Path, work: Path) -> None:
    if (record := work / "moves.json").exists():
        for source, target in reversed(json.loads(record.read_bytes())):
            was_moved = (folder / target).exists() and not (folder / source).exists()
            if was_moved and _is_within(source) and _is_within(target):
                _move(folder, target, source)
        record.unlink()
    (work / "moves.part").unlink(missing_ok=True)
    for name in ("new", "old"):
        shutil.rmtree(work / name, ignore_errors=True)


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
