"""Checking the passages that a judge marked: sent by a page's script, or quoted without one."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from metrics.errors import InputError
from metrics.formats.cells import shorten
from metrics.formats.evidence import Evidence, Excerpt, parse_evidence
from metrics.text.conversations import within_turns

# For one mark or one sentence. templates/judging/parts/evidence.html has the same number.
MAX_EXCERPTS = 10
# Between the passages that one text box quotes.
_BETWEEN_QUOTES = " || "
_NUMBERED = re.compile(r"(.*?)(?: #(\d{1,6}))?", re.DOTALL)


def misfit() -> forms.ValidationError:
    return forms.ValidationError(_("A mark does not fit the text. Remove it, and mark it again."))


def sent_evidence(listed: Any, source: str) -> Evidence:
    """A passage brings its text, so offsets that a browser miscounted cannot pass unnoticed."""
    try:
        return fitted(parse_evidence(listed), source)
    except InputError as error:
        raise misfit() from error


def fitted(evidence: Evidence, source: str) -> Evidence:
    """With its texts. A passage across a conversation's turns becomes one for each turn."""
    if not all(each.fits(source) for each in evidence):
        raise misfit()
    if len(evidence) <= MAX_EXCERPTS:
        places = within_turns(source, [(each.start, each.end) for each in evidence])
        evidence = tuple(Excerpt(*place) for place in sorted(set(places)))
    if len(evidence) > MAX_EXCERPTS:
        message = _("Mark at most %(limit)s passages as evidence.")
        raise forms.ValidationError(message % {"limit": MAX_EXCERPTS})
    return tuple(each.within(source) for each in evidence)


def occurrences(quote: str, text: str) -> list[tuple[int, int]]:
    """Any white space matches any other, since a text box holds no line break."""
    if not quote.strip() or len(quote.strip()) > len(text):
        return []
    pattern = r"\s+".join(map(re.escape, quote.split()))
    return [found.span(1) for found in re.finditer(f"(?=({pattern}))", text)]


def located(quote: str, occurrence: str, text: str) -> Excerpt:
    """`occurrence` counts from 1, and is needed only for words that occur more than once."""
    found = occurrences(quote, text)
    about: dict[str, Any] = {"words": shorten(quote), "count": len(found)}
    if not found:
        raise forms.ValidationError(_("“%(words)s” is not in the text. Copy it exactly.") % about)
    by_number = {str(number): place for number, place in enumerate(found, start=1)}
    place = found[0] if len(found) == 1 else by_number.get(occurrence)
    if place is None:
        message = _("“%(words)s” occurs %(count)d times. Say which one you mean, from 1.")
        raise forms.ValidationError(message % about)
    return Excerpt(*place).within(text)


def quoted(excerpt: Excerpt, text: str) -> tuple[str, str]:
    """The quote and the occurrence that `located` takes back."""
    words = excerpt.within(text).text
    found = occurrences(words, text)
    number = 1 + sum(start < excerpt.start for start, _end in found)
    return " ".join(words.split()), str(number) if len(found) > 1 else ""


def typed_evidence(typed: str, source: str) -> Evidence:
    """From one text box, such as `the first passage || a repeated one #2`."""
    found = set()
    for part in filter(None, map(str.strip, typed.split(_BETWEEN_QUOTES.strip()))):
        numbered = None if len(occurrences(part, source)) == 1 else _NUMBERED.fullmatch(part)
        quote, occurrence = numbered.groups("") if numbered else (part, "")
        found.add(located(quote, occurrence, source))
    return fitted(tuple(sorted(found)), source)


def evidence_as_typed(evidence: Evidence, source: str) -> str:
    quotes = (quoted(each, source) for each in evidence)
    return _BETWEEN_QUOTES.join(f"{words} #{n}" if n else words for words, n in quotes)
