"""Zip files, which include workbooks: opened within limits, and unpacked only into one folder."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.i18n import gettext as _

# All that zipfile raises for a damaged, encrypted or unsupported member.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
)


@contextmanager
def open_archive(file: IO[bytes], name: str) -> Iterator[zipfile.ZipFile]:
    """zipfile never gives more of a member than its stated size, so these sizes can be trusted."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        if len(members) > limits.MAX_PACKED_FILES or size > limits.MAX_UNPACKED_BYTES:
            cause = _("Unpacked, this is more than %(size)d MB or %(count)d files.") % {
                "size": limits.MAX_UNPACKED_BYTES >> 20,
                "count": limits.MAX_PACKED_FILES,
            }
            remedy = _("Remove what is not needed, or split the file.")
            raise InputError(Problem(cause, remedy, name))
        yield archive
