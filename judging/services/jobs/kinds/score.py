"""The scores of `job.study`, or else of `job.campaign`.

The argument "metrics" is optional. If they can all be computed, they replace the campaign's.
"""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.jobs import NextStep
from judging.services.scores import choose_metrics, score_campaign, study_scores
from metrics.progress import Progress

label = gettext_lazy("Scoring")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.campaign is not None
    if job.study:
        study_scores(job.study, progress=progress)
    else:
        metrics = job.arguments.get("metrics")
        score_campaign(job.campaign, metrics, progress)
        if metrics:
            choose_metrics(job.campaign, metrics, replace=True)
    return {"summary": _("The scores are ready.")}


def overwrites(job: Job) -> bool:
    """Run again, it would put back an old choice of metrics."""
    return "metrics" in job.arguments


def next_step(job: Job) -> NextStep:
    if job.study_id:
        url = reverse("admin:judging_study_results", args=[job.study_id]) + "#scores"
    else:
        url = reverse("admin:judging_campaign_scores", args=[job.campaign_id])
    return NextStep(_("See the scores"), url, automatic=True)
