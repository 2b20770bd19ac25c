"""TSC's Task A-2: rank several outputs for one source, once for each criterion. 1 is best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging import design
from judging.power.designs import Design, PanelDesign
from judging.protocols.allocation import Panel, PanelSettings
from judging.protocols.base import AnswerForm, Observation, Protocol
from judging.protocols.criteria import LOWER, Criterion, Type
from judging.protocols.criteria_field import CriteriaField, CriterionSetting, spell_out
from judging.protocols.plan import Item, Payload, Settings, Slot, Trial, slot_letter
from judging.protocols.scope import Scope, ScopeSettings
from judging.protocols.settings import KeyListField
from judging.protocols.simulation import SimulatedJudge
from judging.protocols.units import trial_of, units_of

# A pair is asked as one choice, and stored as ranks like any other trial.
PAIR_RANKS = {"left": [1, 2], "tie": [1, 1], "right": [2, 1]}


class RankingSettings(ScopeSettings, PanelSettings):
    criteria = CriteriaField(
        initial=["readability", "content"],
        label=gettext_lazy("Criteria"),
        help_text=gettext_lazy(
            "One a line: readability, content, coherence, consistency, fluency, relevance, "
            "adequacy, quality, or your own as “name: question”."
        ),
    )
    anchors = KeyListField(
        "systems",
        label=gettext_lazy("Anchors"),
        help_text=gettext_lazy("Shown in every trial. The other systems take turns beside them."),
    )
    size = forms.IntegerField(
        initial=4,
        min_value=2,
        max_value=8,
        label=gettext_lazy("Outputs on a screen"),
        help_text=gettext_lazy("2 makes it a pairwise comparison."),
    )
    ties = forms.NullBooleanField(
        widget=forms.Select(
            choices=[
                (None, gettext_lazy("Only in pairwise comparison")),
                (True, gettext_lazy("Allowed")),
                (False, gettext_lazy("Not allowed")),
            ]
        ),
        label=gettext_lazy("Ties"),
        help_text=gettext_lazy("Identical texts may always share a rank."),
    )
    trials_per_document = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=1000,
        label=gettext_lazy("Trials for each document"),
        help_text=gettext_lazy(
            "Without anchors. Leave empty for the fewest that show every system."
        ),
    )

    def clean_criteria(self) -> list[CriterionSetting]:
        if "similarity" in self.cleaned_data["criteria"]:
            raise forms.ValidationError(
                _("“similarity” asks about a reference, which only a rating study shows.")
            )
        return self.cleaned_data["criteria"]


class Card(NamedTuple):
    """One output on the page, with the letters of its identical twins and its rank fields."""

    slot: Slot
    twins: list[str]
    fields: list[forms.BoundField]


class RankingForm(AnswerForm):
    def add_fields(self) -> None:
        slots = self.slots
        self.ties = self.settings["ties"]
        self.pairwise = len(slots) == 2
        choices = [(str(rank), str(rank)) for rank in range(1, len(slots) + 1)]
        if self.pairwise:
            choices = [(value, label) for value, label, _key in self.pair_choices()]
        for index, criterion in enumerate(self.criteria):
            for name in _field_names(index, len(slots)):
                self.fields[name] = forms.ChoiceField(
                    choices=choices, label=criterion.label, help_text=criterion.question
                )

    def cards(self) -> list[Card]:
        return [
            Card(
                slot,
                [twin.letter for twin in self.slots if twin.text == slot.text and twin != slot],
                [self[name] for name in self.fields if name.endswith(f"-{slot.letter}")],
            )
            for slot in self.slots
        ]

    def pair_choices(self) -> list[tuple[str, str, str]]:
        """Each with its label and its key."""
        tie = [("tie", _("Tie"), "t")] if self._may_tie([0, 1]) else []
        return [("left", _("A is better"), "a"), *tie, ("right", _("B is better"), "b")]

    def missing(self) -> str:
        if self.pairwise:
            return _("Make a choice on every criterion.")
        return _("Give every text a rank on every criterion.")

    def clean(self) -> None:
        if self.errors:
            raise forms.ValidationError(self.missing())
        for name, ranks in self.payload()["ranks"].items():
            for rank in set(ranks):
                if not self._may_tie([place for place, r in enumerate(ranks) if r == rank]):
                    label = next(each.label for each in self.criteria if each.name == name)
                    raise forms.ValidationError(
                        _("%(criterion)s: use each rank only once.") % {"criterion": label}
                    )

    def payload(self) -> Payload:
        ranks = {}
        for index, criterion in enumerate(self.criteria):
            given = [self.cleaned_data[name] for name in _field_names(index, len(self.slots))]
            chosen = PAIR_RANKS[given[0]] if self.pairwise else [int(rank) for rank in given]
            ranks[criterion.name] = competition_ranks(chosen)
        return {"ranks": ranks}

    def restore(self, payload: Payload) -> None:
        for index, criterion in enumerate(self.criteria):
            self.initial.update(_form_data(index, payload["ranks"][criterion.name]))

    def _may_tie(self, places: list[int]) -> bool:
        return self.ties or len({self.slots[place].text for place in places}) == 1


class Ranking(Protocol):
    key = "ranking"
    label = gettext_lazy("Ranking")
    description = gettext_lazy(
        "Judges read a source and put several summaries or translations of it in order."
    )
    script = "judging/protocols/ranking.js"
    stylesheet = "judging/protocols/ranking.css"
    settings_form = RankingSettings
    answer_form = RankingForm
    allocation = Panel()
    example_settings = {"anchors": [], "trials_per_document": None}
    fixed_counts = {}
    extra_columns = ("anchor",)

    def criteria(self, settings: Settings) -> list[Criterion]:
        ranks = {"type": Type.RANK, "low": 1, "high": settings["size"], "direction": LOWER}
        return [Criterion(**each, **ranks) for each in settings["criteria"]]

    def counted(self, settings: Settings, trials: list[Trial]) -> Design:
        design = super().counted(settings, trials)
        assert isinstance(design, PanelDesign)
        return replace(design, systems=len(settings["systems"]), anchors=len(settings["anchors"]))

    def trials(self, scope: Scope) -> list[Trial]:
        settings = scope.settings
        anchors = scope.named("anchors", scope.corpus.systems)
        others = scope.systems(besides=anchors)
        units = units_of(scope)
        items = [[scope.item(system, *unit) for system in anchors + others] for unit in units]
        _check_places(scope, len(anchors), len(others))
        scope.check()
        settings.update(
            systems=others,
            ties=settings["size"] == 2 if settings["ties"] is None else settings["ties"],
        )
        lineups = design.ranking_trials(
            len(units),
            len(anchors),
            len(others),
            settings["size"],
            scope.seed,
            settings["trials_per_document"],
        )
        return [
            trial_of(
                scope,
                units[lineup.unit],
                (items[lineup.unit][index] for index in lineup.outputs),
                scope.source_context(units[lineup.unit].document),
            )
            for lineup in lineups
        ]

    def wording(self, settings: Settings) -> Settings:
        return {"criteria": [spell_out(criterion) for criterion in settings["criteria"]]}

    def instructions(self, settings: Settings) -> str:
        if settings["size"] == 2:
            return _(
                "Each screen shows a source and two texts made from it. Read all three, "
                "then choose the better text on each criterion.\n\n"
                "- Judge each criterion by itself.\n"
                "- You can go back and change an answer."
            )
        ties = _("Use each rank once. Only identical texts may share a rank.")
        if settings["ties"]:
            ties = _("Texts that are equally good may share a rank.")
        return _(
            "Each screen shows a source and %(size)d texts made from it. Read them all, "
            "then rank the texts on each criterion. **1 is best.**\n\n"
            "- Judge each criterion by itself.\n"
            "- %(ties)s\n"
            "- You can go back and change an answer."
        ) % {"size": settings["size"], "ties": ties}

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        # Sorted, because PostgreSQL does not keep the order of a JSON object's keys.
        for criterion, ranks in sorted(payload["ranks"].items()):
            for place, rank in enumerate(ranks):
                yield Observation(place, criterion, rank)

    def columns(self, trial: Trial, item: Item, settings: Settings) -> tuple[Any, ...]:
        return (int(item.system in settings["anchors"]),)

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        data = {}
        for index, criterion in enumerate(self.criteria(settings)):
            faults = [-judge.quality(item.system, trial, criterion.name) for item in items]
            if settings["ties"]:
                faults = [round(2 * fault) for fault in faults]
            data.update(_form_data(index, competition_ranks(faults)))
        return data


def competition_ranks(values: Sequence[float]) -> list[int]:
    """Lowest first, with a gap after a tie: 1, 2, 2, 4."""
    return [1 + sum(other < value for other in values) for value in values]


def _field_names(criterion: int, size: int) -> list[str]:
    if size == 2:
        return [f"choice-{criterion}"]
    return [f"rank-{criterion}-{slot_letter(place)}" for place in range(size)]


def _form_data(criterion: int, ranks: list[int]) -> dict[str, str]:
    values = [choice for choice, pair in PAIR_RANKS.items() if pair == ranks] or map(str, ranks)
    return dict(zip(_field_names(criterion, len(ranks)), values, strict=True))


def _check_places(scope: Scope, anchors: int, others: int) -> None:
    size = scope.settings["size"]
    if anchors + others < size:
        scope.refuse(
            _("A trial shows %(size)d outputs, but the study has only %(count)d systems.")
            % {"size": size, "count": anchors + others},
            _("Put fewer outputs on a screen, or add systems."),
        )
    elif anchors > size or (anchors == size and others):
        scope.refuse(
            _("%(anchors)d anchors leave no place for the other systems in a trial of %(size)d.")
            % {"anchors": anchors, "size": size},
            _("Put more outputs on a screen, or use fewer anchors."),
        )


PROTOCOL = Ranking()
