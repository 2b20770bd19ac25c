"""Gives `job.campaign` the arguments "references", "rate" and "unit", and rebuilds baselines."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.importing import revise_campaign
from judging.services.jobs import NextStep
from metrics.progress import Progress

label = gettext_lazy("Changing the references and the limit")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.campaign is not None
    report = revise_campaign(job.campaign, **job.arguments, progress=progress)
    notes = [*map(str, report.warnings), *report.cut_lines()]
    return {"summary": _("The references and the limit are saved."), "notes": notes}


def overwrites(job: Job) -> bool:
    return True


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_coverage", args=[job.campaign_id])
    return NextStep(_("See the coverage"), url, automatic=not job.result["notes"])
