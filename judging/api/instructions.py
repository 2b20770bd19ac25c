"""An opened study's instructions, and correcting them."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Schema

from judging.api.finding import STUDY, caller, opened_study_at, study_at
from judging.api.operations import NotesOut, operation
from judging.api.paging import Input, Page, Window
from judging.services.studies import instructions


class VersionOut(Schema):
    version: int
    at: str | None
    reason: str
    text: str
    screens: int = Field(description="Those that were last answered under it.")


class CorrectionIn(Input):
    text: str = Field(description="The whole of the new instructions, in Markdown.")
    reason: str = Field(description="It goes into the log and the export.")
    replacing: int | None = Field(None, description="Refuse unless this version is the latest.")


class CorrectionOut(NotesOut):
    version: int


@operation("GET", STUDY + "/instructions", Page[VersionOut])
def list_instructions(
    request: HttpRequest, campaign: str, study: str, window: Query[Window]
) -> Any:
    """Every version. Judges are shown the last."""
    return window.page(instructions.describe_versions(opened_study_at(request, campaign, study)))


@operation("POST", STUDY + "/instructions", CorrectionOut)
def correct_instructions(
    request: HttpRequest, campaign: str, study: str, body: CorrectionIn
) -> Any:
    """Adds a version, unless one has this text and this reason already."""
    found = study_at(request, campaign, study)
    made = instructions.correction_made(found, body.text, body.reason)
    made = made or instructions.correct_instructions(
        found, body.text, body.reason, caller(request), replacing=body.replacing
    )
    note = _(
        "This was version %(version)d, and a later one stays in force. To go back to it, give a "
        "new reason."
    )
    is_outdated = found.corrections.filter(version__gt=made.version).exists()
    return {"version": made.version, "notes": [note % {"version": made.version}] * is_outdated}
