"""The largest plans that Hantei draws."""

from metrics.errors import Problem
from metrics.i18n import gettext as _

MAX_GROUPS = 100
MAX_CELLS = 200_000
MAX_RANKED_SYSTEMS = 1_000
MAX_LINEUP = 20
MAX_PARTICIPANTS = 10_000
MAX_SHOWINGS = 500_000


def outside(number: int, least: int, most: int, cause: str) -> list[Problem]:
    """The problem with a number out of range, if it is. `cause` may name all three numbers."""
    if least <= number <= most:
        return []
    return [Problem(cause % {"number": number, "least": least, "most": most})]


def too_many_showings(number: int) -> list[Problem]:
    if number <= MAX_SHOWINGS:
        return []
    cause = _("The plan would have %(number)d trials to judge; the limit is %(most)d.")
    return [
        Problem(
            cause % {"number": number, "most": MAX_SHOWINGS},
            _("Use a sample of the documents, or split the study."),
        )
    ]
