"""What may be published of how a study recruited: no code, link, platform id or reply."""

from dataclasses import asdict
from typing import Any

from judging.crowd.settings import Recruitment
from judging.models import Event, Study


def describe_recruitment(study: Study) -> dict[str, Any]:
    """The "recruitment" of study.json. Without such settings it tells only of erasures."""
    erased = study.events.filter(action=Event.Action.ERASED).count()
    if not study.recruitment:
        return {"erased": erased} if erased else {}
    rules = Recruitment.of(study.recruitment)
    return {
        "crowd": rules.crowd,
        "platform": rules.platform,
        "consent": rules.consent,
        "questionnaire": [asdict(question) for question in rules.questionnaire],
        "feedback": [asdict(question) for question in rules.feedback],
        "abandon_minutes": rules.abandon_minutes if rules.crowd else None,
        "hourly_rate": rules.hourly_rate,
        "declined": _declined(study),
        "passed_on": study.events.filter(action=Event.Action.PASSED_ON).count(),
        "erased": erased,
    }


def _declined(study: Study) -> int:
    """People, not refusals: version 0.1.0 kept one for each spelling of an id."""
    refused, started = set[str | int](), set[str | int]()
    for pk, platform_id, judge in study.arrivals.values_list("pk", "platform_id", "participant"):
        (started if judge else refused).add(platform_id.casefold() or pk)
    return len(refused - started) + study.participants.filter(outcome="declined").count()
