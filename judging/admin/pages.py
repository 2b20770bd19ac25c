"""Bases for the admin's own pages. Route one with `admin.site.admin_view(Page.as_view())`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.generic import TemplateView

from judging.admin.access import organizer_of, visible_campaigns, visible_studies
from judging.models import Campaign, Organizer, Study
from metrics.errors import InputError

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise


class Page(TemplateView):
    title: "_StrOrPromise" = ""
    # Which of a campaign's or a study's tabs is the current one.
    tab = ""

    @property
    def organizer(self) -> Organizer:
        return organizer_of(self.request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        shared = admin.site.each_context(self.request) | {"title": self.title, "tab": self.tab}
        return super().get_context_data(**shared | context)


class CampaignPage(Page):
    """A page about the campaign whose `pk` is in the URL: 404 unless it is shared."""

    @cached_property
    def campaign(self) -> Campaign:
        return get_object_or_404(visible_campaigns(self.organizer), pk=self.kwargs["pk"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(campaign=self.campaign, **context)


class StudyPage(Page):
    """A page about the study whose `pk` is in the URL: 404 unless its campaign is shared."""

    @cached_property
    def study(self) -> Study:
        return get_object_or_404(visible_studies(self.organizer), pk=self.kwargs["pk"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(study=self.study, campaign=self.study.campaign, **context)


def add_problems(form: BaseForm, error: InputError, field: str | None = None) -> None:
    for problem in error.problems:
        form.add_error(field, str(problem))


def download(content: bytes, name: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(
        content, content_type=content_type, headers={"Content-Disposition": disposition}
    )
