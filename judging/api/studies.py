"""A study's life: its draft, its dry run, opening and closing."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Body, Field, Query, Schema

from judging.admin.access import visible_studies
from judging.api.finding import STUDY, caller, campaign_at, study_at
from judging.api.jobs import JobOut, started
from judging.api.operations import operation
from judging.api.paging import Input, Page, Window
from judging.models import Study
from judging.services.results.status import study_statuses
from judging.services.storage.locks import holding
from judging.services.studies import drafts, dry_runs, freezing
from judging.services.studies.outlines import outline_of
from judging.services.studies.power import power_warning


class StudyOut(Schema):
    campaign: str
    study: str
    protocol: str
    state: Literal["draft", "open", "closed"]
    simulated: bool
    answered: int = Field(description="Screens, by judges whose answers count.")
    total: int
    judges: int
    finished: int
    gaps: int = Field(description="Judges whose work is excluded or cut short, and not replaced.")
    complete: bool


class CheckOut(Schema):
    name: str
    statement: str
    holds: bool


class PlanOut(Schema):
    settings: dict[str, Any] = Field(description="With every default spelled out.")
    systems: list[str]
    documents: int
    judges: int
    answers: int
    audit: list[CheckOut]
    warning: str


class DryRunIn(Input):
    seed: int | None = Field(None, ge=0, lt=2**31)


@operation("GET", "/studies", Page[StudyOut])
def list_studies(request: HttpRequest, window: Query[Window], campaign: str = "") -> Any:
    """With their progress. `campaign` limits the list to one campaign's."""
    studies = visible_studies(caller(request))
    if campaign:
        studies = studies.filter(campaign=campaign_at(request, campaign))
    return window.page(studies, study_statuses)


@operation("GET", STUDY, StudyOut)
def get_study(request: HttpRequest, campaign: str, study: str) -> Any:
    """Its state and progress."""
    return _status(study_at(request, campaign, study))


@operation("PUT", STUDY, StudyOut)
def draft_study(
    request: HttpRequest,
    campaign: str,
    study: str,
    table: Body[dict[str, Any]],
    update: bool = False,
) -> Any:
    """Stores a draft. The body is the study's table in campaign.toml, with at least `protocol`.

    Only `update` replaces edits that were made in the admin. An opened study cannot change.
    """
    found = campaign_at(request, campaign)
    return _status(drafts.draft_study(found, study, table, update=update)[0])


@operation("DELETE", STUDY, None, 204, atomic=False)
def delete_study(request: HttpRequest, campaign: str, study: str) -> None:
    """Deletes a draft or a dry run. A study that has opened can only be closed."""
    # A form that is saving the draft must not find it gone halfway.
    with holding("forms"):
        dry_runs.delete_study(study_at(request, campaign, study))


@operation("GET", STUDY + "/plan", PlanOut)
def get_plan(request: HttpRequest, campaign: str, study: str) -> Any:
    """The size and audit of its plan, or every reason why a draft cannot work."""
    outline = outline_of(found := study_at(request, campaign, study))
    return {name: getattr(outline, name) for name in ("settings", "systems", "documents")} | {
        "judges": len(outline.loads),
        "answers": outline.answers,
        "audit": outline.checks,
        "warning": power_warning(found),
    }


@operation("POST", STUDY + "/simulate", JobOut, 202)
def simulate_study(request: HttpRequest, campaign: str, study: str, body: DryRunIn) -> Any:
    """Makes the copy STUDY-simulated, and fills it with simulated answers."""
    found = study_at(request, campaign, study)
    return started(request, "simulate", study=found, arguments=body.model_dump())


@operation("POST", STUDY + "/open", JobOut, 202)
def open_study(request: HttpRequest, campaign: str, study: str) -> Any:
    """Freezes a draft as it is now, or reopens a closed study. An open one stays as it is."""
    found = study_at(request, campaign, study)
    shown = freezing.inputs_digest(found) if found.is_draft else None
    return started(request, "open_study", study=found, arguments={"shown": shown})


@operation("POST", STUDY + "/close", StudyOut)
def close_study(request: HttpRequest, campaign: str, study: str) -> Any:
    return _status(freezing.close_study(study_at(request, campaign, study), caller(request)))


def _status(study: Study) -> dict[str, Any]:
    return study_statuses([study])[0]
