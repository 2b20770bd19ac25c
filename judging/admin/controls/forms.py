"""The forms for a draft's practice and checks. They offer only what fits its protocol."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from judging.controls.scales import Scale
from judging.controls.settings import (
    DEGRADED,
    MOST_EXPECTATIONS,
    PRACTICE,
    ExpectationForm,
    ItemForm,
    RulesForm,
    TextField,
    can_degrade,
    without_blanks,
)
from judging.models import Study
from judging.protocols.plan import slot_letter
from judging.services.campaigns.overview import conditions_of
from judging.services.controls.drafting import Shape

Item = Mapping[str, Any]

_MOST_SPARE_ROWS = 6


def rules_form(study: Study, shape: Shape | None, data: Any = None) -> RulesForm:
    form = RulesForm(data, initial=study.controls)
    scales = list(shape.scales.values()) if shape else []
    unfit = {
        DEGRADED: not can_degrade(study.protocol_spec) or any(each["parts"] > 1 for each in scales),
        "repeats": bool(scales) and not any(each["closed"] for each in scales),
    }
    unfit["repeat_tolerance"] = unfit["repeats"]
    for name, is_unfit in unfit.items():
        # What is stored stays in view, so that it can be removed.
        if is_unfit and name not in study.controls:
            del form.fields[name]
    return form


def _select(field: forms.Field, keys: Iterable[tuple[str, str]], blank: str, stored: Any) -> None:
    options = dict(keys)
    if stored:
        options.setdefault(stored, stored)
    field.widget = forms.Select(choices=[("", blank), *options.items()])


class _ExpectationRow(ExpectationForm):
    """One left empty is dropped."""

    def __init__(self, shape: Shape, stored: Item, data: Any, number: int) -> None:
        super().__init__(data, initial=dict(stored), prefix=f"expect-{number}")
        letters = [(slot_letter(place),) * 2 for place in range(shape.outputs)]
        criteria = [(name, shape.labels.get(name, name)) for name in shape.scales]
        _select(self.fields["criterion"], criteria, _("All"), stored.get("criterion"))
        _select(self.fields["output"], letters, _("All"), stored.get("output"))
        _select(self.fields["best"], letters, "–", stored.get("best"))
        is_offered = {
            "criterion": len(criteria) > 1,
            "output": len(letters) > 1,
            "best": len(letters) > 1,
            "part": any(scale["parts"] > 1 for scale in shape.scales.values()),
        }
        for name, offered in is_offered.items():
            if not offered and name not in stored:
                del self.fields[name]

    def clean(self) -> None:
        if without_blanks(self.cleaned_data):
            super().clean()


class ItemPageForm(ItemForm):
    """A practice item or a known answer, with a row for each thing that is expected."""

    def __init__(self, study: Study, shape: Shape, kind: str, stored: Item, data: Any) -> None:
        super().__init__(data, initial=dict(stored))
        self.shape, campaign = shape, study.campaign
        topics, conditions = (
            campaign.topics.values_list("key", "key"),
            list(conditions_of(campaign)),
        )
        _select(self.fields["topic"], topics, "–", stored.get("topic"))
        named = [(name, name) for name in conditions if name]
        _select(self.fields["condition"], named, "–", stored.get("condition"))
        has_source = "source" in shape.context or not shape.outputs
        is_offered = {
            "systems": False,
            "topic": shape.has_topics,
            "condition": len(named) > 1,
            "source": has_source,
            "title": has_source,
            "reference": "reference" in shape.context,
            "explanation": kind == PRACTICE,
        }
        for name, offered in is_offered.items():
            if not offered and (name not in stored or name == "systems"):
                del self.fields[name]
        self._add_outputs(list(campaign.systems.values_list("key", "key")), stored)
        expected = stored.get("expect", [])
        cells = sum(scale["parts"] for scale in shape.scales.values()) * max(shape.outputs, 1)
        spare = max(1, min(cells, _MOST_SPARE_ROWS) - len(expected))
        # The page may have had more rows, if the item has changed since it was drawn.
        sent = {name.split("-")[1] for name in data or () if name.startswith("expect-")}
        spare = max(spare, len(sent) - len(expected))
        rows: list[Item] = [*expected, *[{}] * spare][:MOST_EXPECTATIONS]
        self.rows = [_ExpectationRow(shape, row, data, n) for n, row in enumerate(rows)]

    def _add_outputs(self, systems: list[tuple[str, str]], stored: Item) -> None:
        named, texts = dict(enumerate(stored.get("systems", ()))), stored.get("texts", ())
        self.initial.update({f"text-{place}": text for place, text in enumerate(texts)})
        self.places = range(max(self.shape.outputs, len(named), len(texts)))
        for place in self.places:
            about = {"letter": slot_letter(place)}
            system = forms.CharField(required=False, label=_("System of output %(letter)s") % about)
            _select(system, systems, "–", named.get(place))
            self.fields[f"system-{place}"], self.initial[f"system-{place}"] = (
                system,
                named.get(place),
            )
            self.fields[f"text-{place}"] = TextField(3, label=_("Output %(letter)s") % about)

    def from_campaign(self) -> list[forms.BoundField]:
        return self._bound("document", "condition", *(f"system-{n}" for n in self.places))

    def own_texts(self) -> list[forms.BoundField]:
        return self._bound("title", "source", "reference", *(f"text-{n}" for n in self.places))

    def hints(self) -> Iterator[tuple[str, str]]:
        """Each criterion, and the values that it can have."""
        for name, scale in self.shape.scales.items():
            words = ", ".join(self.shape.choices.get(name, ()))
            if scale["closed"]:
                yield self.shape.labels.get(name, name), words or _range(scale)

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(row.is_valid() for row in self.rows)])

    def item(self) -> dict[str, Any]:
        given = self.cleaned_data
        texts = [given[f"text-{place}"] for place in self.places]
        rows = (without_blanks(row.cleaned_data) for row in self.rows)
        return without_blanks(
            {name: given.get(name) for name in ItemForm.base_fields}
            | {
                "systems": [key for place in self.places if (key := given[f"system-{place}"])],
                "texts": [text for text in texts if text],
                "expect": [row for row in rows if row],
            }
        )

    def _bound(self, *names: str) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields]


def _range(scale: Scale) -> str:
    if scale["low"] is None:
        return ", ".join(scale["values"])
    return _("%(low)s to %(high)s") % {"low": f"{scale['low']:g}", "high": f"{scale['high']:g}"}
