"""Retrieval from the summaries of `job.campaign`, by `retrieve_from_summaries`'s arguments."""

import io
import zipfile
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.jobs import NextStep, add_output
from metrics.errors import Problem
from metrics.progress import Progress

label = gettext_lazy("Retrieval from summaries")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    from judging.services.retrieval.summaries import retrieve_from_summaries

    assert job.campaign is not None
    found = retrieve_from_summaries(job.campaign, progress=progress, **job.arguments)
    progress(_("Storing the files"), 0, 0)
    warnings: list[Problem] = []
    files, archive = found.files(warnings), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    add_output(job, f"{job.campaign.key}-retrieval.zip", archive)
    for name, content in files.items():
        if name.endswith((".csv", ".tex")):
            add_output(job, name, content)
    return {
        "summary": _("The scores are ready."),
        "notes": [*found.notes, *map(str, warnings)],
        "revision": found.revision,
        "results": found.comparison.results,
        "comparisons": found.comparison.comparisons,
    }


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_retrieval", args=[job.campaign_id], query={"job": job.pk})
    return NextStep(_("See the scores"), url, automatic=True)
