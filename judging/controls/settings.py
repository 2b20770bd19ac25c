"""`[studies.KEY.controls]`, declared as forms that check TOML and draw the admin's pages."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from judging.protocols.fields import MultilineField
from judging.protocols.settings import KeyListField, clean_settings
from metrics.errors import InputError, Problem

if TYPE_CHECKING:
    from judging.protocols.base import Protocol

Controls = dict[str, Any]

PRACTICE, KNOWN, DEGRADED, REPEAT = "practice", "known", "degraded", "repeat"
# A segment that is shown, unmarked, only because a check is in its document.
FILLER = "filler"
MOST_ITEMS = 50
MOST_EXPECTATIONS = 40
MOST_COPIES = 200
MOST_CHARACTERS = 50_000
TOLERANCE = 0.25


def _share(label: Any, help_text: Any) -> forms.FloatField:
    return forms.FloatField(
        required=False, min_value=0, max_value=1, label=label, help_text=help_text
    )


def _copies(label: Any, help_text: Any) -> forms.IntegerField:
    return forms.IntegerField(
        required=False, min_value=0, max_value=MOST_COPIES, label=label, help_text=help_text
    )


class TextField(MultilineField):
    """Kept as given: a leading space may be a paragraph's indent."""

    def __init__(self, rows: int = 4, **options: Any) -> None:
        widget = forms.Textarea(attrs={"rows": rows, "dir": "auto"})
        super().__init__(
            required=False, strip=False, max_length=MOST_CHARACTERS, widget=widget, **options
        )

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        return text if text.strip() else ""


class _ListField(forms.Field):
    """A list of one kind of thing. One alone needs no brackets."""

    def __init__(self, kind: type, limit: int, help_text: str) -> None:
        super().__init__(required=False, help_text=help_text)
        self.kind, self.limit = kind, limit

    def to_python(self, value: Any) -> list[Any]:
        given = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(each, self.kind) for each in given):
            texts = self.kind is str
            raise forms.ValidationError(
                _("Write a list of texts.") if texts else _("Write a list of tables.")
            )
        if len(given) > self.limit:
            raise forms.ValidationError(_("At most %(limit)d are allowed.") % {"limit": self.limit})
        return [TextField().clean(each) if self.kind is str else each for each in given]


class _ValuesField(forms.Field):
    """Numbers or words. In a form they are separated by `|`, as in a table's cell."""

    def prepare_value(self, value: Any) -> Any:
        return " | ".join(map(str, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[float | str]:
        if isinstance(value, str):
            value = [part.strip() for part in value.split("|") if part.strip()]
        given = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(each, int | float | str) for each in given) or "\0" in str(given):
            raise forms.ValidationError(_("Write a number, a word or a list of them."))
        return [_plain(each) for each in given]


def _plain(value: float | str) -> float | str:
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return str(value)
    if not math.isfinite(number):
        return str(value)
    return int(number) if number.is_integer() else number


class RulesForm(forms.Form):
    pass_mark = _share(
        gettext_lazy("Pass mark"),
        gettext_lazy(
            "The share of practice items to get right at the first try, from 0 to 1. "
            "A judge who misses it does no real work. Leave empty to let everyone go on."
        ),
    )
    degraded = _copies(
        gettext_lazy("Degraded copies for each judge"),
        gettext_lazy("An output with jumbled words, which must do worse than the intact one."),
    )
    repeats = _copies(
        gettext_lazy("Repeats for each judge"),
        gettext_lazy("A screen that comes again later, and must get much the same answer."),
    )
    repeat_tolerance = _share(
        gettext_lazy("Tolerance of a repeat"),
        gettext_lazy(
            "How far the two answers may differ on average, as a share of the scale. "
            "Leave empty for 0.25, which is one point on a scale of five."
        ),
    )
    min_passed = _share(
        gettext_lazy("Least share of checks passed"),
        gettext_lazy("From 0 to 1. Leave empty to exclude nobody for their checks."),
    )
    min_seconds = forms.FloatField(
        required=False,
        min_value=0,
        max_value=3600,
        label=gettext_lazy("Least median time"),
        help_text=gettext_lazy("Seconds for a screen. Leave empty to exclude nobody for speed."),
    )
    dismiss = forms.BooleanField(
        required=False,
        label=gettext_lazy("Tell excluded judges that they failed"),
        help_text=gettext_lazy(
            "They can no longer revise. In a crowd they get the code for failing, "
            "and their row of the plan passes to a newcomer."
        ),
    )


class _ControlsTable(RulesForm):
    practice = _ListField(
        Mapping, MOST_ITEMS, help_text="Up to 50 practice items, which every judge does first."
    )
    known = _ListField(
        Mapping,
        MOST_ITEMS,
        help_text="Up to 50 known answers, which are hidden in every judge's work.",
    )


class ItemForm(forms.Form):
    """What a practice item or a known answer shows."""

    document = forms.CharField(
        required=False,
        label=gettext_lazy("Document"),
        help_text=gettext_lazy("Its key. It then stays out of the real screens."),
    )
    topic = forms.CharField(required=False, label=gettext_lazy("Topic"))
    condition = forms.CharField(required=False, label=gettext_lazy("Condition"))
    systems = KeyListField(
        "systems",
        label=gettext_lazy("Systems"),
        help_text=gettext_lazy("One key a line, for outputs A, B and so on."),
    )
    title = forms.CharField(required=False, max_length=1000, label=gettext_lazy("Title"))
    source = TextField(6, label=gettext_lazy("Source"))
    reference = TextField(
        label=gettext_lazy("Reference"),
        help_text=gettext_lazy("Only where the study shows one."),
    )
    explanation = TextField(
        label=pgettext_lazy("of a practice item", "Explanation"),
        help_text=gettext_lazy("In Markdown. Judges read it once they have answered."),
    )


class _ItemTable(ItemForm):
    texts = _ListField(str, 26, help_text="Outputs of your own, in place of `systems`.")
    expect = _ListField(
        Mapping,
        MOST_EXPECTATIONS,
        help_text="One expectation or a list of up to 40, all of which must be met.",
    )


class ExpectationForm(forms.Form):
    criterion = forms.CharField(required=False, label=gettext_lazy("Criterion"))
    output = forms.CharField(required=False, max_length=1, label=gettext_lazy("Output"))
    part = forms.IntegerField(required=False, min_value=1, label=gettext_lazy("Part"))
    value = _ValuesField(required=False, label=gettext_lazy("Exactly"))
    min = forms.FloatField(required=False, label=gettext_lazy("At least"))
    max = forms.FloatField(required=False, label=gettext_lazy("At most"))
    best = forms.CharField(required=False, max_length=1, label=gettext_lazy("Best output"))

    def clean(self) -> None:
        given = without_blanks(self.cleaned_data)
        kinds = ["value" in given, "min" in given or "max" in given, "best" in given]
        if self.errors:
            return
        if sum(kinds) != 1:
            raise forms.ValidationError(
                _("Expect one of these: a value, a range (min, max) or the best output.")
            )
        if given.get("min", -math.inf) > given.get("max", math.inf):
            raise forms.ValidationError(_("The range ends before it starts."))
        if "best" in given and "output" in given:
            raise forms.ValidationError(_("The best output is among all of them: drop output."))
        for name in given.keys() & {"output", "best"}:
            self.cleaned_data[name] = given[name].upper()


def clean_controls(table: Mapping[str, Any], protocol: "Protocol") -> Controls:
    """Checks `[studies.KEY.controls]`. The result is as TOML would give it; empty means none."""
    if not table:
        return {}
    controls = clean_settings(_ControlsTable, table)
    problems: list[Problem] = []
    for kind in (PRACTICE, KNOWN):
        for index, item in enumerate(controls[kind]):
            with gathered(problems, item_name(kind, index + 1)):
                controls[kind][index] = clean_item(item, kind, protocol)
    zeros = [name for name in RulesForm.base_fields if name != "repeat_tolerance"]
    controls |= {name: controls[name] or None for name in zeros}
    if problems := problems or list(_conflicts(without_blanks(controls), protocol)):
        raise InputError(*problems)
    return without_blanks(controls)


def clean_item(table: Mapping[str, Any], kind: str, protocol: "Protocol") -> dict[str, Any]:
    item = clean_settings(_ItemTable, table)
    item["expect"] = [without_blanks(clean_settings(ExpectationForm, e)) for e in item["expect"]]
    item = without_blanks(item)
    if causes := list(_item_faults(item, kind, protocol)):
        raise InputError(*causes)
    return item


def can_degrade(protocol: "Protocol") -> bool:
    """False for a task done in blocks, such as timed relevance, which rates no output directly."""
    return protocol.compares_systems and not protocol.allocation.has_blocks


def keeps_parents(protocol: "Protocol") -> bool:
    return getattr(protocol.allocation, "keeps_parents", False)


def item_name(kind: str, number: int) -> str:
    name = _("Practice item %(number)d") if kind == PRACTICE else _("Known answer %(number)d")
    return name % {"number": number}


def without_blanks(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "", [])}


@contextmanager
def gathered(problems: list[Problem], name: str) -> Iterator[None]:
    """Adds the problems of one item to those of the rest, under its name."""
    try:
        yield
    except InputError as error:
        named = _("%(item)s: %(cause)s")
        problems += [
            Problem(named % {"item": name, "cause": each.cause}, each.remedy)
            for each in error.problems
        ]


def _item_faults(item: dict[str, Any], kind: str, protocol: "Protocol") -> Iterator[str]:
    if "document" in item and item.keys() & {"source", "title", "reference"}:
        yield _("Name a document or give a source of your own, not both.")
    if not protocol.compares_systems:
        if item.keys() & {"systems", "texts"}:
            yield _("This protocol shows no outputs, so it takes no systems or texts.")
        if not item.keys() & {"document", "source"}:
            yield _("Name a document, or give a source.")
    elif len(item.keys() & {"systems", "texts"}) != 1:
        yield _("Name the systems or give the texts of the outputs: one of the two.")
    elif "systems" in item and "document" not in item:
        yield _("Name the document whose outputs are shown.")
    if kind == PRACTICE and "explanation" not in item:
        yield _("Give an explanation of the answer.")
    if kind == KNOWN and "expect" not in item:
        yield _("Give the expected answer.")


def _conflicts(controls: Controls, protocol: "Protocol") -> Iterator[Problem]:
    if controls and not protocol.takes_controls:
        yield Problem(_("This protocol takes no practice, checks or rules for exclusion."))
    if "pass_mark" in controls and not any("expect" in i for i in controls.get(PRACTICE, ())):
        yield Problem(
            _("A pass mark needs practice items with expected answers."),
            _("Add one, or remove the pass mark."),
        )
    if "min_passed" in controls and not controls.keys() & {KNOWN, DEGRADED, "repeats"}:
        yield Problem(
            _("A least share of checks passed needs hidden checks."),
            _("Add known answers, degraded copies or repeats, or remove the rule."),
        )
    if "dismiss" in controls and not controls.keys() & {"min_passed", "min_seconds"}:
        yield Problem(_("No judge can be told of failing, since no rule excludes any."))
    if DEGRADED in controls and not can_degrade(protocol):
        yield Problem(
            _("Degraded copies need a protocol in which judges say how good an output is."),
            _("Use known answers or repeats."),
        )
