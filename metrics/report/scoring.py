"""What study.json tells of how a study's automatic scores were made."""

from collections.abc import Iterator, Mapping
from typing import Any

from metrics.i18n import gettext as _
from metrics.i18n import ngettext

# What is read of study.json's "scoring". A key that ends in ? may be absent or null.
SHAPE = {"warnings": [str], "rescored_at": [str], "later_references": bool}


def warnings(study: Mapping[str, Any] | None) -> list[str]:
    return list(study["scoring"]["warnings"]) if study and study.get("scoring") else []


def history(study: Mapping[str, Any] | None) -> Iterator[str]:
    """For the methods: from when the references date."""
    if not study or not (described := study.get("scoring")):
        return
    if times := described["rescored_at"]:
        yield ngettext(
            "After the study opened it was scored anew %(count)d time. The scores use the "
            "references as they stood on %(date)s.",
            "After the study opened it was scored anew %(count)d times. The scores use the "
            "references as they stood on %(date)s.",
            len(times),
        ) % {"count": len(times), "date": times[-1][:10]}
    elif described["later_references"]:
        yield _(
            "The campaign’s texts changed after the study opened, and the scores use the "
            "references as they stood after those changes."
        )
