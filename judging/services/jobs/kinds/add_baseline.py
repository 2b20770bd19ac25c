"""Builds a baseline for `job.campaign`. The arguments are one `[[baselines]]` table."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.importing import add_baseline
from judging.services.jobs import NextStep
from metrics.progress import Progress

label = gettext_lazy("Building a baseline")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.campaign is not None
    report = add_baseline(job.campaign, job.arguments, progress=progress)
    summary = _("The baseline “%(system)s” is ready.") % job.arguments
    return {"summary": summary, "notes": list(map(str, report.warnings))}


def overwrites(job: Job) -> bool:
    return True


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_baselines", args=[job.campaign_id])
    return NextStep(_("See the baselines"), url, automatic=not job.result["notes"])
