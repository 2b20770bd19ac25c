"""The demo's tour, for whoever has the address that `demo` printed.

It needs no account, and so it leads only to the samples: their judges' links, and the reports of
their dry runs. Its key is new at each start, and `serve` has none.
"""

import random
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import admin, auth, messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.decorators import method_decorator
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from judging.admin.access import is_organizer
from judging.admin.jobs import SANDBOX
from judging.admin.pages import Page
from judging.models import Job, Study
from judging.protocols import all_protocols, get_protocol
from judging.services.addresses import is_local, site_url
from judging.services.campaigns.demo import WITH_MODEL, sample_keys, sample_studies
from judging.services.crowd.links import has_public_link, public_path
from judging.services.organizers import ensure_organizer
from judging.services.remembering import remembered
from judging.services.results.exporting import export_study


class Stop(NamedTuple):
    """A protocol on the tour. An address is empty until its study is ready."""

    label: str
    description: str
    judge_url: str = ""
    report_url: str = ""


@method_decorator(never_cache, name="dispatch")
class _DemoPage(Page):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        key = settings.HANTEI_TOUR_KEY
        if key and constant_time_compare(kwargs["token"], key):
            return super().dispatch(request, *args, **kwargs)
        messages.info(
            request, _("That tour has ended. The demo prints a new address at each start.")
        )
        if is_organizer(request.user):
            context = admin.site.each_context(request) | {"is_explained": True}
            return TemplateResponse(request, "admin/404.html", context, status=404)
        return redirect("admin:login")


class TourPage(_DemoPage):
    template_name = "admin/tour.html"
    title = gettext_lazy("A short tour of Hantei")

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Asked first, so that a page that says nothing of loading has everything.
        is_loading = Job.objects.filter(kind="load_samples", state__in=Job.UNFINISHED).exists()
        keys = sample_keys(get_language())
        studies = [study for key in keys for study in sample_studies(key) if not study.is_draft]
        dry_runs = _dry_runs(studies)

        def stop(study: Study) -> Stop:
            report = ""
            if study.pk in dry_runs:
                report = reverse("tour_report", args=[kwargs["token"], dry_runs[study.pk]])
            return _stop(study.protocol)._replace(judge_url=_judge_url(study), report_url=report)

        tasks = [key for key, protocol in all_protocols().items() if protocol.comes_first]
        firsts: dict[str, Study] = {}
        for study in studies:
            # TSC's tasks are worth waiting for in the visitor's own language.
            if not (
                is_loading and study.protocol_spec.comes_first and study.campaign.key != keys[0]
            ):
                firsts.setdefault(study.protocol, study)
        response = self.render(
            tasks=[stop(firsts[key]) if key in firsts else _stop(key) for key in tasks],
            with_model=next((stop(each) for each in studies if each.key == WITH_MODEL), None),
            others=[stop(study) for key, study in firsts.items() if key not in tasks],
            is_loading=is_loading,
            can_enter=_is_for_its_owner(request),
        )
        if is_loading:
            response["Refresh"] = "3"
        return response

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        """Signs in with the first password, which the terminal shows beside the tour's address."""
        if _is_for_its_owner(request) and (first := ensure_organizer()).password:
            user = auth.authenticate(request, username=first.username, password=first.password)
            if user:
                auth.login(request, user)
        return redirect("admin:index")


class TourReport(_DemoPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        studies = [study for key in sample_keys("en") for study in sample_studies(key)]
        if kwargs["pk"] not in _dry_runs(studies).values() or not (page := _report(kwargs["pk"])):
            raise Http404
        return HttpResponse(page, headers={"Content-Security-Policy": SANDBOX})


def _is_for_its_owner(request: HttpRequest) -> bool:
    """Whether the tour's address works only on this machine, and so was not handed around."""
    is_direct = "X-Forwarded-For" not in request.headers
    sender = request.META["REMOTE_ADDR"]
    return is_local(site_url()) and sender in ("127.0.0.1", "::1") and is_direct


def _stop(protocol: str) -> Stop:
    declared = get_protocol(protocol)
    return Stop(str(declared.label), str(declared.description))


def _dry_runs(studies: list[Study]) -> dict[int, int]:
    """The id of each study's dry run, by the study's own."""
    finished = Study.objects.filter(origin__in=studies, simulated=True, state=Study.State.CLOSED)
    return dict(finished.values_list("origin_id", "pk"))


def _judge_url(study: Study) -> str:
    if not study.is_open:
        return ""
    if has_public_link(study):
        return public_path(study)
    judges = list(study.participants.filter(revoked_at=None))
    # So that visitors who come together are spread over the links.
    random.shuffle(judges)
    freest = min(judges, key=lambda each: (each.answered, bool(each.started_at)), default=None)
    return reverse("judge", args=[freest.token]) if freest else ""


@remembered(16)
def _report(dry_run: int) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        export_study(Study.objects.get(pk=dry_run), folder := Path(scratch, "export"))
        return page.read_bytes() if (page := folder / "report.html").exists() else b""
