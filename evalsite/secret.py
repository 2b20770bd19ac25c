"""The secret key, generated once and kept private in the data folder."""

import contextlib
import functools
import os
import secrets
import tempfile
from pathlib import Path


@functools.cache
def stored_secret(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder)
        with os.fdopen(descriptor, "w") as file:
            file.write(secrets.token_urlsafe(50))
        # Linking never replaces a key that another process wrote first, nor leaves half of one.
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
        Path(draft).unlink()
    return path.read_text().strip()
