"""Messages in the reader's language under Django, and in English where Django is not set up.

Write ``_("No system is called %(name)s.") % {"name": name}``: a translation may reorder the parts.
"""

import sys


def _translating() -> bool:
    registry = sys.modules.get("django.apps")
    return registry is not None and registry.apps.apps_ready


def gettext(message: str) -> str:
    if not _translating():
        return message
    from django.utils import translation

    return translation.gettext(message)


def ngettext(singular: str, plural: str, number: int) -> str:
    if not _translating():
        return singular if number == 1 else plural
    from django.utils import translation

    return translation.ngettext(singular, plural, number)


def gettext_noop(message: str) -> str:
    """Marks a constant for translation; pass it to `gettext` where it is shown."""
    return message
