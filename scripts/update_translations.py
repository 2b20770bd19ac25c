"""Brings the Japanese and Chinese catalogs in step with the source. New messages are left blank."""

import io
from collections.abc import Iterator
from pathlib import Path

import django
from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
LOCALES = ("ja", "zh_Hans")
_KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def catalog_path(locale: str) -> Path:
    return ROOT / "evalsite" / "locale" / locale / "LC_MESSAGES" / "django.po"


def source_messages() -> Catalog:
    catalog = Catalog()
    for path, source in _sources():
        for _line, message, _comments, context in extract(
            "python", io.BytesIO(source.encode()), _KEYWORDS
        ):
            catalog.add(
                message, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context
            )
    return catalog


def _sources() -> Iterator[tuple[Path, str]]:
    for package in ("evalsite", "judging", "metrics"):
        for path in sorted((ROOT / package).rglob("*.py")):
            yield path, path.read_text(encoding="utf-8")
    for path in sorted([*(ROOT / "templates").rglob("*.*"), *(ROOT / "metrics").rglob("*.html")]):
        # Django turns a template's tags into gettext calls; unindented, they read as Python.
        lines = templatize(path.read_text(encoding="utf-8")).split("\n")
        yield path, "\n".join(line.lstrip() for line in lines)


def main() -> None:
    settings.configure()
    django.setup()
    messages = source_messages()
    for locale in LOCALES:
        with catalog_path(locale).open("rb") as file:
            catalog = read_po(file)
        catalog.update(messages, no_fuzzy_matching=True, update_creation_date=False)
        with catalog_path(locale).open("wb") as file:
            write_po(file, catalog, width=0, include_lineno=False, ignore_obsolete=True)
        blank = sum(not message.string or not all(message.string) for message in catalog)
        print(f"{locale}: {blank} of {len(catalog)} messages to translate")


if __name__ == "__main__":
    main()
