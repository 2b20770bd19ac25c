"""What the analyses of summaries made by people share."""

from collections.abc import Iterator, Mapping
from typing import Any

from metrics.i18n import gettext as _

# The columns that tell what a summary was made for.
UNIT = ("condition", "topic", "document")


def limit_sentence(settings: Mapping[str, Any]) -> Iterator[str]:
    """For the methods. It is left out where the study's settings are not known."""
    if isinstance(rate := settings.get("rate"), int | float):
        wording = _("The limit was %(rate)s of a document’s characters, unless it had its own.")
        if settings.get("unit") == "sentence":
            wording = _("The limit was %(rate)s of a document’s sentences, unless it had its own.")
        yield wording % {"rate": f"{100 * rate:g}%"}
