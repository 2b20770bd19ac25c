"""An answer as it is stored, and the rules for its marks.

The payload of a screen of one output is that output's `spans` and any `score`. A screen of several
lists the same under `outputs`, in screen order.
"""

from typing import NamedTuple

from django import forms
from django.utils.translation import gettext as _

from judging.protocols.builtin.spans.scheme import Scheme
from judging.protocols.plan import Payload
from judging.protocols.quoting import fitted, misfit
from metrics.formats.evidence import Excerpt
from metrics.formats.spans import UNGRADED, Span, in_text_order, span_from

# For one output.
MAX_MARKS = 100
# Over all marks of an output and their evidence, which are exported with their text in one cell.
MAX_MARKED_CHARACTERS = 100_000
MAX_NOTE = 1000


class Judgment(NamedTuple):
    """What a judge said of one output."""

    score: int | None
    spans: list[Span]


def payload_of(judgments: list[Judgment]) -> Payload:
    outputs: list[Payload] = [
        ({} if score is None else {"score": score}) | {"spans": [s.stored() for s in spans]}
        for score, spans in judgments
    ]
    return outputs[0] if len(outputs) == 1 else {"outputs": outputs}


def judgments_in(payload: Payload) -> list[Judgment]:
    return [
        Judgment(each.get("score"), [span_from(span) for span in each["spans"]])
        for each in payload.get("outputs", [payload])
    ]


def checked_marks(spans: list[Span], scheme: Scheme, text: str, source: str) -> list[Span]:
    """One output's marks as they are stored. Raises ValidationError."""
    placed = [Excerpt(s.start or 0, s.end, s.text) for s in spans if s.end is not None]
    # A mark brings its text, so offsets that a browser miscounted cannot pass unnoticed.
    if not all(each.fits(text) for each in placed) or not all(_is_asked(s, scheme) for s in spans):
        raise misfit()
    spans = [span._replace(evidence=fitted(span.evidence, source)) for span in spans]
    passages = [*placed, *(each for span in spans for each in span.evidence)]
    if len(spans) > MAX_MARKS or sum(e.end - e.start for e in passages) > MAX_MARKED_CHARACTERS:
        raise forms.ValidationError(_("That is too much to save. Keep the worst errors."))
    if len({each[:2] for each in placed}) < len(placed):
        raise forms.ValidationError(_("The same words are marked twice."))
    if scheme.severities and any(span.severity not in scheme.severities for span in spans):
        raise forms.ValidationError(no_severity(scheme))
    if any(span.category not in (scheme.categories or [""]) for span in spans):
        raise forms.ValidationError(_("Choose a category for each error."))
    if any(len(span.note) > MAX_NOTE for span in spans):
        message = _("A note takes at most %(limit)d characters.")
        raise forms.ValidationError(message % {"limit": MAX_NOTE})
    return as_stored(spans, scheme)


def as_stored(spans: list[Span], scheme: Scheme) -> list[Span]:
    return in_text_order(
        span._replace(
            severity=span.severity if scheme.severities else UNGRADED,
            note=one_line(span.note),
            status="",
        )
        for span in spans
    )


def one_line(note: str) -> str:
    """With nothing that a database cannot store."""
    return " ".join(note.replace("\0", " ").encode(errors="replace").decode().split())


def no_severity(scheme: Scheme) -> str:
    if all(isinstance(label, str) for label in scheme.severities.values()):
        return _("Say of each error whether it is “%(minor)s” or “%(major)s”.") % scheme.severities
    return _("Say of each error whether it is minor or major.")


def _is_asked(span: Span, scheme: Scheme) -> bool:
    return (
        (scheme.omissions or not span.is_omission)
        and (scheme.notes or not span.note)
        and (scheme.evidence or not span.evidence)
    )
