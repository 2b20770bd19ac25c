"""A text that a judge types."""

from typing import Any

from django import forms

from metrics.text import unify_line_ends


class TypedTextField(forms.CharField):
    """Kept as typed, but for its line ends. A leading space may be a paragraph's indent."""

    def __init__(self, max_length: int) -> None:
        super().__init__(required=False, strip=False, max_length=max_length)

    def to_python(self, value: Any) -> str:
        return unify_line_ends(super().to_python(value) or "")
