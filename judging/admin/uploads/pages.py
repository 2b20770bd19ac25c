"""Uploading files, for a new campaign or one that is there, and reviewing them before import."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import TooManyFilesSent
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from judging.admin.access import is_organizer, visible_campaigns
from judging.admin.jobs import waiting_of
from judging.admin.pages import Page, admin_url, download, route, whole_number
from judging.admin.staleness import Fact, Facts, facts_of
from judging.admin.uploads.forms import TABLE_LABELS, ReviewForm, StartForm
from judging.models import Campaign, Job, Upload
from judging.services.campaigns.files import template_workbook, template_zip
from judging.services.importing import TABLES
from judging.services.jobs.clearing import KEPT_DAYS
from judging.services.jobs.liveness import mark_interrupted
from judging.services.uploads import lifecycle
from metrics.errors import InputError, Problem

# What a form's other fields and headers may add to its files.
_ALLOWANCE = 2**20
_SETTINGS = (
    "key",
    "name",
    "language",
    "source_language",
    "format",
    "update",
    "encoding",
    "a_from",
    "topics_by",
)
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Cloudflare refuses a request of over 100 million bytes with a page of its own.
_TUNNEL_BYTES = 95 << 20


class TakesFiles(Page):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        max_bytes, too_large = lifecycle.MAX_BYTES, lifecycle.too_large()
        if "CF-Ray" in self.request.headers:
            max_bytes = _TUNNEL_BYTES
            cause = _("Cloudflare’s tunnel takes %(limit)d MB at a time.")
            too_large = replace(too_large, cause=cause % {"limit": max_bytes >> 20})
        return super().get_context_data(
            max_bytes=max_bytes,
            max_files=lifecycle.MAX_FILES,
            too_large=too_large,
            too_large_file=replace(too_large, remedy=_("Compress the file with gzip.")),
            too_many=lifecycle.too_many(),
            kept_days=KEPT_DAYS,
            **context,
        )


class UploadPage(TakesFiles):
    template_name = "admin/uploads/start.html"

    @cached_property
    def campaign(self) -> Campaign | None:
        if "pk" not in self.kwargs:
            return None
        return get_object_or_404(visible_campaigns(self.organizer), pk=self.kwargs["pk"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        own = lifecycle.uploads_of(self.organizer).filter(campaign=self.campaign)
        context.setdefault("form", StartForm())
        return super().get_context_data(
            title=_("Add files") if self.campaign else _("Import a campaign"),
            campaign=self.campaign,
            waiting=own.exclude(files=None).defer("findings").prefetch_related("files"),
            tables=[
                (name, TABLE_LABELS.get(name, name), kind.required + ["text"] * (name == "outputs"))
                for name, kind in TABLES.items()
            ],
            **context,
        )

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        campaign, form = self.campaign, StartForm(request.POST)
        if form.is_valid():
            files = request.FILES.getlist("files")
            try:
                upload = lifecycle.start_upload(self.organizer, campaign, files, form.choices())
            except InputError as error:
                messages.error(request, str(error))
            else:
                return redirect(admin_url("campaign_review", upload.pk))
        return self.render(form=form)


class ReviewsFiles(TakesFiles):
    """A page that shows what a check found in an upload, with a form to correct it."""

    # The form's fields that are about the whole upload, and not about one of its files.
    setting_names: tuple[str, ...]

    def findings_context(self, findings: dict[str, Any], form: Any) -> dict[str, Any]:
        places = {part["label"]: f"part-{part['number']}" for part in form.parts}
        return {
            "findings": findings,
            "problems": [_linked(each, form, places) for each in findings.get("problems", [])],
            "warnings": [_linked(each, form, places) for each in findings.get("warnings", [])],
            "settings": [form[name] for name in self.setting_names if name in form.fields],
        }

    def show_again(self, data: QueryDict) -> HttpResponse:
        if self.request.FILES:
            messages.warning(self.request, _("Choose your files again."))
        for field in self.form():
            # The menus go by the places of files and columns, which may now be those of others.
            is_moved = field.name not in self.setting_names and "parts" in self.changed_meanwhile
            if is_moved or (field.name not in data and "checkbox" not in field.widget_type):
                data[field.name] = field.value() or ""
        return super().show_again(data)


class ReviewPage(ReviewsFiles):
    template_name = "admin/uploads/review.html"
    setting_names = _SETTINGS

    @cached_property
    def upload(self) -> Upload:
        own = lifecycle.uploads_of(self.organizer).select_related("campaign", "job__campaign")
        return get_object_or_404(own, pk=self.kwargs["upload"])

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        mark_interrupted()
        job = self.upload.job
        if job and job.campaign and job.state == Job.State.DONE:
            return self.done(job.result["summary"], admin_url("campaign_change", job.campaign_id))
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        upload, job = self.upload, self.upload.job
        context |= {"upload": upload, "campaign": upload.campaign, "job": job}
        if job and not job.finished:
            is_import = job.kind == "import_upload"
            return super().get_context_data(
                title=_("Importing") if is_import else _("Checking the files"),
                is_busy=True,
                **waiting_of(job),
                **context,
            )
        form = context.setdefault("form", ReviewForm(upload))
        labels = TABLE_LABELS | {
            "settings": _("Settings"),
            "systems": _("Systems"),
            "baselines": _("Baselines’ outputs"),
            "studies": _("Studies"),
        }
        findings = upload.findings
        is_sound = lifecycle.is_checked(upload) and (job is None or job.state == Job.State.DONE)
        return super().get_context_data(
            title=_("Review before importing"),
            is_sound=is_sound,
            is_ready=is_sound and lifecycle.is_ready(upload),
            counts=[
                (labels.get(each["table"], each["table"]), each)
                for each in findings.get("counts", [])
            ],
            replaced=[
                (labels.get(each["table"], each["table"]), each)
                for each in findings.get("replaced", [])
            ],
            tables=[part for part in form.parts if part["is_table"]],
            lined=[part for part in form.parts if not part["is_table"]],
            files=upload.files.all(),
            **self.findings_context(findings, form),
            **context,
        )

    def shown(self) -> Facts:
        upload, form = self.upload, ReviewForm(self.upload)
        return facts_of(form) | {
            "parts": Fact(_("Uploaded files"), [part["label"] for part in form.parts]),
            "check": Fact(_("What will be imported"), upload.version, None),
        }

    def is_acting(self) -> bool:
        return not self._is_importing() and "discard" not in self.request.POST

    def form(self, data: QueryDict | None = None) -> ReviewForm:
        return ReviewForm(self.upload, data)

    def _is_importing(self) -> bool:
        job = self.upload.job
        return bool(job and not job.finished and job.kind == "import_upload")

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        upload = self.upload
        if self._is_importing():
            return redirect(request.path)
        if "discard" in request.POST:
            lifecycle.discard_upload(upload)
            messages.success(request, _("The upload was discarded. Nothing was imported."))
            if upload.campaign:
                return redirect(admin_url("campaign_add_files", upload.campaign.pk))
            return redirect(admin_url("campaign_upload"))
        form = ReviewForm(upload, request.POST)
        if not form.is_valid():
            return self.render(form=form)
        choices, files = form.choices(), request.FILES.getlist("files")
        try:
            if "confirm" in request.POST and choices == upload.choices and not files:
                lifecycle.confirm_upload(upload)
            else:
                removed = [whole_number(request.POST.get("remove"))]
                lifecycle.revise_upload(upload, choices, files, removed)
        except InputError as error:
            messages.error(request, str(error))
            return self.render(form=form)
        return redirect(request.path)


def _linked(problem: dict[str, Any], form: BaseForm, places: dict[str, str]) -> dict[str, Any]:
    field = form[problem["field"]] if problem["field"] in form.fields else None
    place = Problem("", "", problem["file"], problem["row"], problem["column"]).place
    return problem | {"place": place, "control": field, "anchor": places.get(problem["file"])}


class TemplateDownload(Page):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if kwargs["ending"] == "xlsx":
            return download(template_workbook(), "my-campaign.xlsx", _WORKBOOK)
        if kwargs["ending"] == "zip":
            return download(template_zip(), "my-campaign.zip", "application/zip")
        raise Http404


def route_for_files(pattern: str, page: type[Page], name: str) -> URLPattern:
    guarded = admin.site.admin_view(page.as_view())

    # The check for forgery reads the whole request. So it is left to `guarded`, after the limits.
    @csrf_exempt
    def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if request.method == "POST" and is_organizer(request.user):
            length = whole_number(request.headers.get("Content-Length")) or 0
            try:
                if length > lifecycle.MAX_BYTES + _ALLOWANCE:
                    messages.error(request, str(lifecycle.too_large()))
                    return redirect(request.path)
                request.FILES.get("files")
            except TooManyFilesSent:
                messages.error(request, str(lifecycle.too_many()))
                return redirect(request.path)
        return guarded(request, **kwargs)

    return path(pattern, view, name=f"judging_{name}")


def upload_routes() -> list[URLPattern]:
    return [
        route_for_files("upload/", UploadPage, "campaign_upload"),
        route_for_files("<int:pk>/upload/", UploadPage, "campaign_add_files"),
        route_for_files("upload/<int:upload>/", ReviewPage, "campaign_review"),
        route("upload/template.<slug:ending>", TemplateDownload, "campaign_template"),
    ]
