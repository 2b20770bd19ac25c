"""The largest plans that Hantei draws."""

from metrics.errors import Problem
from metrics.i18n import gettext as _

MAX_GROUPS = 100
MAX_CELLS = 200_000
MAX_RANKED_SYSTEMS = 1_000
MAX_LINEUP = 20
MAX_PARTICIPANTS = 10_000
MAX_SHOWINGS = 1_000_000
MAX_OUTPUTS_SHOWN = 4_000_000


def outside(number: int, least: int, most: int, cause: str) -> list[Problem]:
    """The problem with a number out of range, if it is. `cause` may name all three numbers."""
    if least <= number <= most:
        return []
    return [Problem(cause % {"number": number, "least": least, "most": most})]


def too_much_work(showings: int, outputs: int) -> list[Problem]:
    """The problem with a plan whose judges would see too many trials or outputs, if they would."""
    if showings > MAX_SHOWINGS:
        cause = _("The plan would show judges %(number)d screens; the limit is %(most)d.")
        cause %= {"number": showings, "most": MAX_SHOWINGS}
    elif outputs > MAX_OUTPUTS_SHOWN:
        cause = _("The plan would show judges %(number)d outputs; the limit is %(most)d.")
        cause %= {"number": outputs, "most": MAX_OUTPUTS_SHOWN}
    else:
        return []
    return [Problem(cause, _("Use a sample of the documents, or split the study."))]
