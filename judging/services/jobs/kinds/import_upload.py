"""Imports an upload that has been checked. Arguments: "upload" and "version"."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job, Upload
from judging.services.jobs import NextStep, workspace
from judging.services.uploads.checking import import_upload
from judging.services.uploads.lifecycle import upload_for
from metrics.progress import Progress

label = gettext_lazy("Import")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    upload = upload_for(job)
    # The upload's page follows this job, even if it is one that was run again.
    Upload.objects.filter(pk=upload.pk).update(job=job)
    with workspace(job) as folder:
        report = import_upload(upload, folder, progress)
    job.campaign = report.campaign
    return {"summary": _("Imported “%(key)s”.") % {"key": report.key}, "notes": report.cut_lines()}


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_campaign_change", args=[job.campaign_id])
    return NextStep(_("Go to the campaign"), url, automatic=True)
