"""The Models tab, and the pages behind it."""

from functools import cached_property
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.jobs import redirect_to_job
from judging.admin.model_judges.forms import AskingForm, ExportForm, ImportForm, server_of
from judging.admin.pages import OpenedStudyPage, add_problems, admin_url, whole_number
from judging.admin.registry import STUDY_PAGES, has_opened
from judging.admin.uploads.pages import TakesFiles
from judging.model_judges import Outcome, Server, is_askable, servers
from judging.models import Study
from judging.models.model_judges import ModelRun
from judging.services.jobs import start_job
from judging.services.jobs.liveness import any_worker
from judging.services.model_judges import runs
from judging.services.model_judges.browsing import shown_replies
from judging.services.model_judges.tables import counted_runs
from metrics.errors import InputError, Problem

TRIED_ON = 3
_REPLIES_ON_A_PAGE = 20


def takes_models(study: Study) -> bool:
    return has_opened(study) and is_askable(study.protocol_spec)


class _ModelsPage(OpenedStudyPage):
    tab = "models"
    # What is wrong with the operator's settings.
    faults: list[Problem] = []

    @cached_property
    def offered(self) -> dict[str, Server]:
        try:
            return servers()
        except InputError as error:
            self.faults = list(error.problems)
            return {}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_servers=bool(self.offered), **context)

    def list_url(self) -> str:
        return admin_url("study_models", self.study.pk)


@STUDY_PAGES.add("models/", "models", tab=takes_models)
class ModelsPage(_ModelsPage):
    template_name = "admin/model_judges/list.html"
    title = gettext_lazy("Models")

    def form(self, data: QueryDict | None = None) -> ExportForm:
        # Here, since it brings numpy.
        from judging.services.model_judges.scores import score_names

        models = [run.name for run in counted_runs(self.study)]
        return ExportForm(models, score_names(self.study), data)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        listed = [(run, runs.is_busy(run)) for run in self.study.model_runs.all()]
        return super().get_context_data(runs=listed, **{"form": self.form(None)} | context)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if not (form := self.form(request.POST)).is_valid():
            return self.render_to_response(self.get_context_data(form=form))
        arguments = {"models": form.settings()}
        job = start_job("export", self.organizer, study=self.study, arguments=arguments)
        return redirect_to_job(job)


@STUDY_PAGES.add("models/ask/", "model_ask")
class AskingPage(_ModelsPage):
    """It starts a run only once the organizer has seen the calls that this very run will take."""

    template_name = "admin/model_judges/ask.html"
    title = gettext_lazy("Ask a model")

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        asked = self.study.model_runs.filter(origin=ModelRun.Origin.ASKED)
        earlier = asked.filter(pk=whole_number(request.GET.get("run")) or 0).first()
        form = AskingForm(self.study, self.offered, None, earlier)
        return self.render_to_response(self.get_context_data(form=form))

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form, context = AskingForm(self.study, self.offered, request.POST, None), {}
        if form.is_valid():
            try:
                is_try = "try" in request.POST
                run = runs.run_for(self.study, form.setup(TRIED_ON if is_try else None))
                if run.pk and runs.is_busy(run):
                    messages.info(request, runs.being_asked(run).cause)
                    return redirect(admin_url("study_model_run", self.study.pk, run.pk))
                estimate = runs.estimate(run)
                counted = runs.digest_of([run.digest, run.takes_all, estimate.calls])
                if is_try or request.POST.get("start") == counted:
                    return self._start(run, form.cleaned_data["server"])
                context = {"estimate": estimate, "counted": counted, "address": run.address}
            except InputError as error:
                add_problems(form, error)
        return self.render_to_response(self.get_context_data(form=form, **context))

    def _start(self, run: ModelRun, server: str) -> HttpResponse:
        run = runs.begin(run, self.organizer)
        arguments = {"run": run.pk, "server": server}
        start_job(runs.JOB, self.organizer, study=self.study, arguments=arguments)
        return redirect(admin_url("study_model_run", self.study.pk, run.pk))


@STUDY_PAGES.add("models/import/", "model_import")
class ImportPage(TakesFiles, _ModelsPage):
    template_name = "admin/model_judges/import.html"
    title = gettext_lazy("Import a model’s answers")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**{"form": ImportForm(self.study)} | context)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if (form := ImportForm(self.study, request.POST, request.FILES)).is_valid():
            given = dict(form.cleaned_data)
            files = {(file := given.pop("file")).name: file}
            try:
                job = start_job(
                    "import_model_answers",
                    self.organizer,
                    study=self.study,
                    arguments=given,
                    files=files,
                )
                return redirect_to_job(job)
            except InputError as error:
                add_problems(form, error, "file")
        return self.render_to_response(self.get_context_data(form=form))


@STUDY_PAGES.add("models/<int:run>/", "model_run")
class RunPage(_ModelsPage):
    template_name = "admin/model_judges/run.html"
    title = gettext_lazy("Model judge")

    @cached_property
    def run(self) -> ModelRun:
        return get_object_or_404(self.study.model_runs, pk=self.kwargs["run"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        # Asked first, so that a run which ends meanwhile is not taken for one that was cut off.
        is_busy, run = runs.is_busy(self.run), self.run
        run.refresh_from_db()
        replies, only_failed = run.replies.all(), "failed" in self.request.GET
        if only_failed:
            replies = replies.exclude(outcome__in=[Outcome.ANSWERED, Outcome.STOPPED])
        page = self.paginated(replies, _REPLIES_ON_A_PAGE)
        return super().get_context_data(
            run=run,
            is_busy=is_busy,
            no_worker=is_busy and not (runs.run_lock(run).is_held() or any_worker()),
            can_resume=not is_busy and bool(server_of(run, self.offered)),
            only_failed=only_failed,
            page=page,
            replies=list(shown_replies(run, page)),
            **context,
        )

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        run = self.run
        if "stop" in request.POST:
            runs.stop(run)
        elif "left_out" in request.POST:
            is_left_out = request.POST["left_out"] == "1"
            ModelRun.objects.filter(pk=run.pk).update(is_left_out=is_left_out)
            if is_left_out:
                note = _("It is left out. The methods will say that a further run was tried.")
                messages.info(request, note)
        return redirect(request.path)
