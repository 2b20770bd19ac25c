"""The judge's pages as a preview. The admin routes here, once it has checked who is asking."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import translation

from judging.models import Study
from judging.services.answering.steps import answer_form
from judging.services.studies.previewing import preview_screen
from judging.views.judge import size_response
from judging.views.screens import problem_response, screen_response


def _as_previewed(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """A preview stores nothing, so there is no change to save on the way to another screen."""
    if data.get("step") == "answer" and "position" in data:
        return {"step": "show", "position": data["position"]}
    return data


def preview_response(request: HttpRequest, study: Study) -> HttpResponse:
    if request.POST.get("step") == "problem":
        return problem_response(taken=True)
    # Forms word their labels as they are made.
    with translation.override(study.language):
        screen = preview_screen(study, _as_previewed(request.POST))
        if request.POST.get("step") == "measure" and screen.assignment:
            form = answer_form(screen.participant.study, screen.assignment, request.POST)
            return size_response(form.measure())
    return screen_response(request, screen, preview=True)
