"""WMT's error spans (ESA, MQM): mark an output's errors and omissions, then score it 0–100."""

import math
import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.protocols.allocation import Panel, PanelSettings, check_size
from judging.protocols.base import Observation, Protocol
from judging.protocols.builtin.spans.categories import STANDARD_CATEGORIES, CategoriesField
from judging.protocols.builtin.spans.form import SCORE, SpansForm, stored_spans
from judging.protocols.criteria import Criterion
from judging.protocols.eligibility import systems_of
from judging.protocols.plan import Item, Payload, Settings, Trial
from judging.protocols.scope import Scope, ScopeSettings
from judging.protocols.simulation import SimulatedJudge
from judging.protocols.surroundings import Surroundings
from judging.protocols.units import trial_of, units_of
from metrics.formats.spans import Span, parse_spans, spans_cell, weighted_errors

# What a simulated judge marks: words or, in a script without spaces, a few characters.
_PIECE = re.compile(r"[\u3040-\u9fff]{1,4}|[^\s\u3000-\u9fff]{1,30}")
_CHANCES_TO_ERR = 4


class _SchemeField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).lower()


class SpansSettings(ScopeSettings, PanelSettings):
    scheme = _SchemeField(
        initial="esa",
        choices=[
            ("esa", gettext_lazy("ESA: minor or major")),
            ("mqm", gettext_lazy("MQM: minor or major, and a category")),
        ],
        error_messages={"invalid_choice": gettext_lazy("Write esa or mqm.")},
        label=gettext_lazy("What judges say of each error"),
    )
    categories = CategoriesField(
        required=False,
        initial=STANDARD_CATEGORIES,
        label=gettext_lazy("Categories for MQM"),
        help_text=gettext_lazy(
            "One a line, with a slash before a subcategory. Judges see the standard names in "
            "their own language."
        ),
    )
    context = forms.IntegerField(
        initial=5,
        min_value=0,
        max_value=20,
        label=gettext_lazy("Segments shown on each side"),
        help_text=gettext_lazy("From the same document and the same system."),
    )

    def clean(self) -> None:
        if self.cleaned_data.get("categories") and self.cleaned_data.get("scheme") == "esa":
            message = _("Only MQM has categories. Set scheme to mqm, or remove them.")
            self.add_error("categories", message)


class Spans(Protocol):
    key = "spans"
    label = gettext_lazy("Error spans")
    description = gettext_lazy(
        "Judges mark the errors in a translation or summary, and then score it (ESA, MQM)."
    )
    script = "judging/protocols/spans.js"
    stylesheet = "judging/protocols/spans.css"
    settings_form = SpansSettings
    answer_form = SpansForm
    allocation = Panel(keeps_parents=True)
    detail_columns = ("weighted_errors", "spans")

    def criteria(self, settings: Settings) -> list[Criterion]:
        return [SCORE]

    def trials(self, scope: Scope) -> list[Trial]:
        settings, systems, units = scope.settings, systems_of(scope), units_of(scope)
        check_size(len(units) * len(systems) * settings["judges_per_item"])
        surroundings = Surroundings(scope.corpus, settings["context"])
        if settings["scheme"] == "mqm":
            settings["categories"] = settings["categories"] or list(STANDARD_CATEGORIES)
        if not surroundings.segments:
            settings["context"] = 0
        return [
            trial_of(
                scope,
                unit,
                [scope.item(system, *unit)],
                scope.source_context(unit.document) | surroundings.context(system, unit),
            )
            for unit in units
            for system in systems
        ]

    def instructions(self, settings: Settings) -> str:
        parts = [
            _(
                "Each screen shows a source and a text made from it. Read both, **select each "
                "error** in the text, and say how serious it is.\n\n"
                "- **Minor:** the grammar, style or choice of words could be better, but the "
                "meaning is clear.\n"
                "- **Major:** the meaning is changed, or is hard to understand.\n"
                "- If something that belongs in the text is left out, **add an omission**.\n\n"
                "Mark each error by itself. Its exact edges do not matter much."
            ),
            _("Give each error the **category** that fits it best.")
            if settings["scheme"] == "mqm"
            else "",
            _("The rest of the document is there for context. Judge only the framed segment.")
            if settings["context"]
            else "",
            _(
                "Then **score the text** from 0 (none of the meaning is kept) to 100 (perfect). "
                "You can go back and change an answer.\n\n"
                "On a touch screen, press and hold to select. With a keyboard, move with the "
                "arrow keys, select with Shift, and press Enter; then press N for minor or J for "
                "major, type the score, and press Enter."
            ),
        ]
        return "\n\n".join(filter(None, parts))

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        spans = stored_spans(payload)
        yield Observation(0, "score", payload["score"], (weighted_errors(spans), spans_cell(spans)))

    def completed(
        self, observation: Observation, trial: Trial, item: Item, settings: Settings
    ) -> Observation:
        total, cell = observation.details
        spans = (span.within(item.text) for span in parse_spans(cell))
        return observation._replace(details=(total, spans_cell(spans)))

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        quality = judge.quality(items[0].system, trial)
        spans = list(_simulated_errors(judge, trial, items[0], quality, settings["categories"]))
        leniency = 5 * judge.effect("leniency", judge.name)
        score = 86 + 5 * quality + leniency - 3 * weighted_errors(spans)
        return {"score": str(min(max(round(score), 0), 100)), "marks": spans_cell(spans)}


def _simulated_errors(
    judge: SimulatedJudge, trial: Trial, item: Item, quality: float, categories: list[str]
) -> Iterator[Span]:
    """All judges find an output's errors in the same few places, so their marks overlap."""
    pieces = [found.span() for found in _PIECE.finditer(item.text)]
    likelihood = 1 / (1 + math.exp(1 + quality))
    taken = set()
    for number in range(_CHANCES_TO_ERR):
        if judge.chance.random() > likelihood:
            continue
        draw = int(1e6 * abs(judge.effect("error", item.system, trial.document, str(number))))
        place = pieces[draw % len(pieces)] if pieces and draw % 7 else (None, None)
        severity = "major" if judge.chance.random() < likelihood else "minor"
        if place not in taken:
            taken.add(place)
            category = categories[draw // 7 % len(categories)] if categories else ""
            yield Span(place[0], place[1], severity, category).within(item.text)


PROTOCOL = Spans()
