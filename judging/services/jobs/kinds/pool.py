"""A run for `job.campaign`: from the job's file if it has one, or else by searching.

The arguments are those of `import_run` or of `pool`.
"""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.jobs import NextStep, workspace
from metrics.progress import Progress

label = gettext_lazy("Pooling")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    from judging.services.retrieval import import_run, pool

    assert job.campaign is not None
    with workspace(job) as folder:
        if path := next(folder.iterdir(), None):
            progress(_("Reading the file"), 0, 0)
            return import_run(job.campaign, path, **job.arguments).job_result()
    return pool(job.campaign, progress=progress, **job.arguments).job_result()


def overwrites(job: Job) -> bool:
    return bool(job.arguments.get("replace"))


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_runs", args=[job.campaign_id])
    return NextStep(_("See the runs"), url, automatic=not job.result["notes"])
