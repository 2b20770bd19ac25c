"""Model judges, which the server's operator has set up."""

from typing import Any

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Query, Schema

from judging.api.finding import STUDY, caller, opened_study_at
from judging.api.operations import operation
from judging.api.paging import Input, Page, Window
from judging.api.results import AnswersOut, page_of_one_moment
from judging.model_judges import Options, server_named, servers
from judging.model_judges.servers import DEFAULT
from judging.models import Study
from judging.models.model_judges import ModelRun
from judging.services.jobs import start_job
from judging.services.model_judges import runs
from judging.services.model_judges.tables import model_answers
from judging.services.results.tables import answers_table
from judging.services.storage.locks import holding
from metrics.errors import Problem

_RUNS = STUDY + "/model-runs"
_USUAL = Options()


class ServerOut(Schema):
    name: str
    url: str


class RunIn(Input):
    model: str = Field(description="As the server knows it.")
    server: str = Field(DEFAULT, description="The study's texts are sent there.")
    all: bool = Field(False, description="Add the documents outside the study's sample.")
    prompt: str = Field("", max_length=50_000, description="In place of the judges' instructions.")
    own_system: str = ""
    cap_calls: int | None = Field(None, ge=1, le=10**9)
    cap_tokens: int | None = Field(None, ge=1, le=10**9)
    at_a_time: int = Field(runs.Setup.at_a_time, ge=1, le=runs.MOST_AT_A_TIME)
    temperature: float | None = Field(_USUAL.temperature, ge=0, le=2)
    max_tokens: int = Field(_USUAL.max_tokens, ge=1, le=10**9)


class EstimateOut(Schema):
    calls: int
    prompt_tokens: int
    reply_tokens: int
    stored: int = Field(description="Replies that need not be asked for again.")
    example: list[dict[str, str]] = Field(description="The messages of one call.")


class RunOut(Schema):
    id: int
    name: str
    origin: ModelRun.Origin
    busy: bool
    ending: str = Field(description="`done`, `stopped`, `capped`, `failed`, or empty if cut off.")
    fault: str
    total: int
    answered: int
    failed: int
    calls: int
    prompt_tokens: int
    reply_tokens: int


@operation("GET", "/model-servers", Page[ServerOut])
def list_model_servers(request: HttpRequest, window: Query[Window]) -> Any:
    return window.page([{"name": each.name, "url": each.url} for each in servers().values()])


@operation("POST", _RUNS + "/estimate", EstimateOut, recorded=False)
def estimate_run(request: HttpRequest, campaign: str, study: str, body: RunIn) -> Any:
    """Calls no model, but counts the calls and tokens that are still needed."""
    return runs.estimate(_run_for(opened_study_at(request, campaign, study), body))._asdict()


@operation("POST", _RUNS, RunOut, 202, atomic=False)
def run_model(request: HttpRequest, campaign: str, study: str, body: RunIn) -> Any:
    """Has a model answer the study's screens. Sent again, it asks only for what is missing."""
    found = opened_study_at(request, campaign, study)
    # The admin's form must not begin the same run before this one has its job.
    with holding("forms"):
        run = runs.begin(_run_for(found, body), caller(request))
        arguments = {"run": run.pk, "server": body.server}
        start_job(runs.JOB, caller(request), study=found, arguments=arguments, for_script=True)
    return _described(run)


@operation("GET", _RUNS, Page[RunOut])
def list_runs(request: HttpRequest, campaign: str, study: str, window: Query[Window]) -> Any:
    """Ask until a run is no longer `busy`."""
    found = opened_study_at(request, campaign, study).model_runs.filter(tried_on=None)
    return window.page(found, lambda rows: map(_described, rows))


@operation("POST", _RUNS + "/{int:run}/stop", None, 204)
def stop_run(request: HttpRequest, campaign: str, study: str, run: int) -> None:
    """The replies so far are kept."""
    if not (found := opened_study_at(request, campaign, study).model_runs.filter(pk=run).first()):
        raise Http404(Problem(_("The study has no such run.")))
    runs.stop(found)


@operation("GET", STUDY + "/model-answers", AnswersOut)
def list_model_answers(
    request: HttpRequest, campaign: str, study: str, window: Query[Window], snapshot: str = ""
) -> Any:
    """The rows of model_answers.csv."""
    found = opened_study_at(request, campaign, study)
    return page_of_one_moment(
        found, lambda: model_answers(found, list(answers_table(found))), window, snapshot
    )


def _run_for(study: Study, body: RunIn) -> ModelRun:
    own = body.model_dump(include={"prompt", "own_system", "at_a_time", "cap_calls", "cap_tokens"})
    options = Options(temperature=body.temperature, max_tokens=body.max_tokens)
    address = server_named(body.server).url
    return runs.run_for(
        study, runs.Setup(body.model, address, options=options, takes_all=body.all, **own)
    )


def _described(run: ModelRun) -> dict[str, Any]:
    # In this order, so that one who sees that it has ended also sees its last counts.
    busy = runs.is_busy(run) or bool(runs.jobs_of(run))
    run.refresh_from_db()
    return {name: getattr(run, name) for name in RunOut.model_fields.keys() - {"busy"}} | {
        "busy": busy
    }
