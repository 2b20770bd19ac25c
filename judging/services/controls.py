"""Practice and hidden checks, while a judge works."""

from judging.models import Assignment, Participant
from judging.protocols.plan import Payload
from judging.services.screen import Screen


def after_answer(
    participant: Participant, assignment: Assignment, payload: Payload
) -> Screen | None:
    """The screen that comes between this answer and the next trial, if there is one."""
    return None
