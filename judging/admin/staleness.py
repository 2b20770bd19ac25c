"""Keeps a form from acting on a state other than the one that its page showed.

A page names what it shows as facts, and its form carries a record of them in one hidden field. If
they differ when the form comes back, nothing is done. The page is shown again with what changed,
and with the form holding both the other person's changes and what was typed.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django import forms
from django.core import signing
from django.http import QueryDict
from django.utils.choices import flatten_choices
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from metrics.shortening import start_of
from metrics.text import unify_line_ends

FIELD = "seen"
# Sent with a form that is only to be drawn again, in another language.
REDRAW = "_redraw"

# A longer text comes back as its start and a digest, so that a form does not double in size.
_MOST_RECORDED = 1000


class Fact(NamedTuple):
    label: Any
    # Plain data, which is compared. It must not depend on the page's language.
    value: Any
    # The value in words, where it does not speak for itself. None tells only that it changed.
    text: str | None = ""
    # Set for a form's field, whose `value` is then what a browser would send for it.
    widget: forms.Widget | None = None
    # Set for a list of forms: how its fields' names start. `value` is then theirs, by name.
    prefix: str = ""


Facts = dict[str, Fact]


class Change(NamedTuple):
    label: str
    before: str | None
    now: str | None
    # Whether the form holds another value, which saving it would put in this one's place.
    is_contested: bool = False


class _Seen(NamedTuple):
    label: str
    digest: str
    text: str | None
    ticked: list[str] | None


def facts_of(form: forms.BaseForm) -> Facts:
    """Each field of a form that is filled with what is stored."""
    return {field.html_name: _field_fact(field) for field in form}


def fact_of_list(label: Any, formset: "forms.BaseFormSet[Any]") -> Fact:
    """A list's entries have no identity, so it is kept or replaced whole."""
    entries = [facts_of(form) for form in formset]
    fields = [facts_of(formset.management_form), *entries]
    sent = {name: fact.value for each in fields for name, fact in each.items() if fact.value}
    shown = [{fact.label: fact.text for fact in each.values() if fact.value} for each in entries]
    return Fact(label, sent, in_words(shown) or "–", prefix=f"{formset.prefix}-")


class Comparison:
    """The facts as they are, beside the record that came with `data`.

    Data without a record come from no page, so nothing about them is out of date.
    """

    def __init__(self, facts: Facts, data: QueryDict) -> None:
        self.facts, self.data = facts, data.copy()
        self.changes: dict[str, Change] = {}
        if FIELD not in data:
            return
        try:
            record = _signer().unsign_object(str(data[FIELD]))
        except signing.BadSignature:
            self.changes[FIELD] = Change(_("This page"), None, None)
            return
        seen = {name: _Seen(*each) for name, each in record.items()}
        for name, now in facts.items():
            before = seen.pop(name, None)
            if before is None:
                self.changes[name] = Change(str(now.label), "", _text(now))
            elif before.digest != _digest(now.value):
                self._settle(name, before, now)
        self.changes |= {name: Change(each.label, each.text, "") for name, each in seen.items()}

    def _settle(self, name: str, before: _Seen, now: Fact) -> None:
        is_contested = False
        if now.prefix:
            own = [each for each in self.data if each.startswith(now.prefix)]
            rows = {each: sent for each in own if (sent := _as_sent(self.data.getlist(each)))}
            if rows == now.value:
                return
            if not (is_contested := _digest(rows) != before.digest):
                for each in own:
                    del self.data[each]
                for each, sent in now.value.items():
                    self.data.setlist(each, sent)
        elif now.widget:
            typed = _as_sent(self.data.getlist(name))
            if typed == now.value:
                return
            if before.ticked is not None and _takes_several(now.widget):
                added, removed = {*typed} - {*before.ticked}, {*before.ticked} - {*typed}
                self.data.setlist(name, sorted(({*now.value} | added) - removed))
            elif _digest(typed) != before.digest:
                is_contested = True
            elif now.value:
                self.data.setlist(name, now.value)
            elif isinstance(now.widget, forms.CheckboxInput):
                self.data.pop(name, None)
            else:
                self.data[name] = ""
        self.changes[name] = Change(str(now.label), before.text, _text(now), is_contested)


def record_of(facts: Mapping[str, Fact]) -> str:
    record = {}
    for name, fact in facts.items():
        text = _text(fact)
        text = text and start_of(text, _MOST_RECORDED)
        ticked = fact.value if _takes_several(fact.widget) else None
        record[name] = _Seen(str(fact.label), _digest(fact.value), text, ticked)
    return _signer().sign_object(record, compress=True)


def hidden_field(record: str) -> SafeString:
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, record)


def in_words(value: Any) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {in_words(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        between = "\n\n" if any(isinstance(each, Mapping) for each in value) else ", "
        return between.join(map(in_words, value))
    return "" if value is None else str(value)


def _field_fact(field: forms.BoundField) -> Fact:
    widget = field.field.widget
    if isinstance(widget, forms.CheckboxInput):
        is_ticked = bool(widget.check_test(field.value()))
        return Fact(field.label, ["on"] * is_ticked, in_words(is_ticked), widget)
    formatted: Any = widget.format_value(field.value())
    sent = _as_sent(formatted if isinstance(formatted, list | tuple) else [formatted or ""])
    choices: Iterable[tuple[Any, Any]] = flatten_choices(getattr(widget, "choices", []))
    labels = {str(value): label for value, label in choices}
    return Fact(field.label, sent, in_words([labels.get(each, each) for each in sent]), widget)


def _as_sent(values: Iterable[Any]) -> list[str]:
    return sorted(filter(None, (unify_line_ends(str(each)).strip() for each in values)))


def _takes_several(widget: forms.Widget | None) -> bool:
    return bool(getattr(widget, "allow_multiple_selected", False))


def _text(fact: Fact) -> str | None:
    return in_words(fact.value) if fact.text == "" else fact.text


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _signer() -> signing.Signer:
    return signing.Signer(salt=__name__)
