"""Adding a wave to `job.study`: the request that was "asked", and which wave that is to be.

The admin gives the fingerprint that its preview has "shown", and a script the wave's "number".
"""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.models import Job
from judging.models.waves import Wave
from judging.services.jobs import NextStep
from judging.services.waves.adding import add_wave, added_message
from judging.services.waves.asking import Request
from judging.services.waves.history import last_wave
from metrics.progress import Progress

label = gettext_lazy("Adding a wave")


def run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.study is not None
    asked = job.arguments["asked"]
    shown, number = job.arguments.get("shown"), job.arguments.get("number")
    # The job may have been cut off just after it had added the wave, or a script be run again.
    same = job.study.waves.filter(**{"fingerprint": shown} if shown else {"number": number})
    if wave := next((each for each in same if each.asked == asked), None):
        return {"summary": added_message(wave), "notes": [] if shown else [_repeated(wave)]}
    wave = add_wave(
        job.study, Request(**asked), job.organizer, number=number, shown=shown, progress=progress
    )
    note = _("A verdict has been seen already, so the finding will be exploratory.")
    return {"summary": added_message(wave), "notes": [note] * wave.after_verdict}


def _repeated(wave: Wave) -> str:
    note = _(
        "Wave %(number)d was asked for in the same way, so nothing more is added. To add another "
        "like it, give wave=%(next)d."
    )
    return note % {"number": wave.number, "next": last_wave(wave.study) + 1}


def next_step(job: Job) -> NextStep:
    url = reverse("admin:judging_study_links", args=[job.study_id])
    return NextStep(_("See the links"), url, automatic=True)
