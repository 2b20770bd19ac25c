"""The search index of `job.campaign`, unless it is up to date."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.jobs import NextStep
from metrics.progress import Progress

label = gettext_lazy("Indexing")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    from judging.services.retrieval import current_index

    assert job.campaign is not None
    current_index(job.campaign, progress)
    return {"summary": _("The index is ready.")}


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_search", args=[job.campaign_id])
    return NextStep(_("Try a query"), url, automatic=True)
