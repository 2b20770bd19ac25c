"""A dry run of `job.study`. The argument "seed" is optional."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job, Study
from judging.services.jobs import NextStep
from judging.services.studies.dry_runs import simulate_study
from metrics.progress import Progress

label = gettext_lazy("Dry run")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.study is not None
    copy = simulate_study(job.study, job.arguments.get("seed"), job.organizer, progress)
    count = sum(participant.answered for participant in copy.participants.all())
    summary = _("“%(name)s” holds %(count)d simulated answers.") % {"name": copy, "count": count}
    return {"summary": summary, "study": copy.pk}


def next_step(job: Job) -> NextStep | None:
    if not Study.objects.filter(pk=job.result["study"]).exists():
        return None
    url = reverse("admin:judging_study_change", args=[job.result["study"]])
    return NextStep(_("See the dry run"), url)
