"""The judge's pages as a preview. The admin routes here, once it has checked who is asking."""

from django.http import HttpRequest, HttpResponse
from django.utils import translation

from judging.models import Study
from judging.services.previewing import preview_screen
from judging.views.screens import problem_response, screen_response


def preview_response(request: HttpRequest, study: Study) -> HttpResponse:
    if request.POST.get("step") == "problem":
        return problem_response(taken=True)
    # Forms word their labels as they are made.
    with translation.override(study.language):
        screen = preview_screen(study, request.POST)
    return screen_response(request, screen, preview=True)
