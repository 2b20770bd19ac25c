"""Removes the baseline of `job.campaign` that the argument "system" names."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.services.importing import remove_baseline
from judging.services.jobs import Progress
from judging.services.jobs.kinds.add_baseline import next_step

__all__ = ["label", "next_step", "run"]

label = gettext_lazy("Removing a baseline")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.campaign is not None
    report = remove_baseline(job.campaign, job.arguments["system"], progress=progress)
    summary = _("The baseline “%(system)s” was removed.") % job.arguments
    return {"summary": summary, "notes": list(map(str, report.warnings))}
