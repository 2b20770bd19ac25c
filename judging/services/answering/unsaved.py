"""What a judge does with an answer that is not saved yet: has it measured, or leaves its screen."""

from collections.abc import Mapping
from typing import Any

from django.utils import translation

from judging.models import Assignment, Participant
from judging.protocols.base import AnswerForm
from judging.services.answering import queries, steps
from judging.services.answering.screen import Outcome, Screen


def measure(token: str, data: Mapping[str, Any]) -> int | None:
    """The size that saving would hold against the limit. It stores nothing."""
    participant, assignment = _on_screen(token, data)
    if assignment is None:
        return None
    return steps.answer_form(participant.study, assignment, data).measure()


def leave(token: str, data: Mapping[str, Any]) -> Screen:
    """Goes from the form in `data` to its `position`, and loses no change on the way.

    A change to a stored answer is saved. One that cannot be saved comes back as a question, and so
    does a first answer, which its judge has not yet called finished.
    """
    participant, assignment = _on_screen(token, data)
    if assignment is None:
        return steps.submit(token, data)
    position = data["position"]
    stored = assignment.answers.order_by("revision").last()
    if stored is None or data.get("revision") == "0":
        form = steps.answer_form(participant.study, assignment, data)
        if not form.has_changed():
            return steps.show(token, position)
        screen = Screen("trial", participant, assignment, form, outcome=Outcome.INVALID)
    else:
        form = _revised(participant, assignment, stored.payload, data)
        is_stored = form.is_valid() and form.payload() == stored.payload
        if is_stored or (screen := steps.submit(token, form.data)).outcome == Outcome.SAVED:
            screen = steps.show(token, position)
            screen.outcome = Outcome.SAVED
            return screen
    screen.context |= {"is_leaving": True, "destination": position}
    return screen


def _on_screen(token: str, data: Mapping[str, Any]) -> tuple[Participant, Assignment | None]:
    participant = queries.participant_with(token)
    translation.activate(participant.study.language)
    public_id = data.get("assignment", "")
    is_id = public_id.isascii() and public_id.isalnum()
    return participant, queries.shown_assignment(participant, public_id) if is_id else None


def _revised(
    participant: Participant, assignment: Assignment, payload: Any, data: Any
) -> AnswerForm:
    """What a button chose, such as a grade, is not posted by another button, and so it stands."""
    shown = steps.answer_form(participant.study, assignment)
    shown.restore(payload)
    completed = data.copy()
    for name, field in shown.fields.items():
        chosen = shown.initial.get(name)
        if field.required and name not in data and isinstance(chosen, str | int):
            completed[name] = str(chosen)
    return steps.answer_form(participant.study, assignment, completed)
