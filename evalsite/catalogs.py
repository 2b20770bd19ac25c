"""Compiles the translations, so that nobody needs gettext installed."""

import os
from pathlib import Path

LOCALE_FOLDER = Path(__file__).parent / "locale"


def compile_catalogs(*, only_stale: bool = False) -> None:
    for source in LOCALE_FOLDER.glob("*/LC_MESSAGES/*.po"):
        compiled = source.with_suffix(".mo")
        if only_stale and compiled.exists() and compiled.stat().st_mtime >= source.stat().st_mtime:
            continue
        from babel.messages.mofile import write_mo
        from babel.messages.pofile import read_po

        # Another process may be starting too, and must never read half a file.
        draft = compiled.with_suffix(f".{os.getpid()}.mo")
        with source.open("rb") as messages, draft.open("wb") as target:
            write_mo(target, read_po(messages))
        draft.replace(compiled)
