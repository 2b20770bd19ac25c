"""Showing a judge's error spans to the organizer. The text is always escaped."""

from itertools import pairwise

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from judging.protocols.builtin.spans.categories import category_label
from judging.protocols.builtin.spans.form import SEVERITIES
from metrics.formats.spans import Span, parse_spans

register = template.Library()
register.filter("spans", parse_spans)
register.filter("category_label", category_label)


@register.filter
def severity_label(severity: str) -> str:
    return str(SEVERITIES[severity])


@register.simple_tag
def highlighted(text: str, spans: list[Span]) -> SafeString:
    """Where spans overlap, the more severe one shows."""
    placed = [(span.start or 0, span.end, span) for span in spans if span.end is not None]
    edges = sorted({0, len(text), *(edge for start, end, _span in placed for edge in (start, end))})
    pieces = []
    for left, right in pairwise(edges):
        piece = text[left:right]
        if covering := [span for start, end, span in placed if start <= left and right <= end]:
            worst = max(covering, key=lambda span: span.weight)
            piece = format_html('<mark class="{}">{}</mark>', worst.severity, piece)
        pieces.append((piece,))
    return format_html_join("", "{}", pieces)
