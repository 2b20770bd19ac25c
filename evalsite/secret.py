"""The secret key, generated once and kept private in the data folder."""

import functools
import os
import secrets
from pathlib import Path

from django.core.files import locks


@functools.cache
def stored_secret(folder: Path) -> str:
    path = folder / "secret-key"
    if path.exists() and (key := path.read_text().strip()):
        return key
    # An empty file counts as none: a full disk or a set-up script can leave one.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.chmod(0o600)
    with path.open("r+") as file:
        # Of two processes that start together, the second reads the key that the first wrote.
        locks.lock(file, locks.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_urlsafe(50))
            file.flush()
            os.fsync(file.fileno())
    return key
