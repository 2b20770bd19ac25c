"""Campaigns, and bringing files into them."""

import json
from typing import Any, Literal

import pydantic
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, File, Form, Query, Schema, UploadedFile
from ninja.errors import HttpError, ValidationError

from judging.admin.access import visible_campaigns
from judging.api.finding import caller, campaign_at
from judging.api.jobs import JobOut, started
from judging.api.operations import operation, storable
from judging.api.paging import Input, Page, Window
from judging.models import Campaign
from judging.services.importing.running import check_campaign_key
from judging.services.uploads.lifecycle import check_size, plain_name
from metrics.errors import InputError, Problem


class CampaignOut(Schema):
    key: str
    name: str
    task: str = Field(description="The shared task that it belongs to, if any.")
    language: str
    source_language: str
    documents: int
    systems: list[str]


class ImportOptions(Input):
    settings: dict[str, Any] = Field({}, description="Keys of campaign.toml, such as `language`.")
    columns: dict[str, str] = Field({}, description="By Hantei's name, the file's own heading.")
    encoding: str = ""
    wide: bool = False
    a_from: int | None = None
    topics_by: Literal["", "number", "order"] = ""
    task: bool = Field(False, description="The key is a shared task's, with a campaign a pair.")
    update: bool = Field(False, description="Replace stored texts and settings that differ.")
    dry_run: bool = False


def _described(campaign: Campaign) -> dict[str, Any]:
    names = ("key", "name", "task", "language", "source_language")
    return {name: getattr(campaign, name) for name in names} | {
        "documents": campaign.documents.count(),
        "systems": list(campaign.systems.values_list("key", flat=True)),
    }


@operation("GET", "/campaigns", Page[CampaignOut])
def list_campaigns(request: HttpRequest, window: Query[Window]) -> Any:
    return window.page(visible_campaigns(caller(request)), lambda rows: map(_described, rows))


@operation("GET", "/campaigns/{campaign}", CampaignOut)
def get_campaign(request: HttpRequest, campaign: str) -> Any:
    return _described(campaign_at(request, campaign))


@operation("POST", "/campaigns/{campaign}/imports", JobOut, 202, atomic=False)
def import_files(
    request: HttpRequest,
    campaign: str,
    files: File[list[UploadedFile]],
    options: str = Form("{}"),
) -> Any:
    """Makes the campaign or adds to it, all or nothing, from whatever `import_campaign` reads.

    `options` is a JSON object that may have `settings` (keys of campaign.toml, such as `language`),
    `columns` (by Hantei's name, the file's own heading), `encoding`, `wide`, `a_from`, `topics_by`,
    `task`, `update` and `dry_run`. A failed job lists every faulty row among its `problems`.
    """
    arguments = _options(options).model_dump() | {"key": check_campaign_key(campaign)}
    check_size([], files)
    named = {plain_name(each.name or ""): each for each in files}
    if len(named) < len(files):
        raise InputError(Problem(_("Two of the files have one name."), _("Rename one.")))
    return started(request, "import_files", arguments=arguments, files=named)


def _options(text: str) -> ImportOptions:
    try:
        return ImportOptions.model_validate(storable(json.loads(text)))
    except pydantic.ValidationError as error:
        faults = [dict(each, loc=("form", "options", *each["loc"])) for each in error.errors()]
        raise ValidationError(faults) from error
    except (ValueError, RecursionError) as error:
        raise HttpError(400, "options") from error
