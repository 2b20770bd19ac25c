"""The spans table: finding each span in its output, and dropping those whose texts have changed.

A row holds one span, or a list of them under `spans`. All of an output's are stored together.
"""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from judging.models.spans import texts_digest
from judging.protocols import quoting
from judging.protocols.builtin.spans.answer import MAX_MARKS, MAX_NOTE, one_line
from judging.services.importing.declarations import FileRow, Key, Values
from judging.services.importing.draft import Draft
from metrics.errors import InputError, Problem
from metrics.formats.cells import clean_key, parse_number, shorten
from metrics.formats.evidence import Excerpt, checked_range
from metrics.formats.spans import Span, in_text_order, span_objects
from metrics.formats.tables import abridged
from metrics.formats.tables.nested import structure_in
from metrics.formats.tables.values import cell_text
from metrics.text import unify_line_ends
from metrics.text.line_ends import LineEnds

# What a span has, each with the other names that it may have in a list of objects.
PARTS = {
    "start": ("summary_start", "begin"),
    "end": ("summary_end",),
    "text": ("summary_span", "span", "quote"),
    "occurrence": (),
    "severity": (),
    "category": ("label", "type"),
    "note": ("reason", "comment", "explanation"),
    "evidence": ("source_span",),
    "evidence_start": ("source_start",),
    "evidence_end": ("source_end",),
}


class _Text:
    def __init__(self, values: Values) -> None:
        self.stored, self.ends = values.get("text", ""), LineEnds(values.get("line_ends"))
        self.given = self.ends.given_text(self.stored)

    def passage(self, start: Any, end: Any, words: str, occurrence: str = "") -> Excerpt:
        """In the stored text, from offsets into the given one, or quoted words, or both."""
        if _is_blank(start) and _is_blank(end):
            return quoting.located(words, occurrence, self.stored)
        start, end = checked_range(_offset(start), _offset(end))
        remedy = _("Count characters from 0, and leave the end out. Or give only the words.")
        about = {"start": start, "end": end, "length": len(self.given), "words": shorten(words)}
        if end > len(self.given):
            cause = _("The span ends at %(end)d, but the text has %(length)d characters.")
            raise InputError(Problem(cause % about, remedy))
        found = self.given[start:end]
        if words.strip() and unify_line_ends(found).strip() != unify_line_ends(words).strip():
            cause = _("From %(start)d to %(end)d the text has “%(found)s”, and not “%(words)s”.")
            raise InputError(Problem(cause % (about | {"found": shorten(found)}), remedy))
        if not found.strip():
            cause = _("From %(start)d to %(end)d the text has only white space.")
            raise InputError(Problem(cause % about, remedy))
        return Excerpt(self.ends.stored_offset(start), self.ends.stored_offset(end)).within(
            self.stored
        )


def gather_spans(rows: list[FileRow], draft: Draft) -> list[FileRow]:
    """A row for each output and set, with its `spans` and `digest`."""
    by_output: dict[Key, list[FileRow]] = {}
    for row in rows:
        by_output.setdefault(row.key, []).append(row)
    for table in {row.table.name: row.table for row in rows}.values():
        if {"spans", "text", "start"}.isdisjoint(table.frame):
            cause = _("The table does not say where its spans are.")
            remedy = _("Have the columns start and end, or text, or spans.")
            draft.problems.append(table.problem(cause, remedy))
            return []
    faults: dict[str, list[tuple[FileRow, Problem]]] = {}
    gathered, baselines = [], draft.baselines()
    for key, own in by_output.items():
        try:
            if key[0] in baselines:
                cause = _("“%(system)s” is a baseline, whose outputs Hantei makes itself.")
                raise InputError(Problem(cause % {"system": key[0]}, _("Remove its rows.")))
            values = _gathered(key, own, draft, faults)
        except InputError as error:
            faults.setdefault("system", []).append((own[0], error.problems[0]))
        else:
            gathered.append(own[0]._replace(values=values))
    for column, found in faults.items():
        told = [row.problem(fault.cause, fault.remedy, column) for row, fault in found]
        draft.problems += abridged(told, lambda problem: problem)
    return gathered


def _gathered(
    key: Key, rows: list[FileRow], draft: Draft, faults: dict[str, list[tuple[FileRow, Problem]]]
) -> Values:
    if (texts := _texts(key, draft)) is None:
        is_known = (key[0],) in draft.rows["systems"] and (key[1],) in draft.rows["documents"]
        if is_known and "outputs" not in draft.incomplete:
            cause = _("There is no output “%(key)s”.") % {"key": _shown(key[:4])}
            remedy = _("Give the system, document, topic and condition as the outputs have them.")
            raise InputError(Problem(cause, remedy))
        # The unknown key is reported with the table's other references.
        return {}
    (output, source), spans = texts, []
    for row in rows:
        column = next(name for name in ("spans", "text", "start") if name in row.table.frame)
        try:
            for parts in _listed(row.values):
                column = "spans" if parts is not row.values else _place_column(row)
                span = _span(parts, output)
                column = "spans" if parts is not row.values else _evidence_column(row)
                span = span._replace(evidence=_evidence(parts, source))
                spans += [span.in_given_texts(output.ends, source.ends)] * any(span)
        except InputError as error:
            faults.setdefault(column, []).append((row, error.problems[0]))
        except forms.ValidationError as error:
            faults.setdefault(column, []).append((row, Problem(error.messages[0])))
    if len(spans) > MAX_MARKS:
        cause = _("The output has %(count)d spans; the limit is %(limit)d.")
        raise InputError(Problem(cause % {"count": len(spans), "limit": MAX_MARKS}))
    listed = [span.as_object() for span in in_text_order(spans)]
    _check_not_left_over(listed, draft.stored["spans"].get(key, {}).get("spans", []))
    return {"spans": listed, "digest": texts_digest(listed, output.given, source.given)}


def _texts(key: Key, draft: Draft) -> tuple[_Text, _Text] | None:
    output, source = draft.rows["outputs"].get(key[:4]), draft.rows["documents"].get(key[1:2])
    return (_Text(output), _Text(source)) if output and source else None


def _listed(values: Values) -> list[Mapping[str, Any]]:
    if not (cell := values.get("spans", "").strip()):
        return [values]
    return [
        {
            part: next((each[name] for name in (part, *others) if name in each), None)
            for part, others in PARTS.items()
        }
        for each in span_objects(structure_in(cell), cell)
    ]


def _place_column(row: FileRow) -> str:
    has_offsets = row.values.get("start") or row.values.get("end")
    return "start" if has_offsets or "text" not in row.values else "text"


def _evidence_column(row: FileRow) -> str:
    return "evidence_start" if row.values.get("evidence_start") else "evidence"


def _span(parts: Mapping[str, Any], output: _Text) -> Span:
    category = parts.get("category")
    # Of labels from the broadest to the narrowest, the last.
    category = category[-1] if category and isinstance(category, list) else category
    severity, category, note = map(
        one_line, map(cell_text, (parts.get("severity"), category, parts.get("note")))
    )
    if len(note) > MAX_NOTE:
        raise InputError(_("A note takes at most %(limit)d characters.") % {"limit": MAX_NOTE})
    span = Span(None, None, clean_key(severity).lower(), clean_key(category), note=note)
    start, end, words = parts.get("start"), parts.get("end"), cell_text(parts.get("text"))
    if all(map(_is_blank, (start, end, words))):
        return span
    occurrence = "" if _is_blank(parts.get("occurrence")) else str(_offset(parts["occurrence"]))
    start, end, text = output.passage(start, end, words, occurrence)
    return span._replace(start=start, end=end, text=text)


def _evidence(parts: Mapping[str, Any], source: _Text) -> tuple[Excerpt, ...]:
    given, start, end = map(parts.get, ("evidence", "evidence_start", "evidence_end"))
    if isinstance(given, str) and isinstance(listed := structure_in(given), list):
        given = listed
    if isinstance(given, list):
        objects = (each if isinstance(each, dict) else {"text": each} for each in given)
        found = {
            source.passage(each.get("start"), each.get("end"), cell_text(each.get("text")))
            for each in objects
        }
        return quoting.fitted(tuple(sorted(found)), source.stored)
    if _is_blank(start) and _is_blank(end):
        return quoting.typed_evidence(cell_text(given), source.stored)
    return quoting.fitted((source.passage(start, end, cell_text(given)),), source.stored)


def _is_blank(value: Any) -> bool:
    return not cell_text(value).strip()


def _offset(value: Any) -> Any:
    """A whole number, also as a spreadsheet writes it. Anything else is left to be refused."""
    number = parse_number(value) if isinstance(value, str) and value.strip() else value
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _check_not_left_over(listed: list[dict[str, Any]], stored: list[dict[str, Any]]) -> None:
    """The old offsets with other words at them were made for the old text."""

    def passages(spans: list[dict[str, Any]], *names: str) -> list[list[Any]]:
        every = (each for span in spans for each in (span, *span.get("evidence", ())))
        return [[each[name] for name in names] for each in every]

    is_at_same_places = passages(listed, "start", "end") == passages(stored, "start", "end")
    if is_at_same_places and passages(listed, "text") != passages(stored, "text"):
        cause = _("The text has changed, but the offsets of its spans have not.")
        raise InputError(Problem(cause, _("Mark the new text, or leave these rows out.")))


def review_spans(draft: Draft) -> None:
    """Spans hold for the texts that they were made from, and no others."""
    table, stale = draft.rows["spans"], []
    for key, values in table.items():
        texts = _texts(key, draft)
        if not texts or values["digest"] != texts_digest(
            values["spans"], *(t.given for t in texts)
        ):
            stale.append(key)
    for key in stale:
        del table[key]
    if stale:
        draft.counts["spans"].removed = len(stale)
        cause = _("Spans in texts that have changed are removed: %(count)d, such as %(example)s.")
        cause %= {"count": len(stale), "example": _shown(stale[0])}
        draft.warnings.append(Problem(cause, _("Mark the new texts, and import those spans.")))


def _shown(key: Key) -> str:
    return " / ".join(filter(None, key))
