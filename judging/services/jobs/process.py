"""Keeping a worker running as a child of the server."""

import contextlib
import logging
import subprocess
import threading
import time
from collections.abc import Iterator

from judging.services.child_processes import start_child

logger = logging.getLogger(__name__)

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
            self.worker = start_child("django", "worker", "--attached")
        with self.worker as worker:
            return worker.wait()
