"""A study's judges: their links and progress, and what an organizer can do about one."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Schema

from judging.api.finding import STUDY, caller, judge_at, opened_study_at, person_called
from judging.api.operations import operation
from judging.api.paging import Input, Page, Row, Window
from judging.services.crowd.erasing import erase_participant
from judging.services.crowd.people import payment_rows
from judging.services.people.seating import replace_with, seats_of
from judging.services.results.monitoring import Flag, Status
from judging.services.results.status import judge_statuses
from judging.services.storage.wiping import is_wiped
from judging.services.studies import participants

_JUDGE = STUDY + "/judges/{judge}"


class LinkOut(Schema):
    participant: str
    group: int | None
    link: str


class JudgeOut(Schema):
    participant: str
    group: int
    status: Status
    answered: int
    total: int
    median_seconds: float | None
    last_activity: str | None
    flags: list[Flag]
    excluded_blocks: list[int]


class ReasonIn(Input):
    reason: str = Field(max_length=2000, description="It goes into the log and the export.")


class ExclusionIn(ReasonIn):
    block: int | None = Field(None, description="One block alone, and not all of their work.")


class ReplacementIn(ReasonIn):
    name: str = Field("", description="The newcomer, from your list of named judges.")


class ErasureIn(Input):
    keep_text: bool = Field(False, description="Leave their summaries in studies that show them.")


class ErasureOut(Schema):
    wiped: bool = Field(description="False while the database's files still hold traces.")


@operation("GET", STUDY + "/links", Page[LinkOut])
def list_links(request: HttpRequest, campaign: str, study: str, window: Query[Window]) -> Any:
    """Each judge's own link, or a crowd's one link."""
    rows = participants.link_rows(opened_study_at(request, campaign, study))
    return window.page([row | {"group": row["group"] or None} for row in rows])


@operation("GET", STUDY + "/judges", Page[JudgeOut])
def list_judges(request: HttpRequest, campaign: str, study: str, window: Query[Window]) -> Any:
    """How far each judge has got, and whose answers need a look."""
    return window.page(judge_statuses(opened_study_at(request, campaign, study)))


@operation("POST", _JUDGE + "/exclude", None, 204)
def exclude_judge(
    request: HttpRequest, campaign: str, study: str, judge: str, body: ExclusionIn
) -> None:
    """Their answers stay in the export, marked, and count in no result."""
    found = judge_at(request, campaign, study, judge)
    participants.exclude(found, body.reason, caller(request), block=body.block)


@operation("POST", _JUDGE + "/readmit", None, 204)
def readmit_judge(
    request: HttpRequest, campaign: str, study: str, judge: str, body: ExclusionIn
) -> None:
    found = judge_at(request, campaign, study, judge)
    participants.readmit(found, body.reason, caller(request), block=body.block)


@operation("POST", _JUDGE + "/replace", LinkOut)
def replace_judge(
    request: HttpRequest, campaign: str, study: str, judge: str, body: ReplacementIn
) -> Any:
    """Gives their whole row of the plan to a newcomer, whose link is the reply.

    Sent again with the same reason and name, it gives the same newcomer.
    """
    found = judge_at(request, campaign, study, judge)
    person = person_called(request, body.name) if body.name else None
    made = participants.replacement_made(found, body.reason)
    if made and (not person or made in (holder for _seating, holder in seats_of(person))):
        return participants.link_row(made)
    if person:
        return participants.link_row(replace_with(found, person, body.reason))
    return participants.link_row(participants.replace(found, body.reason, caller(request)))


@operation("POST", _JUDGE + "/erase", ErasureOut, atomic=False)
def erase_judge(
    request: HttpRequest, campaign: str, study: str, judge: str, body: ErasureIn
) -> Any:
    """Deletes their answers and all that is known of them, for good. Pay them first."""
    found = judge_at(request, campaign, study, judge)
    erase_participant(found, caller(request), withdrawing=not body.keep_text)
    return {"wiped": is_wiped()}


@operation("GET", STUDY + "/payments", Page[Row])
def list_payments(
    request: HttpRequest,
    campaign: str,
    study: str,
    window: Query[Window],
    rate: float | None = Query(None, ge=0, le=10**9, description="The pay for an hour."),
) -> Any:
    """The rows of payments.csv."""
    names, *rows = payment_rows(opened_study_at(request, campaign, study), rate)
    return window.page([dict(zip(names, row, strict=True)) for row in rows]) | {"columns": names}
