"""Questions about a study's answers, for pages that must stay quick however many there are."""

from typing import Any

from django.db.models import Max, Sum, TextField
from django.db.models.functions import Cast

from judging.models import Answer, Study


def as_text(json_field: str) -> Cast:
    """A JSON column left undecoded. Equal values have equal texts, and most values recur."""
    return Cast(json_field, TextField())


def answers_version(study: Study) -> tuple[Any, ...]:
    """Changes with every answer, revision and exclusion, so it can key a cache."""
    judges = study.participants.aggregate(Sum("answered"), latest=Max("last_answer_at"))
    # Two servers' clocks may disagree, but the newest row's number always grows.
    newest = Answer.objects.aggregate(Max("pk")) if study.is_open else {}
    events = study.events.aggregate(Max("pk"))
    return (study.created_at, *judges.values(), *newest.values(), *events.values())
