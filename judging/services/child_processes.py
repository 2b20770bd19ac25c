"""The server's child processes, which run at low priority and never outlive it.

Each is tied to the server by a pipe. The server holds the only writing end and writes nothing.
However the server ends, the system closes that end, and the child reads the end of the file.
"""

import contextlib
import os
import subprocess
import sys
import threading
from typing import Any

from django.conf import settings

# Not the lowest: while a child waits for a processor, it may be holding SQLite's write lock.
_NICENESS = 5


def start_child(
    module: str, *arguments: str, variables: dict[str, str] | None = None, **options: Any
) -> "subprocess.Popen[bytes]":
    """Runs `python -m module`, which must call `end_with_server`. `options` are Popen's."""
    # -P and the server's own path: a file such as metrics.py in the current folder is not Hantei.
    command = [sys.executable, "-P", "-m", module, *arguments]
    environment = {
        # One thread for numpy, so that the other processors are left to the judges.
        "OMP_NUM_THREADS": "1",
        **os.environ,
        "PYTHONPATH": os.pathsep.join(sys.path),
        "HANTEI_DATA": str(settings.HANTEI_DATA),
        "HANTEI_URL": settings.HANTEI_URL,
        **(variables or {}),
    }
    options |= {"stdin": subprocess.PIPE, "env": environment}
    # In a group of its own, Ctrl+C reaches the server alone, which then stops the child.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(command, creationflags=flags, **options)
    child = subprocess.Popen(command, process_group=0, **options)
    with contextlib.suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + _NICENESS)
    return child


def end_with_server() -> None:
    """The child's half. Its work can be cut off at any point, so it ends without ceremony."""
    # On Windows, loading numpy hangs while another thread is reading standard input itself.
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        with contextlib.suppress(OSError):
            os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
