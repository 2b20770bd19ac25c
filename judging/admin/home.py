"""The first page: campaigns and studies, their state, and the next thing to do."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.access import visible_campaigns, visible_studies
from judging.admin.pages import Page, admin_url
from judging.models import Study
from judging.services.results.completion import Completion, completions


class StudyRow(NamedTuple):
    study: Study
    completion: Completion
    next_step: str
    next_url: str


def study_rows(studies: QuerySet[Study]) -> list[StudyRow]:
    listed = list(studies.defer("settings", "frozen", "imported", "instructions").order_by("key"))
    found = completions(listed)
    return [StudyRow(each, found[each.pk], *_next_step(each, found[each.pk])) for each in listed]


def _next_step(study: Study, completion: Completion) -> tuple[str, str]:
    if study.is_draft:
        return _("Check it and open it"), admin_url("study_change", study.pk)
    if not study.is_open:
        return _("Read the results"), admin_url("study_results", study.pk)
    if completion.gaps:
        return _("Fill the gaps in the plan"), admin_url("study_change", study.pk)
    if not completion.answered:
        return _("Hand out the links"), admin_url("study_links", study.pk)
    if not completion.is_complete:
        return _("Follow the progress"), admin_url("study_change", study.pk)
    return _("Close the study"), admin_url("study_close", study.pk)


class HomePage(Page):
    template_name = "admin/home.html"
    title = gettext_lazy("Campaigns")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page = self.paginated(visible_campaigns(self.organizer).order_by("-pk"), 25)
        rows = defaultdict(list)
        for row in study_rows(visible_studies(self.organizer).filter(campaign__in=list(page))):
            rows[row.study.campaign_id].append(row)
        campaigns = [(campaign, rows[campaign.pk]) for campaign in page]
        return super().get_context_data(page=page, campaigns=campaigns, **context)
