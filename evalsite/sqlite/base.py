"""Django's SQLite backend, with files that only their owner can read.

SQLite would make them readable by everyone, and the data folder may be open to others.
"""

import contextlib
import stat
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not str(name := conn_params["database"]).startswith("file:"):
            _make_private(Path(name))
        return super().get_new_connection(conn_params)


def _make_private(database: Path) -> None:
    # Only a new file is opened here: closing any descriptor of it would drop SQLite's locks.
    with contextlib.suppress(OSError):
        database.touch(mode=0o600, exist_ok=False)
    for ending in ("", "-wal", "-shm"):
        file = database.with_name(database.name + ending)
        with contextlib.suppress(OSError):
            # A file that is closed to others but open to its group was set so on purpose.
            if file.stat().st_mode & stat.S_IRWXO:
                file.chmod(0o600)
