"""Telling how far a long run has come."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO, Any

from metrics.i18n import gettext as _

SECONDS_BEFORE_BAR = 1.0
SECONDS_BETWEEN_LINES = 10.0


class ProgressDisplay(AbstractContextManager):
    """A `Progress` that shows a bar on a terminal, or a line now and then in a log.

    A short run shows nothing, and does not pay for loading rich.
    """

    def __init__(self, stream: IO[str], clock: Callable[[], float] = time.monotonic) -> None:
        self._stream, self._clock = stream, clock
        self._on_terminal = stream.isatty()
        self._due = clock() + (SECONDS_BEFORE_BAR if self._on_terminal else SECONDS_BETWEEN_LINES)
        self._bar: Any = None
        self._tasks: dict[str, Any] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._clock() < self._due:
            return
        if self._on_terminal:
            self._draw(stage, done, total)
        else:
            counts = {"stage": stage, "done": done, "total": total}
            print(_("%(stage)s: %(done)d of %(total)d") % counts, file=self._stream, flush=True)
            self._due = self._clock() + SECONDS_BETWEEN_LINES

    def __exit__(self, *_exception: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def _draw(self, stage: str, done: int, total: int) -> None:
        if self._bar is None:
            from rich import console, progress

            screen = console.Console(file=self._stream)
            self._bar = progress.Progress(console=screen, transient=True, redirect_stdout=False)
            self._bar.start()
        if stage not in self._tasks:
            self._tasks[stage] = self._bar.add_task(stage, total=total, completed=done)
        self._bar.update(self._tasks[stage], completed=done)
