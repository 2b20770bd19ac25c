"""Files as text: UTF-8 unless the user names another encoding, and never a guess."""

import io
import os
from pathlib import Path

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.i18n import gettext as _

PathLike = str | os.PathLike[str]

# For menus. The Windows code pages hold all that Excel saves under these names, such as ①.
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp932": "Shift JIS",
    "gb18030": "GB18030",
    "cp950": "Big5",
    "utf-16": "UTF-16",
}


def encoding_remedy() -> str:
    return _(
        "Save the file as UTF-8, or name its encoding (--encoding, or encoding in campaign.toml): "
        "cp932 for Shift JIS, gb18030, cp950 for Big5, or utf-16."
    )


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        cause = _("No encoding is called “%(name)s”.") % {"name": encoding}
        remedy = _("Choose from: %(names)s.") % {"names": ", ".join(ENCODINGS)}
        raise InputError(Problem(cause, remedy)) from error


def read_bytes(path: PathLike, name: str, *, limit: int | None = None) -> bytes:
    limit = limit or limits.MAX_FILE_BYTES
    try:
        with Path(path).open("rb") as file:
            # In pieces: a pipe has no size to look at, and read(n) sets n bytes aside at once.
            size, data = os.fstat(file.fileno()).st_size, io.BytesIO()
            while max(size, data.tell()) <= limit and (piece := file.read(1 << 20)):
                data.write(piece)
    except OSError as error:
        cause = _("The file cannot be read: %(reason)s.") % {"reason": error.strerror}
        raise InputError(Problem(cause, _("Check its name and place."), str(path))) from error
    if max(size, data.tell()) > limit:
        cause = _("The file is larger than %(limit)d MB.") % {"limit": limit >> 20}
        raise InputError(Problem(cause, _("Remove what is not needed, or split the file."), name))
    return data.getvalue()


def read_text(path: PathLike, *, encoding: str | None = None, name: str = "") -> str:
    """The whole file, without its BOM and with its line ends as they are."""
    name = name or Path(path).name
    encoding = encoding or "utf-8"
    check_encoding(encoding)
    data = read_bytes(path, name)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = _("Line %(line)d is not %(encoding)s text.") % {
            "line": line,
            "encoding": ENCODINGS.get(encoding.lower(), encoding),
        }
        raise InputError(Problem(cause, encoding_remedy(), name)) from error
