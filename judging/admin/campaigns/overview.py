"""A campaign's page: what it holds, its studies, and whom it is shared with."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.access import visible_campaigns, visible_studies
from judging.admin.home import study_rows
from judging.admin.pages import (
    ActionPage,
    CampaignPage,
    admin_url,
    download,
    problems_shown_in,
    whole_number,
)
from judging.admin.registry import CAMPAIGN_PAGES, always
from judging.admin.staleness import Fact, Facts
from judging.models import Limit, Output, Qrel, Study
from judging.models.study import DESIGN_FIELDS
from judging.services.campaigns import deleting, overview
from judging.services.campaigns.files import campaign_zip
from metrics.errors import InputError, Problem


class _SharingForm(forms.Form):
    username = forms.CharField(label=gettext_lazy("Share with (username)"), max_length=150)


@CAMPAIGN_PAGES.add("change/", "change", tab=always)
class OverviewPage(CampaignPage):
    template_name = "admin/campaigns/overview.html"
    title = gettext_lazy("Overview")
    tab = "overview"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        campaign, visible = self.campaign, visible_campaigns(self.organizer)
        contents: dict[str, tuple[str, Any]] = {
            "document": (_("Documents"), campaign.documents),
            "system": (_("Systems"), campaign.systems),
            "output": (_("Outputs"), Output.objects.filter(system__campaign=campaign)),
            "topic": (_("Topics"), campaign.topics),
            "qrel": (_("Grades"), Qrel.objects.filter(topic__campaign=campaign)),
            "limit": (_("Limits"), Limit.objects.filter(document__campaign=campaign)),
        }
        context.setdefault("form", _SharingForm())
        return super().get_context_data(
            contents=[
                (label, rows.count(), admin_url(f"{model}_changelist", campaign=campaign.pk))
                for model, (label, rows) in contents.items()
            ],
            rows=study_rows(visible_studies(self.organizer).filter(campaign=campaign)),
            conditions=overview.conditions_of(campaign),
            percent=campaign.rate and f"{campaign.rate * 100:.10g}%",
            background=visible.filter(pk=campaign.background_id or 0).first(),
            organizers=campaign.organizers.order_by("username"),
            **context,
        )

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        campaign, form = self.campaign, _SharingForm(request.POST)
        if "remove" in request.POST:
            return self._remove(whole_number(request.POST["remove"]))
        if form.is_valid():
            with problems_shown_in(form, "username"):
                other = overview.share_campaign(campaign, form.cleaned_data["username"])
                return self.done(_("Shared with %(name)s.") % {"name": other})
        return self.render(form=form)

    def _remove(self, pk: int | None) -> HttpResponse:
        other = get_object_or_404(self.campaign.organizers, pk=pk)
        if other == self.organizer:
            return redirect(admin_url("campaign_leave", self.campaign.pk))
        try:
            overview.unshare_campaign(self.campaign, other, by=self.organizer)
        except InputError as error:
            messages.error(self.request, str(error))
        else:
            messages.success(self.request, _("No longer shared with %(name)s.") % {"name": other})
        return redirect(self.back_url())


@CAMPAIGN_PAGES.add("leave/", "leave")
class LeavePage(ActionPage, CampaignPage):
    title = gettext_lazy("Leave this campaign?")
    button = gettext_lazy("Leave the campaign")
    is_destructive = True

    @property
    def explanation(self) -> list[str]:  # type: ignore[override]
        if self.organizer.is_superuser:
            return [_("As an administrator, you will still see it.")]
        return [
            _("You will no longer see it, its studies or their answers."),
            _("Only an administrator or one of these can let you back in: %(names)s.")
            % {"names": ", ".join(self._others())},
        ]

    def shown(self) -> Facts:
        return {"organizers": Fact(_("Organizers"), self._others())}

    def obstacles(self) -> list[Problem]:
        return overview.reasons_to_stay(self.campaign, self.organizer)

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        overview.unshare_campaign(self.campaign, self.organizer, by=self.organizer)
        message = _("No longer shared with %(name)s.") % {"name": self.organizer}
        return self.done(message, "" if self.organizer.is_superuser else reverse("admin:index"))

    def _others(self) -> list[str]:
        others = overview.other_organizers(self.campaign, self.organizer)
        return sorted(others.values_list("username", flat=True))


@CAMPAIGN_PAGES.add("download/", "download")
class CampaignDownload(CampaignPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return download(campaign_zip(self.campaign), f"{self.campaign.key}.zip", "application/zip")


@CAMPAIGN_PAGES.add("delete/", "delete")
class DeleteCampaignPage(ActionPage, CampaignPage):
    title = gettext_lazy("Delete this campaign?")
    explanation = [
        gettext_lazy("Its documents, outputs, grades, drafts and dry runs will all be deleted."),
        gettext_lazy("This cannot be undone. Download the campaign first to keep a copy."),
    ]
    button = gettext_lazy("Delete the campaign")
    is_destructive = True

    def shown(self) -> Facts:
        facts = {"texts": Fact(_("The campaign’s texts or grades"), self.campaign.revision, None)}
        for draft in self.campaign.studies.filter(state=Study.State.DRAFT, simulated=False):
            design = [getattr(draft, name) for name in DESIGN_FIELDS]
            facts[f"study-{draft.pk}"] = Fact(draft.key, design, None)
        return facts

    def obstacles(self) -> list[Problem]:
        return deleting.reasons_to_keep(self.campaign)

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        deleting.delete_campaign(self.campaign)
        message = _("Deleted “%(name)s”.") % {"name": self.campaign.key}
        return self.done(message, reverse("admin:index"))
