"""A text that its author has withdrawn from a frozen trial.

It is blacked out and not removed. Its length and offsets so stay, and with them every result of the
answers that were given while it could be read.
"""

import re
from datetime import datetime

from judging.protocols.plan import Trial

# In a trial's context: when a text was withdrawn from it.
WITHDRAWN_AT = "withdrawn_at"
_BLOCK = "█"


def blacked_out(text: str) -> str:
    return re.sub(r"\S", _BLOCK, text)


def is_blacked_out(text: str) -> bool:
    return _BLOCK in text and text == blacked_out(text)


def came_too_late(trial: Trial, answered_at: datetime) -> bool:
    """Whether the judge answered when a text could no longer be read, so that it cannot count."""
    withdrawn_at = trial.context.get(WITHDRAWN_AT)
    return withdrawn_at is not None and answered_at > datetime.fromisoformat(withdrawn_at)
