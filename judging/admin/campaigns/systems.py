"""Renaming a campaign's system, and removing one."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.pages import ActionPage, CampaignPage, admin_url
from judging.admin.registry import CAMPAIGN_PAGES
from judging.admin.staleness import Fact, Facts
from judging.models import System
from judging.models.corpus import KEY_LENGTH
from judging.services.campaigns import renaming
from metrics.errors import Problem


class _SystemAction(ActionPage, CampaignPage):
    @cached_property
    def system(self) -> System:
        return get_object_or_404(self.campaign.systems, pk=self.kwargs["system"])

    def shown(self) -> Facts:
        return {"name": Fact(_("Name"), self.system.key)}

    def back_url(self) -> str:
        return admin_url("system_changelist", campaign=self.campaign.pk)


class _NameForm(forms.Form):
    key = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=KEY_LENGTH,
        widget=forms.TextInput(attrs={"dir": "auto"}),
    )


@CAMPAIGN_PAGES.add("systems/<int:system>/rename/", "rename_system")
class RenameSystemPage(_SystemAction):
    explanation = [
        gettext_lazy("Its outputs and scores stay with it, and drafts follow the new name."),
        gettext_lazy("Studies that have opened keep the old name, in their results too."),
        gettext_lazy("Use the new name in your own files before you import them again."),
    ]
    button = gettext_lazy("Rename")
    form_class = _NameForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        title = _("Rename the system “%(system)s”") % {"system": self.system.key}
        return super().get_context_data(title=title, **context)

    def obstacles(self) -> list[Problem]:
        return renaming.reasons_to_keep_name(self.system)

    def initial(self) -> dict[str, Any]:
        return {"key": self.system.key}

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        old = self.system.key
        renaming.rename_system(self.system, values["key"])
        names = {"old": old, "new": self.system.key}
        return self.done(_("“%(old)s” has been renamed “%(new)s”.") % names)


@CAMPAIGN_PAGES.add("systems/<int:system>/remove/", "remove_system")
class RemoveSystemPage(_SystemAction):
    button = gettext_lazy("Remove the system")
    is_destructive = True

    def shown(self) -> Facts:
        texts = Fact(_("The campaign’s texts or grades"), self.campaign.revision, None)
        drafts = [draft.key for draft in renaming.drafts_naming(self.system)]
        return super().shown() | {"texts": texts, "drafts": Fact(_("Studies"), drafts)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        self.explanation = list(self._consequences())
        title = _("Remove the system “%(system)s”?") % {"system": self.system.key}
        return super().get_context_data(title=title, **context)

    def _consequences(self) -> Iterator[str]:
        system = self.system
        yield _(
            "Its outputs (%(outputs)d) and their imported scores (%(scores)d) will be deleted."
        ) % {"outputs": system.outputs.count(), "scores": system.imported_scores.count()}
        if not system.baselines:
            yield _("This cannot be undone. Download the campaign first to keep a copy.")
        yield _("Studies that have opened keep its texts and their answers.")
        if system.is_reference:
            yield _("It is a reference, so the campaign’s automatic scores will change.")
        for metric in renaming.metrics_naming(system):
            yield _("The metric “%(metric)s” names it, and will be dropped.") % {"metric": metric}
        for draft in renaming.drafts_naming(system):
            yield _("The draft “%(study)s” names it, and will need editing.") % {"study": draft.key}

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        renaming.remove_system(self.system)
        return self.done(_("Deleted “%(name)s”.") % {"name": self.system.key})


@CAMPAIGN_PAGES.add("baselines/<int:system>/remove/", "remove_baseline")
class RemoveBaselinePage(RemoveSystemPage):
    """As reached from the list of baselines."""

    @cached_property
    def system(self) -> System:
        baselines = self.campaign.systems.exclude(baselines=[])
        return get_object_or_404(baselines, pk=self.kwargs["system"])

    def back_url(self) -> str:
        return admin_url("campaign_baselines", self.campaign.pk)
