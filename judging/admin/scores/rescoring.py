"""Scoring a study anew. The services wait to be imported, since they bring numpy."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.jobs import redirect_to_job
from judging.admin.pages import ActionPage, OpenedStudyPage, admin_url
from judging.admin.registry import STUDY_PAGES
from judging.admin.staleness import Fact, Facts
from judging.services.jobs import start_job
from metrics.errors import Problem


class _ReasonForm(forms.Form):
    reason = forms.CharField(
        label=gettext_lazy("Reason"),
        help_text=gettext_lazy("Optional. It goes into the study’s log, which is exported."),
        required=False,
        max_length=500,
    )


@STUDY_PAGES.add("rescore/", "rescore")
class RescorePage(ActionPage, OpenedStudyPage):
    title = gettext_lazy("Score this study anew?")
    button = gettext_lazy("Score it anew")
    form_class = _ReasonForm

    @cached_property
    def differences(self) -> list[str]:
        from judging.services.scores import changes_since

        return changes_since(self.study)

    @property
    def explanation(self) -> list[str]:  # type: ignore[override]
        from judging.services.scores import describe_changes

        if not self.differences:
            return []
        return [
            describe_changes(self.differences),
            _(
                "Scoring it anew takes them up. Its automatic scores and correlations may change, "
                "and the log and the methods will say that it was scored anew. The judges’ answers "
                "and results stay as they are."
            ),
            _("The present scores cannot be brought back. To keep them, export the study first."),
        ]

    def shown(self) -> Facts:
        from judging.services.scores import current_metrics
        from judging.services.scores.inputs import reloaded, revisions

        campaign = reloaded(self.study.campaign)
        return {
            "texts": Fact(_("The campaign’s texts or grades"), revisions(campaign), None),
            "metrics": Fact(_("Metrics"), current_metrics(campaign)),
        }

    def obstacles(self) -> list[Problem]:
        cause = _("Nothing that the study is scored with has changed in the campaign.")
        return [] if self.differences else [Problem(cause)]

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        from judging.services.scores import rescore_study

        rescore_study(self.study, self.organizer, values["reason"])
        return redirect_to_job(start_job("score", self.organizer, study=self.study))

    def back_url(self) -> str:
        return admin_url("study_results", self.study.pk) + "#scores"
