"""Reaching a SQLite database in a folder that cannot be written, such as a disk's snapshot."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.db import connection
from django.utils.translation import gettext as _

from metrics.errors import InputError, Problem


@contextlib.contextmanager
def readable_database() -> Iterator[None]:
    """Lets the block read the database. SQLite usually needs to make files beside it even for that.

    Where a server has made those files, they are shared. Otherwise a private copy is read.
    """
    name = connection.settings_dict["NAME"]
    path = Path(name)
    if connection.vendor != "sqlite" or not path.exists() or os.access(path.parent, os.W_OK):
        yield
        return
    with contextlib.ExitStack() as stack:
        if all(_beside(path, ending).exists() for ending in ("-wal", "-shm")):
            connection.settings_dict["NAME"] = f"{path.as_uri()}?mode=ro"
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hantei-"))
            connection.settings_dict["NAME"] = _copy(path, Path(folder))
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = name


def _copy(database: Path, folder: Path) -> Path:
    before = _versions(database)
    for file in before:
        shutil.copyfile(file, folder / file.name)
    if _versions(database) != before:
        cause = _("The database changed while it was being copied.")
        raise InputError(Problem(cause, _("Try again in a moment."), str(database)))
    return folder / database.name


def _versions(database: Path) -> dict[Path, tuple[int, int]]:
    files = [each for each in (database, _beside(database, "-wal")) if each.exists()]
    return {each: (each.stat().st_size, each.stat().st_mtime_ns) for each in files}


def _beside(database: Path, ending: str) -> Path:
    return database.with_name(database.name + ending)
