"""A document's key points as a form. Every button but Save only rearranges what is on the page."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from judging.content import MOST_POINTS, as_tree, point_faults
from judging.corpus import KeyPoint
from judging.services.importing.cell_kinds import parse_key
from metrics.errors import InputError
from metrics.text import unify_line_ends

# A point as it stands on the page: the text of each field, right or wrong.
Entry = dict[str, str]

_EXCERPT = 40


def entries_of(points: Sequence[KeyPoint]) -> list[Entry]:
    return [point._asdict() | {"weight": f"{point.weight:.15g}"} for point in points]


def posted_entries(data: Mapping[str, Any]) -> list[Entry]:
    """Raises InputError for keys that the page cannot have given."""
    entries = [
        {field: data.get(f"p{place}-{field}", "") for field in KeyPoint._fields}
        for place in range(MOST_POINTS)
        if f"p{place}-key" in data
    ]
    keys = {parse_key(entry["key"]) for entry in entries} - {""}
    if len(keys) < len(entries) or keys != {entry["key"] for entry in entries}:
        raise InputError(_("The form is damaged. Load the page again."))
    return entries


def rearranged(entries: list[Entry], action: str, key: str) -> tuple[list[Entry], str]:
    """The entries after a button was pressed for the point `key`, and the point to go on with."""
    by_key = {entry["key"]: entry for entry in entries}
    if action == "add" and len(entries) < MOST_POINTS:
        new = next(name for n in count(len(entries) + 1) if (name := f"p{n}") not in by_key)
        parent = key if key in by_key else ""
        return [*entries, {"key": new, "text": "", "weight": "1", "parent": parent}], new
    if key not in by_key:
        return entries, ""
    parent = by_key[key]["parent"]
    if action == "remove":
        kept = [entry for entry in entries if entry["key"] != key]
        return [e | {"parent": parent} if e["parent"] == key else e for e in kept], parent
    place = entries.index(by_key[key])
    earlier = [n for n in range(place) if entries[n]["parent"] == parent]
    if action == "up" and earlier:
        entries = list(entries)
        entries.insert(earlier[-1], entries.pop(place))
    return entries, key


class PointForm(forms.Form):
    key = forms.CharField(widget=forms.HiddenInput)
    text = forms.CharField(
        label=gettext_lazy("Key point"),
        widget=forms.Textarea(attrs={"rows": 2}),
        error_messages={"required": gettext_lazy("Write the point, or remove it.")},
    )
    weight = forms.FloatField(label=gettext_lazy("Weight"), required=False)
    parent = forms.CharField(
        label=pgettext_lazy("key point", "Part of"), required=False, widget=forms.Select
    )

    level = 1
    # Whether it has no earlier point with the same parent.
    is_first = True

    def point(self) -> KeyPoint:
        """The key point, with defaults for wrong fields so that its tree can be checked."""
        values = self.cleaned_data
        return KeyPoint(
            values["key"],
            unify_line_ends(values.get("text", "")),
            1.0 if values.get("weight") is None else values["weight"],
            values.get("parent", ""),
        )


class TreeForm:
    """A form for each entry, in the order of the tree. Those caught in a cycle come last."""

    def __init__(self, entries: list[Entry], *, checked: bool = False) -> None:
        tree = as_tree([KeyPoint(entry["key"], "", 1, entry["parent"]) for entry in entries])
        levels = {point.key: level for point, level in tree}
        by_key = {entry["key"]: entry for entry in entries}
        self.entries = [by_key[key] for key in {**levels, **by_key}]
        self.rows = list(self._rows(levels, checked))

    def _rows(self, levels: dict[str, int], checked: bool) -> Iterator[PointForm]:
        labels = [
            (each["key"], f"{each['key']} {each['text'][:_EXCERPT]}") for each in self.entries
        ]
        parents = set()
        for place, entry in enumerate(self.entries):
            data = {f"p{place}-{field}": value for field, value in entry.items()}
            row = PointForm(data if checked else None, prefix=f"p{place}", initial=entry)
            others = [label for label in labels if label[0] != entry["key"]]
            row.fields["parent"].widget.choices = [("", _("The whole text")), *others]
            row.level, row.is_first = levels.get(entry["key"], 1), entry["parent"] not in parents
            parents.add(entry["parent"])
            yield row

    def points(self) -> list[KeyPoint] | None:
        """None if anything is wrong. Each fault is then an error of its field."""
        valid = [row.is_valid() for row in self.rows]
        points = [row.point() for row in self.rows]
        by_key = {point.key: row for point, row in zip(points, self.rows, strict=True)}
        faults = list(point_faults(points))
        for fault in faults:
            by_key[fault.key].add_error(fault.field, f"{fault.cause} {fault.remedy}")
        return points if all(valid) and not faults else None
