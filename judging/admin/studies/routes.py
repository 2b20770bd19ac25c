"""The addresses of a study's pages. None of Django's own, so nothing can edit a study past them."""

from typing import Any

from django.contrib import admin
from django.views.generic import RedirectView

from judging.admin.access import SharedCampaignsMixin
from judging.admin.pages import route
from judging.admin.registry import STUDY_PAGES, always, has_opened
from judging.admin.results.analysis import ResultsPage
from judging.admin.results.answers import AnswersPage
from judging.admin.studies.design import DesignPage, PlanPage
from judging.models import Study

STUDY_PAGES.add("answers/", "answers", tab=has_opened)(AnswersPage)
STUDY_PAGES.add("answers/<int:trial>/", "trial")(AnswersPage)
STUDY_PAGES.add("results/", "results", tab=has_opened)(ResultsPage)
STUDY_PAGES.add("design/", "design", tab=always)(DesignPage)
STUDY_PAGES.add("plan/", "plan", tab=always)(PlanPage)


@admin.register(Study)
class StudyAdmin(SharedCampaignsMixin, admin.ModelAdmin):
    def get_urls(self) -> list[Any]:
        return [
            route("", RedirectView, "study_changelist", pattern_name="admin:index"),
            *STUDY_PAGES.routes(),
        ]
