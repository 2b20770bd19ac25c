"""What a judge is to see next."""

import enum
from dataclasses import dataclass, field
from typing import Any

from judging.models import Assignment, Participant
from judging.protocols.base import AnswerForm


class Outcome(enum.StrEnum):
    SHOWN = "shown"
    SAVED = "saved"
    INVALID = "invalid"
    STALE = "stale"
    CLOSED = "closed"
    # The judge's row has passed to someone else.
    LATE = "late"
    # The link leads to nobody, or has been revoked. The page keeps an unsent answer for a new one.
    UNKNOWN = "unknown"


@dataclass
class Screen:
    """`kind` names a template in judging/screens. `ready` tells what is coming, off the clock."""

    kind: str
    participant: Participant
    assignment: Assignment | None = None
    form: AnswerForm | None = None
    # How many answers the assignment has, which the page sends back to show that it is current.
    revision: int = 0
    outcome: Outcome = Outcome.SHOWN
    # More plain values for the template.
    context: dict[str, Any] = field(default_factory=dict)
