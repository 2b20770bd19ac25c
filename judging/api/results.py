"""A study's answers, results and export."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from django.db.models import Max
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Schema
from ninja.errors import HttpError

from judging.admin.access import visible_campaigns
from judging.api.finding import STUDY, caller, campaign_at, opened_study_at
from judging.api.jobs import JobOut, started
from judging.api.operations import operation
from judging.api.paging import Input, Page, Row, Table, Window, records, table
from judging.models import Event, Study
from judging.services.results.analysis import shown_analysis
from judging.services.results.labels import result_labels
from judging.services.results.overviews import overview_of
from judging.services.results.tables import answers_table
from metrics.management.reporting import MODEL_OPTIONS

if TYPE_CHECKING:
    import pandas as pd

    from metrics.report.tables import ReportTable

_MOST_SNAPSHOTS = 4
# The tables whose later pages are still to be fetched, by study, latest erasure and name.
_snapshots: "dict[tuple[int, int, str], pd.DataFrame]" = {}


class AnswersOut(Page[Row]):
    snapshot: str = Field(description="Pass it with the next `offset`, to stay in the same table.")


class PrintedOut(Schema):
    """A table as a paper would print it."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    bold: list[tuple[int, int]] = Field(description="The row and column of each bold cell, from 0.")
    note: str


class ResultsOut(Schema):
    findings: list[str]
    notes: list[str]
    final: bool = Field(
        description="False while answers are awaited. Nothing is tested until then."
    )
    simulated: bool
    printed: list[PrintedOut]
    tables: dict[str, Table] = Field(description="By the name of its file, without `.csv`.")


class ExportIn(Input):
    by: list[str] = Field([], max_length=20, description="Fields to break the results down by.")
    convention: Literal["", "wmt"] = ""
    texts: bool = False
    preferences: bool = False
    epsilon: float | None = Field(None, description="These three are about model judges.")
    margin: float | None = None
    combine_with: list[str] = []


@operation("GET", STUDY + "/answers", AnswersOut)
def list_answers(
    request: HttpRequest, campaign: str, study: str, window: Query[Window], snapshot: str = ""
) -> Any:
    """The rows of answers.csv. All the pages of one `snapshot` are of one moment."""
    found = opened_study_at(request, campaign, study)
    return page_of_one_moment(found, lambda: answers_table(found), window, snapshot)


def page_of_one_moment(
    study: Study, read: "Callable[[], pd.DataFrame]", window: Window, snapshot: str
) -> dict[str, Any]:
    # No page may come from before an erasure, which can reach all of a campaign's studies.
    erasures = Event.objects.filter(study__campaign=study.campaign_id, action=Event.Action.ERASED)
    latest = erasures.aggregate(latest=Max("pk"))["latest"]
    key = study.pk, latest, snapshot or secrets.token_hex(8)
    answers = _snapshots.get(key) if snapshot else read()
    if answers is None:
        raise HttpError(409, _("This snapshot is gone. Start again from the first page."))
    page = window.page(answers, records)
    if page["next_offset"]:
        _snapshots[key] = answers
        for old in list(_snapshots)[:-_MOST_SNAPSHOTS]:
            _snapshots.pop(old, None)
    return page | {"columns": list(answers.columns), "snapshot": key[2]}


@operation("GET", STUDY + "/results", ResultsOut)
def get_results(request: HttpRequest, campaign: str, study: str) -> Any:
    """What the Results tab shows, with the tables that an export would hold."""
    from metrics.report.findings import findings
    from metrics.report.main_table import MainTable
    from metrics.report.material import Material

    found = opened_study_at(request, campaign, study)
    material = Material(analysis := shown_analysis(found), labels=result_labels(found))
    sentences = [
        " ".join(filter(None, (each.label and f"{each.label}:", *claims, each.detail)))
        for each in findings(material)
        for claims in [(": ".join(filter(None, claim)) for claim in each.claims)]
    ]
    return {
        "findings": sentences,
        "notes": analysis.notes,
        "final": not material.withheld,
        "simulated": material.simulated or found.simulated,
        "printed": [_printed(each) for each in [MainTable(material).printed()] if each],
        "tables": _tables(analysis.tables()),
    }


@operation("GET", "/campaigns/{campaign}/overview", ResultsOut)
def get_overview(request: HttpRequest, campaign: str, task: bool = False) -> Any:
    """All its studies in one table or, with `task`, its shared task's systems by language pair."""
    found = campaign_at(request, campaign)
    members = visible_campaigns(caller(request)).filter(task=found.task)
    campaigns = list(members) if task and found.task else [found]
    overview = overview_of(campaigns, by_pair=task)
    empty = _("No study that compares systems has answers yet.")
    return {
        "findings": [] if overview.tables else [empty],
        "notes": [],
        "final": overview.is_final,
        "simulated": overview.simulated,
        "printed": list(map(_printed, overview.tables)),
        "tables": _tables(overview.frames),
    }


@operation("POST", STUDY + "/exports", JobOut, 202)
def export_study(request: HttpRequest, campaign: str, study: str, body: ExportIn) -> Any:
    """Writes what `export_study` does. The job's `files` are one zip, and then each by itself."""
    found = opened_study_at(request, campaign, study)
    arguments = body.model_dump(exclude=set(MODEL_OPTIONS))
    arguments["models"] = body.model_dump(include=set(MODEL_OPTIONS), exclude_defaults=True)
    return started(request, "export", study=found, arguments=arguments)


def _tables(frames: "dict[str, pd.DataFrame]") -> dict[str, Any]:
    return {name.removesuffix(".csv"): table(frame) for name, frame in frames.items()}


def _printed(printed: "ReportTable") -> dict[str, Any]:
    return {
        "title": printed.title,
        "columns": printed.headings,
        "rows": printed.texts,
        "bold": [
            (row, column)
            for row, cells in enumerate(printed.rows)
            for column, cell in enumerate(cells)
            if cell.bold
        ],
        "note": printed.note,
    }
