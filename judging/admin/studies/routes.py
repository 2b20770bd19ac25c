"""The addresses of a study's pages. None of Django's own, so nothing can edit a study past them."""

from typing import Any

from django.contrib import admin
from django.views.generic import RedirectView

from judging.admin.access import SharedCampaignsMixin
from judging.admin.pages import route
from judging.admin.registry import STUDY_PAGES
from judging.models import Study


@admin.register(Study)
class StudyAdmin(SharedCampaignsMixin, admin.ModelAdmin):
    def get_urls(self) -> list[Any]:
        return [
            route("", RedirectView, "study_changelist", pattern_name="admin:index"),
            *STUDY_PAGES.routes(),
        ]
