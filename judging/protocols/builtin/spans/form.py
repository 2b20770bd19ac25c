"""The answer to a trial of error spans: the marks and a score.

The page's script sends the marks as JSON. Without it, a judge quotes the words of each error.
"""

import re
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from judging.protocols.base import AnswerForm
from judging.protocols.builtin.spans.categories import MenuGroup, category_menu
from judging.protocols.criteria import Criterion, Type
from judging.protocols.plan import Payload
from metrics.errors import InputError
from metrics.formats.cells import shorten
from metrics.formats.spans import Span, in_text_order, parse_spans, spans_cell

MAX_MARKS = 100
# Over all marks of an answer, which are exported with their text in one cell.
MAX_MARKED_CHARACTERS = 100_000
SEVERITIES = {
    "minor": pgettext_lazy("severity", "Minor"),
    "major": pgettext_lazy("severity", "Major"),
}
SCORE = Criterion(
    "score",
    Type.SLIDER,
    high=100,
    labels=(
        gettext_lazy("None of the meaning"),
        gettext_lazy("Some of the meaning"),
        gettext_lazy("Most of the meaning, with few faults"),
        gettext_lazy("Perfect"),
    ),
)
_SPARE_ROWS = 4
_STORED = ("start", "end", "severity", "category")


class QuotedRow(NamedTuple):
    """One error in the form that needs no script. With a severity alone, it is an omission."""

    quote: str = ""
    occurrence: str = ""
    severity: str = ""
    category: str = ""


def stored_spans(payload: Payload) -> list[Span]:
    return [Span(*(each[name] for name in _STORED)) for each in payload["spans"]]


class SpansForm(AnswerForm):
    score = SCORE.field()
    marks = forms.CharField(required=False, strip=False)

    severities = SEVERITIES
    max_marks = MAX_MARKS
    score_labels = SCORE.labels

    def add_fields(self) -> None:
        self.text = self.slots[0].text
        self.categories = self.settings["categories"]
        self._restored: list[Span] = []

    def category_menu(self) -> list[MenuGroup]:
        return category_menu(self.categories)

    def quoted_rows(self) -> list[QuotedRow]:
        rows = self._posted_rows() or [_quoted(span, self.text) for span in self._restored]
        return [*filter(any, rows), *[QuotedRow()] * _SPARE_ROWS][:MAX_MARKS]

    def clean(self) -> None:
        if rows := self._posted_rows():
            spans = [_located(row, self.text) for row in rows if any(row)]
        else:
            spans = self._sent_spans()
        self._check(spans)
        self.spans = in_text_order(spans)
        if "score" in self.errors:
            raise forms.ValidationError(_("Give a score from 0 to 100."))

    def payload(self) -> Payload:
        spans = [{name: getattr(span, name) for name in _STORED} for span in self.spans]
        return {"score": self.cleaned_data["score"], "spans": spans}

    def restore(self, payload: Payload) -> None:
        self._restored = [span.within(self.text) for span in stored_spans(payload)]
        self.initial = {"score": payload["score"], "marks": spans_cell(self._restored)}

    def _posted_rows(self) -> list[QuotedRow]:
        return [
            QuotedRow(*(self.data.get(f"{name}-{n}", "").strip() for name in QuotedRow._fields))
            for n in range(MAX_MARKS)
            if f"quote-{n}" in self.data
        ]

    def _sent_spans(self) -> list[Span]:
        """A mark brings its text, so offsets that a browser miscounted cannot pass unnoticed."""
        try:
            spans = parse_spans(self.cleaned_data.get("marks") or "[]")
        except InputError as error:
            raise _misfit() from error
        if "marks" in self.errors or not all(map(self._fits, spans)):
            raise _misfit()
        return spans

    def _fits(self, span: Span) -> bool:
        if span.end is None:
            return True
        return span.end <= len(self.text) and span.text in ("", self.text[span.start : span.end])

    def _check(self, spans: list[Span]) -> None:
        ranges = [(span.start or 0, span.end) for span in spans if span.end is not None]
        if len(spans) > MAX_MARKS or sum(b - a for a, b in ranges) > MAX_MARKED_CHARACTERS:
            raise forms.ValidationError(_("That is too much to save. Keep the worst errors."))
        if len(set(ranges)) < len(ranges):
            raise forms.ValidationError(_("The same words are marked twice."))
        if any(span.severity not in SEVERITIES for span in spans):
            raise forms.ValidationError(_("Say of each error whether it is minor or major."))
        if any(span.category not in (self.categories or [""]) for span in spans):
            raise forms.ValidationError(_("Choose a category for each error."))


def _misfit() -> forms.ValidationError:
    return forms.ValidationError(_("A mark does not fit the text. Remove it, and mark it again."))


def _occurrences(quote: str, text: str) -> list[tuple[int, int]]:
    """Any white space matches any other, since a text box holds no line break."""
    pattern = r"\s+".join(map(re.escape, quote.split()))
    return [found.span(1) for found in re.finditer(f"(?=({pattern}))", text)]


def _located(row: QuotedRow, text: str) -> Span:
    if not row.quote:
        return Span(None, None, row.severity, row.category)
    found = _occurrences(row.quote, text) if len(row.quote) <= len(text) else []
    about: dict[str, Any] = {"words": shorten(row.quote), "count": len(found)}
    if not found:
        raise forms.ValidationError(_("“%(words)s” is not in the text. Copy it exactly.") % about)
    by_number = {str(number): place for number, place in enumerate(found, start=1)}
    place = found[0] if len(found) == 1 else by_number.get(row.occurrence)
    if place is None:
        message = _("“%(words)s” occurs %(count)d times. Say which one you mean, from 1.")
        raise forms.ValidationError(message % about)
    return Span(*place, row.severity, row.category)


def _quoted(span: Span, text: str) -> QuotedRow:
    if span.start is None:
        return QuotedRow("", "", span.severity, span.category)
    found = _occurrences(span.text, text)
    number = 1 + sum(start < span.start for start, _end in found)
    occurrence = str(number) if len(found) > 1 else ""
    return QuotedRow(" ".join(span.text.split()), occurrence, span.severity, span.category)
