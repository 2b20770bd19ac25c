"""The worker as a child of the server, tied to it by a pipe.

The server holds the only writing end and writes nothing. However the server ends, the system
closes that end, and the worker reads the end of the file.
"""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from django.conf import settings

logger = logging.getLogger(__name__)

# Not the lowest: while a worker waits for a processor, it may be holding SQLite's write lock.
_NICENESS = 5
_LONGEST_WAIT = 30


@contextlib.contextmanager
def attached_worker() -> Iterator[None]:
    """Keeps a worker running for the length of the block, without waiting for it to start."""
    keeper = _Keeper()
    keeper.start()
    try:
        yield
    finally:
        keeper.stop()


def end_with_server() -> None:
    """The worker's half. A job can be cut off at any point, so it ends without ceremony."""
    # On Windows, loading numpy hangs while another thread is reading standard input itself.
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        with contextlib.suppress(OSError):
            os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class _Keeper(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.stopping = threading.Event()
        self.changing = threading.Lock()
        self.worker: subprocess.Popen[bytes] | None = None

    def run(self) -> None:
        wait = 0.5
        while True:
            started = time.monotonic()
            try:
                reason = f"exit status {self._run_worker()}"
            except OSError as error:
                reason = str(error)
            if time.monotonic() - started > _LONGEST_WAIT:
                wait = 0.5
            if self.stopping.wait(wait):
                return
            logger.warning("The worker stopped (%s). Starting another.", reason)
            wait = min(2 * wait, _LONGEST_WAIT)

    def stop(self) -> None:
        with self.changing:
            self.stopping.set()
            if self.worker:
                self.worker.kill()
        self.join()

    def _run_worker(self) -> int | None:
        with self.changing:
            if self.stopping.is_set():
                return None
            self.worker = _spawn()
        with self.worker as worker:
            return worker.wait()


def _spawn() -> "subprocess.Popen[bytes]":
    # -P and the server's own path: a file such as metrics.py in the current folder is not Hantei.
    command = [sys.executable, "-P", "-m", "django", "worker", "--attached"]
    environment = {
        # One thread for numpy, so that a job leaves the other processors to the judges.
        "OMP_NUM_THREADS": "1",
        **os.environ,
        "PYTHONPATH": os.pathsep.join(sys.path),
        "HANTEI_DATA": str(settings.HANTEI_DATA),
        "HANTEI_URL": settings.HANTEI_URL,
    }
    # In a group of its own, Ctrl+C reaches the server alone, which then stops the worker.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, env=environment, creationflags=flags
        )
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, process_group=0)
    with contextlib.suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + _NICENESS)
    return worker
