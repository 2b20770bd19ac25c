"""The importer's problems for someone in a browser, where there are menus in place of options."""

import re
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext_lazy as _

from metrics.errors import Problem

# By the command's option that a remedy names, which is the same in every translation: the remedy
# here, and the field that takes the option's place.
REMEDIES = {
    "--encoding": (_("Choose the encoding that the file was saved in."), "encoding"),
    "--language": (_("Choose it from the menu."), "language"),
    "--source-language": (
        _("If they are translations, choose the language of the documents."),
        "source_language",
    ),
    "--source": (
        _("Read one of the files below as “Documents” or “The source”, or add such a file."),
        "",
    ),
    "--update": (_("To replace it, tick “Replace stored texts and settings”."), "update"),
    "--wide": (_("If they are systems’ outputs, tick “A column for each system”."), ""),
}
_OPTION = re.compile(r"--[a-z]+(-[a-z]+)*")


def for_browser(problem: Problem, field: str = "") -> dict[str, Any]:
    """The problem's fields, with `field` for the menu or box that mends it."""
    remedy = problem.remedy
    if (option := _OPTION.search(remedy)) and option[0] in REMEDIES:
        worded, field = REMEDIES[option[0]]
        remedy = str(worded)
    return asdict(problem) | {"remedy": remedy, "field": field}


def storable(value: Any) -> Any:
    """Findings quote cells, and PostgreSQL stores neither a NUL nor half a character."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {name: storable(each) for name, each in value.items()}
    return [storable(each) for each in value] if isinstance(value, list) else value
