"""The first page: campaigns and studies, their state, and the next thing to do."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, Sum
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.access import visible_campaigns, visible_studies
from judging.admin.pages import Page, admin_url
from judging.models import Study


class StudyRow(NamedTuple):
    study: Study
    answered: int
    total: int
    next_step: str
    next_url: str


def study_rows(studies: QuerySet[Study]) -> list[StudyRow]:
    # A replaced judge's row of the plan counts once, as their replacement's.
    seated = Q(participants__replacement=None)
    counted = studies.defer("settings", "frozen", "imported", "instructions").annotate(
        answered=Sum("participants__answered", filter=seated, default=0),
        total=Sum("participants__total", filter=seated, default=0),
    )
    rows = []
    for study in counted.order_by("key"):
        step, page = _next_step(study, study.answered, study.total)
        rows.append(StudyRow(study, study.answered, study.total, step, admin_url(page, study.pk)))
    return rows


def _next_step(study: Study, answered: int, total: int) -> tuple[str, str]:
    if study.is_draft:
        return _("Check it and open it"), "study_change"
    if not study.is_open:
        return _("Read the results"), "study_results"
    if not answered:
        return _("Hand out the links"), "study_links"
    if answered < total:
        return _("Follow the progress"), "study_change"
    return _("Close the study"), "study_close"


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
