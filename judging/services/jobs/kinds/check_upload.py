"""Checks an upload, and stores nothing of it in the corpus. Arguments: "upload" and "version"."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job, Upload
from judging.services.jobs import NextStep, workspace
from judging.services.uploads.checking import check_upload
from judging.services.uploads.lifecycle import upload_for
from metrics.progress import Progress

label = gettext_lazy("Check of uploaded files")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    with workspace(job) as folder:
        check_upload(upload_for(job), folder, progress)
    return {"summary": _("The files have been checked.")}


def next_step(job: Job) -> NextStep | None:
    if not Upload.objects.filter(pk=job.arguments["upload"]).exists():
        return None
    url = reverse("admin:judging_campaign_review", args=[job.arguments["upload"]])
    return NextStep(_("See what was found"), url, automatic=True)
