"""What may be published of how a study recruited: no code, link, platform id or reply."""

from dataclasses import asdict
from typing import Any

from judging.models import Event, Study
from judging.protocols.recruitment import Recruitment


def describe_recruitment(study: Study) -> dict[str, Any]:
    """The "recruitment" of study.json. It is empty for a study that has no such settings."""
    if not study.recruitment:
        return {}
    rules = Recruitment.of(study.recruitment)
    declined_first = study.arrivals.filter(participant=None).count()
    return {
        "crowd": rules.crowd,
        "platform": rules.platform,
        "consent": rules.consent,
        "questionnaire": [asdict(question) for question in rules.questionnaire],
        "feedback": [asdict(question) for question in rules.feedback],
        "abandon_minutes": rules.abandon_minutes if rules.crowd else None,
        "hourly_rate": rules.hourly_rate,
        "declined": declined_first + study.participants.filter(outcome="declined").count(),
        "passed_on": study.events.filter(action=Event.Action.PASSED_ON).count(),
        "erased": study.events.filter(action=Event.Action.ERASED).count(),
    }
