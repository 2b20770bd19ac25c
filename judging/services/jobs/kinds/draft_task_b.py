"""Builds baselines, then drafts a Task B. The arguments are "set", "key" and "baselines"."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job, Study
from judging.services.grades.drafting import draft_task_b
from judging.services.jobs import NextStep
from metrics.progress import Progress

label = gettext_lazy("Building baselines for a Task B")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.campaign is not None
    name, key, baselines = (job.arguments[each] for each in ("set", "key", "baselines"))
    draft = draft_task_b(job.campaign, name, key, baselines=baselines, progress=progress)
    return {"summary": _("The draft “%(name)s” is ready.") % {"name": draft}, "study": draft.pk}


def next_step(job: Job) -> NextStep | None:
    if not Study.objects.filter(pk=job.result["study"]).exists():
        return None
    url = reverse("admin:judging_study_change", args=[job.result["study"]])
    return NextStep(_("See the draft"), url, automatic=True)
