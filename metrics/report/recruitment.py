"""How the judges were recruited, in sentences for the methods and the datasheet."""

from collections.abc import Iterator, Mapping
from typing import Any

from metrics.human.wording import count
from metrics.i18n import gettext as _
from metrics.i18n import ngettext

# What `recruitment` reads of study.json's "recruitment". A key that ends in ? may be absent.
SHAPE = {
    "crowd?": bool,
    **dict.fromkeys(("platform?", "consent?"), str),
    **dict.fromkeys(("abandon_minutes?", "declined?", "passed_on?", "erased?"), int),
    "questionnaire?": [{"question": str}],
}


def recruitment(described: Mapping[str, Any]) -> Iterator[str]:
    if described.get("platform") == "prolific":
        yield _("Judges were recruited on Prolific.")
    elif described.get("platform") == "mturk":
        yield _("Judges were recruited on Amazon Mechanical Turk.")
    elif described.get("crowd"):
        yield _("Judges were recruited online, through a public link.")
    if described.get("consent"):
        yield _("Each judge agreed to a consent form before seeing any item.")
    if declined := described.get("declined"):
        sentence = ngettext("%(count)s person declined.", "%(count)s people declined.", declined)
        yield sentence % {"count": count(declined)}
    if described.get("questionnaire"):
        yield _("Judges filled in a questionnaire before the work.")
    if (passed := described.get("passed_on")) and (minutes := described.get("abandon_minutes")):
        sentence = ngettext(
            "The work of %(count)s judge who failed, or was idle for over %(minutes)s min, "
            "passed whole to a newcomer.",
            "The work of %(count)s judges who failed, or were idle for over %(minutes)s min, "
            "passed whole to newcomers.",
            passed,
        )
        yield sentence % {"count": count(passed), "minutes": count(minutes)}
    if erased := described.get("erased"):
        sentence = ngettext(
            "The data of %(count)s person were erased on request.",
            "The data of %(count)s people were erased on request.",
            erased,
        )
        yield sentence % {"count": count(erased)}
