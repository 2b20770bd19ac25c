"""Further waves of a study that has opened."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Schema

from judging.api.finding import STUDY, opened_study_at
from judging.api.jobs import JobOut, started
from judging.api.operations import operation
from judging.api.paging import Input
from judging.api.studies import CheckOut
from judging.services.waves.asking import Request
from judging.services.waves.outlines import WaveOutline
from judging.services.waves.planning import plan_wave
from metrics.errors import InputError, Problem


class WaveIn(Input):
    documents: int = Field(0, ge=0, lt=2**31, description="Draw so many that the study lacks.")
    topics: int = Field(0, ge=0, lt=2**31)
    systems: list[str] = Field([], description="Late systems, which the campaign must have.")
    judges_per_item: int | None = Field(None, ge=0, lt=2**31, description="The new total.")
    participants: int | None = Field(None, ge=0, lt=2**31, description="The new total.")
    despite_changes: bool = False
    seed: int | None = Field(None, ge=0, lt=2**31)
    wave: int | None = Field(None, description="Its number. Needed only to repeat an earlier wave.")


class WaveOut(Schema):
    wave: int
    screens: int
    judges: int
    newcomers: int
    new_documents: int
    hours: float
    detectable_now: str = Field(description="The smallest difference found four times in five.")
    detectable_with_it: str
    audit: list[CheckOut]
    notes: list[str]


@operation("POST", STUDY + "/waves/preview", WaveOut, recorded=False)
def preview_wave(request: HttpRequest, campaign: str, study: str, body: WaveIn) -> Any:
    """Adds nothing, but gives the wave's size, its audit and what it could detect."""
    outline = WaveOutline(plan_wave(opened_study_at(request, campaign, study), _request(body)))
    sizes = ("screens", "judges", "newcomers", "new_documents", "hours")
    now, with_it = outline.reach or ("", "")
    return {name: getattr(outline, name) for name in sizes} | {
        "wave": outline.number,
        "detectable_now": now,
        "detectable_with_it": with_it,
        "audit": [
            {name: getattr(c, name) for name in CheckOut.model_fields} for c in outline.checks
        ],
        "notes": outline.notes(),
    }


@operation("POST", STUDY + "/waves", JobOut, 202, atomic=False)
def extend_study(request: HttpRequest, campaign: str, study: str, body: WaveIn) -> Any:
    """Adds a wave, as `extend_study` does. Every link stays the same.

    If an earlier wave was asked for in the same way, nothing is added, and the job's `notes` say
    so. To add another like it, give the next wave's number as `wave`.
    """
    found, asked = opened_study_at(request, campaign, study), _request(body).asked()
    earlier = dict(found.waves.values_list("number", "asked"))
    following = max(earlier, default=1) + 1
    alike = [number for number, each in earlier.items() if each == asked]
    if body.wave not in (None, following, *alike):
        cause = _("The study’s next wave is number %(number)d.") % {"number": following}
        raise InputError(Problem(cause))
    arguments = {"asked": asked, "number": body.wave or max(alike, default=following)}
    return started(request, "extend_study", study=found, arguments=arguments)


def _request(body: WaveIn) -> Request:
    return Request(**body.model_dump(exclude={"wave"}))
