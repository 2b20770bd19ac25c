"""Why a study's own rules exclude a judge.

The reasons are stored in English and without figures, so that they can be counted and translated.
"""

from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop

# By whether too few checks were passed, and whether the judge was too fast.
RULE_REASONS = {
    (True, False): gettext_noop("Too few hidden checks passed"),
    (False, True): gettext_noop("Median time too short"),
    (True, True): gettext_noop("Too few hidden checks passed, and median time too short"),
    (False, False): gettext_noop("The revised answers meet the rules"),
}
TEXT_WITHDRAWN = gettext_noop("A text on the screen had been withdrawn")


def spoken_reason(reason: str) -> str:
    """A rule's reason in the active language, and an organizer's as it was written."""
    return _(reason) if reason in (*RULE_REASONS.values(), TEXT_WITHDRAWN) else reason
