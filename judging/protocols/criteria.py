"""Criteria: the questions that a judge answers about each output."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from metrics.errors import suggest

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise

MAX_CRITERIA = 8

BUILT_IN: "dict[str, tuple[_StrOrPromise, _StrOrPromise]]" = {
    "readability": (gettext_lazy("Readability"), gettext_lazy("Does it read well as a text?")),
    "content": (
        gettext_lazy("Content"),
        gettext_lazy("Does it give the source’s important content, without gaps?"),
    ),
}

Criterion = str | dict[str, str]


def spell_out(criterion: Criterion) -> dict[str, str]:
    """A criterion's name, label and question, in the active language."""
    if isinstance(criterion, str):
        label, question = BUILT_IN[criterion]
        return {"name": criterion, "label": str(label), "question": str(question)}
    return {"label": criterion["name"], **criterion}


class _CriteriaLines(forms.Textarea):
    def format_value(self, value: Any) -> str | None:
        if not isinstance(value, list):
            return super().format_value(value)
        return "\n".join(
            each if isinstance(each, str) else f"{each['name']}: {each['question']}"
            for each in value
        )


class CriteriaField(forms.Field):
    """Built-in names, or tables of a name and a question; in a form, lines of `name: question`."""

    widget = _CriteriaLines(attrs={"rows": 3})

    def to_python(self, value: Any) -> list[Criterion]:
        if isinstance(value, str):
            value = [_from_line(line) for line in value.splitlines() if line.strip()]
        if value is None:
            return []
        criteria = [_checked(each) for each in (value if isinstance(value, list) else [value])]
        names = [spell_out(criterion)["name"] for criterion in criteria]
        if len(set(names)) < len(names):
            raise forms.ValidationError(_("Two criteria have the same name."))
        if len(names) > MAX_CRITERIA:
            raise forms.ValidationError(
                _("A study takes at most %(limit)d criteria.") % {"limit": MAX_CRITERIA}
            )
        return criteria


def _from_line(line: str) -> Criterion:
    name, *question = re.split("[:：]", line, maxsplit=1)
    return {"name": name, "question": question[0]} if question else name.strip()


def _checked(criterion: Any) -> Criterion:
    if isinstance(criterion, str):
        if criterion.casefold() in BUILT_IN:
            return criterion.casefold()
        raise forms.ValidationError(
            _("“%(name)s” is not a built-in criterion, so it needs a question. %(hint)s")
            % {"name": criterion, "hint": suggest(criterion, BUILT_IN)}
        )
    if (
        isinstance(criterion, Mapping)
        and criterion.keys() == {"name", "question"}
        and all(isinstance(text, str) and text.strip() for text in criterion.values())
    ):
        return {key: " ".join(criterion[key].split()) for key in ("name", "question")}
    raise forms.ValidationError(_("A criterion of your own has a name and a question, no more."))
