"""Zip files, which include workbooks: opened within limits, and unpacked only into one folder."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.formats.cells import shorten
from metrics.formats.decoding import read_bytes
from metrics.i18n import gettext as _

# All that zipfile raises for a damaged, encrypted or unsupported member.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
)
_NAME_IS_UTF8 = 0x800
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def open_archive(file: IO[bytes], name: str) -> Iterator[zipfile.ZipFile]:
    """zipfile never gives more of a member than its stated size, so these sizes can be trusted."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        if len(members) > limits.MAX_PACKED_FILES or size > limits.MAX_UNPACKED_BYTES:
            raise limits.too_large_unpacked(name)
        # With bzip2 or LZMA, zipfile holds all that a piece unpacks to before it cuts it to size.
        if any(member.compress_type not in _METHODS for member in members):
            raise zipfile.BadZipFile(_("it is not compressed in the usual way (deflate)"))
        yield archive


def is_litter(name: str) -> bool:
    """Whether macOS, Windows or an open spreadsheet made this file or folder."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def unpack(path: Path, folder: Path, *, encoding: str = "") -> None:
    """Writes a zip's files, less its litter, under `folder`. Links become ordinary files."""
    with open_zip(path, path.name, encoding=encoding) as (archive, members):
        for name, member in members.items():
            # Some disks take two names that differ in case for one.
            if (folder / name).exists():
                raise _twice(name, path.name)
            member.filename = name
            archive.extract(member, folder)


@contextmanager
def open_zip(
    path: Path, name: str, *, encoding: str = ""
) -> Iterator[tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]]:
    """A zip, and its files less its litter, by their names with forward slashes."""
    data = read_bytes(path, name)
    try:
        with open_archive(io.BytesIO(data), name) as archive:
            members = {}
            for member in archive.infolist():
                # Read the Windows way, a name shows its backslashes and drive letters too.
                inner = PureWindowsPath(_member_name(member, encoding))
                if inner.anchor or ".." in inner.parts:
                    cause = _("“%(name)s” points outside the zip.") % {"name": shorten(str(inner))}
                    raise InputError(Problem(cause, _("Zip the folder again."), name))
                is_folder = member.filename.endswith(("/", "\\"))
                if is_folder or any(map(is_litter, inner.parts)):
                    continue
                if inner.as_posix() in members:
                    raise _twice(inner.name, name)
                members[inner.as_posix()] = member
            yield archive, members
    except InputError:
        raise
    except DAMAGE as error:
        reason = getattr(error, "strerror", None) or shorten(str(error))
        cause = _("The zip cannot be unpacked: %(reason)s.") % {"reason": reason}
        remedy = _("Zip the folder again, without a password.")
        raise InputError(Problem(cause, remedy, name)) from error


def _twice(member: str, name: str) -> InputError:
    cause = _("The zip holds “%(name)s” twice.") % {"name": shorten(member)}
    return InputError(Problem(cause, _("Zip the folder again."), name))


def _member_name(member: zipfile.ZipInfo, encoding: str) -> str:
    """macOS writes names in UTF-8 and Windows in its code page, and neither says so."""
    if not member.flag_bits & _NAME_IS_UTF8:
        for each in ("utf-8", encoding or "cp437"):
            with suppress(UnicodeError):
                return member.orig_filename.encode("cp437").decode(each)
    return member.filename
