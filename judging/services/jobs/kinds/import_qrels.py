"""The job's file as a set of grades of `job.campaign`. The arguments are `import_qrels`'s."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.jobs import NextStep, workspace
from metrics.progress import Progress

label = gettext_lazy("Importing grades")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    from judging.services.retrieval import import_qrels

    assert job.campaign is not None
    with workspace(job) as folder:
        [path] = folder.iterdir()
        progress(_("Reading the file"), 0, 0)
        return import_qrels(job.campaign, path, **job.arguments).job_result()


def overwrites(job: Job) -> bool:
    return bool(job.arguments.get("replace"))


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_grade_sets", args=[job.campaign_id])
    return NextStep(_("See the sets of grades"), url, automatic=not job.result["notes"])
