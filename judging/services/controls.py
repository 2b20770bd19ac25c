"""What practice and hidden checks do while a judge works."""

from judging.models import Assignment, Participant
from judging.protocols.plan import Payload
from judging.services.screen import Screen


def after_answer(
    participant: Participant, assignment: Assignment, payload: Payload
) -> Screen | None:
    return None


def unread_explanation(participant: Participant) -> Screen | None:
    return None


def explanation_at(participant: Participant, position: int | None) -> Screen | None:
    return None


def previewed_explanation(judge: Participant, assignment: Assignment, payload: Payload) -> Screen:
    raise NotImplementedError
