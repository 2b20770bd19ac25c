"""Answers to key points and questions, arranged by what was asked."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template

from judging.models import Trial
from judging.protocols.builtin.keypoints import MARK_LABELS, MARKS

register = template.Library()

# Each judge, with their observations.
_Answers = Iterable[tuple[Any, list[Mapping[str, Any]]]]


def _voters(answers: _Answers, **wanted: Any) -> list[Any]:
    return [voter for voter, rows in answers if any(wanted.items() <= row.items() for row in rows)]


@register.simple_tag
def marked_points(trial: Trial, answers: _Answers) -> list[dict[str, Any]]:
    """Each point, with the judges who gave it each mark."""
    planned = trial.planned()
    return [
        {
            **point,
            "weight": weight,
            "votes": [
                (MARK_LABELS[mark], voters)
                for mark, value in MARKS.items()
                if (voters := _voters(answers, point=key, value=value))
            ],
        }
        for point, (key, weight) in zip(
            planned.context["points"], planned.secret["points"], strict=True
        )
    ]


@register.simple_tag
def answered_questions(trial: Trial, answers: _Answers) -> list[dict[str, Any]]:
    """Each question's choices, with whether each is right and the judges who chose it."""
    planned = trial.planned()
    return [
        {
            "text": question["text"],
            "choices": [
                (choice, place == right, _voters(answers, question=key, choice=choice))
                for place, choice in enumerate(question["choices"], 1)
            ],
        }
        for question, (key, right) in zip(
            planned.context["questions"], planned.secret["questions"], strict=True
        )
    ]
