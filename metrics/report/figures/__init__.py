"""The report's figures. matplotlib is loaded only when they are drawn."""

import contextlib
import logging
import warnings
from collections.abc import Iterator

from metrics.report.figures.figure import Figure
from metrics.report.material import Material


def draw_figures(material: Material) -> list[Figure]:
    if not material.sections:
        return []
    with _quietly():
        from metrics.report.figures.rendering import render_all

        return render_all(material)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Remarks on font caches and the like are nothing that a user could act on."""
    loggers = [logging.getLogger(name) for name in ("matplotlib", "fontTools")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
