"""Error spans, and the cell of an answers table that lists one answer's."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from metrics.errors import InputError, Problem
from metrics.formats.cells import clean_key, shorten
from metrics.formats.tables.values import cell_text
from metrics.i18n import gettext as _

# With the two exceptions below, the weights of Freitag et al. (2021) and of WMT since.
WEIGHTS = {"minor": 1, "major": 5}
MINOR_PUNCTUATION, NON_TRANSLATION = 0.1, 25
# Between a category and its subcategory, as in WMT's MQM files: Accuracy/Omission.
CATEGORY_SEPARATOR = "/"

_LARGEST_OFFSET = 2**31


class Span(NamedTuple):
    """Offsets count code points, end exclusive. An omission has none."""

    start: int | None
    end: int | None
    severity: str
    category: str = ""
    text: str = ""

    @property
    def is_omission(self) -> bool:
        return self.start is None

    @property
    def counts_as(self) -> str:
        """Other tools have more severities: a critical error is major, and the rest are none."""
        severity = "major" if self.severity == "critical" else self.severity
        return severity if severity in WEIGHTS else ""

    @property
    def weight(self) -> float:
        kinds = [re.sub("[^a-z]", "", k) for k in self.category.lower().split(CATEGORY_SEPARATOR)]
        if self.counts_as and "nontranslation" in kinds:
            return NON_TRANSLATION
        if self.counts_as == "minor" and "punctuation" in kinds:
            return MINOR_PUNCTUATION
        return WEIGHTS.get(self.counts_as, 0)

    def within(self, output: str) -> "Span":
        """The span with the text that it marks."""
        return self if self.is_omission else self._replace(text=output[self.start : self.end])


def in_text_order(spans: Iterable[Span]) -> list[Span]:
    """Omissions come last."""
    return sorted(spans, key=lambda s: (s.is_omission, s.start or 0, s.end or 0, *s[2:]))


def weighted_errors(spans: Iterable[Span]) -> float:
    """Rounded, since tenths do not add up exactly."""
    return round(sum(span.weight for span in spans), 1)


def spans_cell(spans: Iterable[Span]) -> str:
    return json.dumps([span._asdict() for span in in_text_order(spans)], ensure_ascii=False)


def parse_spans(cell: str) -> list[Span]:
    try:
        listed = json.loads(cell)
    except (ValueError, RecursionError):
        listed = None
    return [
        checked_span(*(each.get(name) for name in Span._fields))
        for each in span_objects(listed, cell)
    ]


def span_objects(listed: Any, written: str) -> list[dict[str, Any]]:
    """Refuses anything but a list of objects. `written` is how the file has it."""
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        cause = _("“%(text)s” is not a list of error spans.") % {"text": shorten(written)}
        raise InputError(Problem(cause, _("Write a JSON list of objects, or [] for no errors.")))
    return listed


def checked_span(start: Any, end: Any, severity: Any, category: Any, text: Any = None) -> Span:
    if (start, end) != (None, None) and not (_is_offset(start) and _is_offset(end) and start < end):
        raise _wrong_offsets(start, end)
    return Span(
        start,
        end,
        clean_key(cell_text(severity)).lower(),
        clean_key(cell_text(category)),
        cell_text(text),
    )


def inclusive_ends(given: dict[str, Any]) -> tuple[int, int]:
    """The places of a span's first and last units, as Appraise and Pearmut name them."""
    start: Any = given.get("start_i")
    end: Any = given.get("end_i")
    if not (_is_offset(start) and _is_offset(end) and start <= end):
        raise _wrong_offsets(start, end)
    return start, end


def _is_offset(value: Any) -> bool:
    return type(value) is int and 0 <= value < _LARGEST_OFFSET


def _wrong_offsets(start: Any, end: Any) -> InputError:
    ends = {"start": shorten(cell_text(repr(start))), "end": shorten(cell_text(repr(end)))}
    cause = _("A span cannot run from %(start)s to %(end)s.") % ends
    return InputError(Problem(cause, _("Correct its offsets, or remove it.")))
