"""What the protocols share in which a judge compares several outputs of one source."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging import design
from judging.protocols.allocation import Panel, PanelSettings
from judging.protocols.base import AnswerForm, Protocol
from judging.protocols.criteria_field import CriteriaField, CriterionSetting, spell_out
from judging.protocols.plan import Settings, Slot, Trial
from judging.protocols.scope import Scope, ScopeSettings
from judging.protocols.showing import InDocumentSettings, about_turns, is_prompt
from judging.protocols.units import trial_of, units_of


class LineupSettings(ScopeSettings, PanelSettings, InDocumentSettings):
    # TSC's criteria ask how well a text gives its source's content, which an answer need not do.
    criteria = CriteriaField(
        initial=["readability", "content"],
        for_prompts=["helpfulness"],
        label=gettext_lazy("Criteria"),
    )

    def clean_criteria(self) -> list[CriterionSetting]:
        if "similarity" in self.cleaned_data["criteria"]:
            raise forms.ValidationError(
                _("“similarity” asks about a reference, which only a rating study shows.")
            )
        return self.cleaned_data["criteria"]


class Card(NamedTuple):
    """One output on the page, with the letters of its identical twins and its own fields."""

    slot: Slot
    twins: list[str]
    fields: list[forms.BoundField]


class LineupForm(AnswerForm):
    def cards(self) -> list[Card]:
        return [
            Card(
                slot,
                [twin.letter for twin in self.slots if twin.text == slot.text and twin != slot],
                [self[name] for name in self.fields if name.endswith(f"-{slot.letter}")],
            )
            for slot in self.slots
        ]


class Lineups(Protocol):
    """Its settings have a `size` and `trials_per_document`, and may have `anchors`."""

    script = "judging/protocols/ranking.js"
    stylesheet = "judging/protocols/ranking.css"
    allocation = Panel()
    # Whether to search longer for a plan in which every two systems meet equally often.
    evens_pairs: ClassVar[bool] = False

    def anchors(self, settings: Settings) -> list[str]:
        return list(settings.get("anchors") or ())

    def trials(self, scope: Scope) -> list[Trial]:
        settings = scope.settings
        anchors = scope.named("anchors", scope.corpus.systems) if "anchors" in settings else []
        others = scope.systems(besides=anchors)
        units = units_of(scope)
        items = [[scope.item(system, *unit) for system in anchors + others] for unit in units]
        _check_places(scope, len(anchors), len(others))
        scope.check()
        settings["systems"] = others
        lineups = design.ranking_trials(
            len(units),
            len(anchors),
            len(others),
            settings["size"],
            scope.seed,
            settings["trials_per_document"],
        )
        if self.evens_pairs:
            lineups = design.with_even_pairs(lineups, len(others), scope.seed)
        return [
            trial_of(
                scope,
                units[lineup.unit],
                (items[lineup.unit][index] for index in lineup.outputs),
                scope.source_context(units[lineup.unit].document),
            )
            for lineup in lineups
        ]

    def with_systems(self, settings: Settings, before: int, systems: Sequence[str]) -> Settings:
        """Each system keeps its number of turns on a document."""
        if trials := settings["trials_per_document"]:
            settings = settings | {"trials_per_document": -(-trials * len(systems) // before)}
        return super().with_systems(settings, before, systems)

    def wording(self, settings: Settings) -> Settings:
        prompt = is_prompt(settings)
        return {"criteria": [spell_out(each, prompt=prompt) for each in settings["criteria"]]}

    def instructions(self, settings: Settings) -> str:
        paragraphs = [self.task(settings), *about_turns(settings)]
        if settings.get("context"):
            paragraphs.append(
                _("The rest of the document is there for context. Judge only the framed segment.")
            )
        return "\n\n".join(paragraphs)

    @abstractmethod
    def task(self, settings: Settings) -> str:
        """The instructions on what to do with the outputs, in Markdown."""


def _check_places(scope: Scope, anchors: int, others: int) -> None:
    size = scope.settings["size"]
    if anchors + others < size:
        scope.refuse(
            _("A screen shows %(size)d outputs, but the study has only %(count)d systems.")
            % {"size": size, "count": anchors + others},
            _("Put fewer outputs on a screen, or add systems."),
        )
    elif anchors > size or (anchors == size and others):
        scope.refuse(
            _("%(anchors)d anchors leave no place for the other systems on a screen of %(size)d.")
            % {"anchors": anchors, "size": size},
            _("Put more outputs on a screen, or use fewer anchors."),
        )
