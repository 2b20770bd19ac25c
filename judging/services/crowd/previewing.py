"""The screens around the work, for an organizer to try. Nothing is stored, and no code is shown."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy

from judging.crowd.settings import Recruitment
from judging.models import Participant
from judging.services.answering.screen import Outcome, Screen
from judging.services.crowd.intake import questions_screen
from judging.services.crowd.joining import welcome_context


def surrounding_screen(judge: Participant, data: Mapping[str, Any]) -> Screen | None:
    """The screen that follows a step outside the work itself."""
    rules, step = Recruitment.of(judge.study.recruitment), data.get("step")
    if step in (None, "reconsider") and (rules.consent or rules.crowd):
        return Screen("welcome", judge, context=welcome_context(rules, judge.total))
    if step in ("questionnaire", "feedback"):
        again = questions_screen(step, judge, data)
        if again.outcome == Outcome.INVALID:
            return again
    match step:
        case None | "agree" if rules.questionnaire:
            return questions_screen("questionnaire", judge)
        case None | "agree" | "questionnaire":
            return Screen("instructions", judge)
        case "decline":
            return _last(judge, rules, "declined")
        case "feedback":
            return _last(judge, rules, "finished")
    return None


def ending_screen(judge: Participant) -> Screen:
    """What follows the last answer."""
    rules = Recruitment.of(judge.study.recruitment)
    screen = _last(judge, rules, "finished")
    if rules.feedback:
        screen = questions_screen("feedback", judge)
    screen.outcome = Outcome.SAVED
    return screen


def _last(judge: Participant, rules: Recruitment, ending: str) -> Screen:
    code = gettext_lazy("(not shown in a preview)") if rules.codes[ending] else ""
    context = {"ending": ending, "code": code, "is_crowd": rules.crowd}
    return Screen("finished", judge, context=context)
