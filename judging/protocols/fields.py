"""The form fields and the widget for text of several lines."""

from typing import Any

from django import forms

from metrics.text import unify_line_ends


class MultilineField(forms.CharField):
    """A browser counts a line break as one character and sends two. Here it is one again."""

    def to_python(self, value: Any) -> str:
        return unify_line_ends(super().to_python(value) or "")


class TypedTextField(MultilineField):
    """A judge's text, kept as typed. A leading space may be a paragraph's indent."""

    def __init__(self, max_length: int) -> None:
        super().__init__(required=False, strip=False, max_length=max_length)


class ListTextarea(forms.Textarea):
    """Shows a stored list with an entry on each line, and posted text as it came."""

    def format_value(self, value: Any) -> str | None:
        return (
            super().format_value(value) if isinstance(value, str) else "\n".join(self.lines(value))
        )

    def lines(self, value: Any) -> list[str]:
        return value or []
