"""The form for how a draft study recruits its judges."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy

from judging.admin.pages import add_problems
from judging.crowd.questionnaire import MAX_QUESTIONS, QuestionSettings
from judging.crowd.settings import RecruitmentSettings, as_table, clean_recruitment
from metrics.errors import InputError

PARTS = ("questionnaire", "feedback")


class _QuestionForm(QuestionSettings):
    def has_changed(self) -> bool:
        """A question that was added and left empty is no mistake."""
        return any((self[name].data or "").strip() for name in ("question", "choices"))


class _Questions(forms.BaseFormSet):
    def add_fields(self, form: forms.Form, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["DELETE"].label = gettext_lazy("Remove this question")

    def tables(self) -> list[dict[str, Any]]:
        kept = [each.cleaned_data for each in self if each.cleaned_data]
        return [
            {name: values[name] for name in QuestionSettings.base_fields}
            for values in kept
            if not values["DELETE"]
        ]


_QuestionSet: Any = forms.formset_factory(
    _QuestionForm,
    _Questions,
    extra=0,
    can_delete=True,
    max_num=MAX_QUESTIONS,
    absolute_max=2 * MAX_QUESTIONS,
)


class RecruitmentForm(RecruitmentSettings):
    """Each list of questions is a set of forms, to which the button `add` gives one more."""

    def __init__(self, table: Mapping[str, Any], data: QueryDict | None = None) -> None:
        self.adding = data.get("add") if data else None
        if data and self.adding in PARTS:
            data, total = data.copy(), f"{self.adding}-TOTAL_FORMS"
            count = _QuestionSet(data, prefix=self.adding).total_form_count()
            data[total] = str(min(max(count, 0) + 1, MAX_QUESTIONS))
        super().__init__(data, initial=dict(table))
        self.parts = {}
        for part in PARTS:
            del self.fields[part]
            self.parts[part] = _QuestionSet(data, prefix=part, initial=table.get(part))
        if self.adding in PARTS and (added := self.parts[self.adding].forms):
            added[-1].fields["question"].widget.attrs["autofocus"] = True

    def table(self) -> dict[str, Any] | None:
        """The settings to store, if they are right and the organizer has finished with them."""
        if self.adding or not all(each.is_valid() for each in (self, *self.parts.values())):
            return None
        questions = {part: each.tables() for part, each in self.parts.items()}
        try:
            return clean_recruitment(as_table(self.cleaned_data | questions))
        except InputError as error:
            add_problems(self, error)
            return None

    @property
    def has_mistakes(self) -> bool:
        return bool(self.errors or any(each.total_error_count() for each in self.parts.values()))

    @property
    def names_a_platform(self) -> bool:
        own = ("id_parameter", "other_parameters", "completion_url")
        return any(self[name].value() or self[name].errors for name in own)
