"""Answers beside their texts, with the largest disagreements first."""

from collections.abc import Hashable
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.pages import OpenedStudyPage
from judging.models import Study
from judging.protocols.criteria import BUILT_IN
from judging.services.browsing import JudgedOutput, JudgedTrial, Voter, find_trials, judged_trials

# The plan's own bookkeeping, which says nothing about an output.
_UNSHOWN_COLUMNS = {"block_size"}


def criterion_labels(study: Study) -> dict[str, str]:
    """In the study's order, and in the organizer's language, which may not be the judges'."""
    criteria = study.frozen["settings"].get("criteria") or []
    names = [each["name"] for each in criteria if isinstance(each, dict)]
    return {name: str(BUILT_IN[name][0]) if name in BUILT_IN else name for name in names}


class _Filters(forms.Form):
    q = forms.CharField(label=gettext_lazy("Document or topic"), required=False, max_length=200)
    system = forms.ChoiceField(label=gettext_lazy("System"), required=False)
    judge = forms.ModelChoiceField(
        None,
        label=gettext_lazy("Judge"),
        required=False,
        to_field_name="key",
        empty_label=gettext_lazy("All"),
    )
    order = forms.ChoiceField(
        label=gettext_lazy("Order"),
        required=False,
        choices=[
            ("", gettext_lazy("Largest disagreement first")),
            ("plan", gettext_lazy("As in the plan")),
        ],
    )

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data)
        systems = study.campaign.systems.values_list("key", "key")
        self.fields["system"].choices = [("", _("All")), *systems]  # type: ignore[attr-defined]
        self.fields["judge"].queryset = study.participants.only("key", "answered", "study")  # type: ignore[attr-defined]


class AnswersPage(OpenedStudyPage):
    template_name = "admin/studies/answers.html"
    title = gettext_lazy("Answers")
    tab = "answers"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        study, form, ids = self.study, _Filters(self.study, self.request.GET), []
        if "trial" in self.kwargs:
            ids = [get_object_or_404(study.trials, number=self.kwargs["trial"]).pk]
        elif form.is_valid():
            asked = form.cleaned_data
            ids = find_trials(
                study, search=asked["q"], system=asked["system"], judge=asked["judge"]
            )
            ids = sorted(ids) if asked["order"] else ids
        page, labels = self.paginated(ids, 10), criterion_labels(study)
        return super().get_context_data(
            form=None if "trial" in self.kwargs else form,
            chosen_judge=self.request.GET.get("judge"),
            page=page,
            trials=[_shown(each, labels) for each in judged_trials(study, list(page))],
            **context,
        )


def _shown(judged: JudgedTrial, labels: dict[str, str]) -> dict[str, Any]:
    level = judged.disagreement.level if judged.disagreement else None
    return {
        "trial": judged.trial,
        "percent": None if level is None else round(100 * level),
        "outputs": [_shown_output(output, labels) for output in judged.outputs],
    }


def _shown_output(output: JudgedOutput, labels: dict[str, str]) -> dict[str, Any]:
    criteria = [name for name in dict.fromkeys([*labels, *output.votes]) if name in output.votes]
    return {
        "system": output.system,
        "text": output.text,
        "columns": [
            (name, value)
            for name, value in output.columns.items()
            if value and name not in _UNSHOWN_COLUMNS
        ],
        "criteria": [
            (labels.get(name, name), sorted(output.votes[name].items(), key=_numbers_first))
            for name in criteria
        ],
    }


def _numbers_first(vote: tuple[Hashable, list[Voter]]) -> tuple[bool, Any]:
    return isinstance(vote[0], str), vote[0]
