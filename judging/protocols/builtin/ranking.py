"""TSC's Task A-2: rank several outputs for one source, once for each criterion. 1 is best."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.power.designs import Design, PanelDesign
from judging.protocols.base import AnswerForm, Observation
from judging.protocols.builtin.lineups import LineupForm, Lineups, LineupSettings
from judging.protocols.builtin.sheets import RankingSheet
from judging.protocols.builtin.verdicts import PairForm, verdicts
from judging.protocols.criteria import LOWER, Criterion, Type
from judging.protocols.plan import Item, Payload, Settings, Trial, slot_letter
from judging.protocols.scope import Scope
from judging.protocols.settings import KeyListField
from judging.protocols.showing import is_prompt
from judging.protocols.simulation import SimulatedJudge


class RankingSettings(LineupSettings):
    anchors = KeyListField(
        "systems",
        label=gettext_lazy("Anchors"),
        help_text=gettext_lazy("Shown on every screen. The other systems take turns beside them."),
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
        label=gettext_lazy("Screens for each document"),
        help_text=gettext_lazy(
            "Without anchors. Leave empty for the fewest that show every system."
        ),
    )


class RankingForm(LineupForm):
    """For three outputs or more."""

    def add_fields(self) -> None:
        self.ties = self.settings["ties"]
        choices = [(str(rank), str(rank)) for rank in range(1, len(self.slots) + 1)]
        for index, criterion in enumerate(self.criteria):
            for name in _field_names(index, len(self.slots)):
                self.fields[name] = forms.ChoiceField(
                    choices=choices, label=criterion.label, help_text=criterion.question
                )

    def missing(self) -> str:
        return _("Give every text a rank on every criterion.")

    def conflict(self) -> str:
        return _("Use each rank once. Only identical texts may share a rank.")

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
            ranks[criterion.name] = competition_ranks([int(rank) for rank in given])
        return {"ranks": ranks}

    def restore(self, payload: Payload) -> None:
        for index, criterion in enumerate(self.criteria):
            self.initial.update(_form_data(index, payload["ranks"][criterion.name]))

    def _may_tie(self, places: list[int]) -> bool:
        return self.ties or len({self.slots[place].text for place in places}) == 1


class Ranking(Lineups):
    key = "ranking"
    comes_first = True
    label = gettext_lazy("Ranking")
    description = gettext_lazy(
        "Judges read a source and put several summaries or translations of it in order."
    )
    settings_form = RankingSettings
    answer_form = RankingForm
    sheet = RankingSheet
    pair_form = PairForm
    example_settings = {"anchors": [], "trials_per_document": None}
    fixed_counts = {}
    extra_columns = ("anchor",)

    def criteria(self, settings: Settings) -> list[Criterion]:
        """Those of a pair have the verdicts as their `choices`."""
        # The organizer's preview asks before planning has filled in these two.
        size, may_tie = settings.get("size", 2), settings["ties"] is not False
        ranks = {"type": Type.RANK, "low": 1, "high": size, "direction": LOWER}
        choices = verdicts(settings, may_tie=may_tie) if size == 2 else ()
        return [Criterion(**each, **ranks, choices=choices) for each in settings["criteria"]]

    def criteria_on(self, trial: Trial, settings: Settings) -> list[Criterion]:
        """A check expects each output's rank, and a verdict is no answer about one output."""
        return [replace(each, choices=()) for each in self.criteria(settings)]

    def counted(self, settings: Settings, trials: list[Trial]) -> Design | None:
        if not isinstance(design := super().counted(settings, trials), PanelDesign):
            return None
        return replace(design, systems=len(settings["systems"]), anchors=len(settings["anchors"]))

    def trials(self, scope: Scope) -> list[Trial]:
        if scope.settings["ties"] is None:
            scope.settings["ties"] = scope.settings["size"] == 2
        return super().trials(scope)

    def form(
        self, data: Mapping[str, Any] | None, settings: Settings, trial: Trial, order: Sequence[int]
    ) -> AnswerForm:
        kind = self.pair_form if len(order) == 2 else self.answer_form
        return kind(data, settings, trial.slots(order), trial.context, self.criteria(settings))

    def task(self, settings: Settings) -> str:
        if settings["size"] == 2 and is_prompt(settings):
            return _(
                "Each screen shows a prompt and two answers to it. Read all three, "
                "then choose the better answer on each criterion.\n\n"
                "- Judge each criterion by itself.\n"
                "- You can go back and change your choice."
            )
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
        if is_prompt(settings):
            return _(
                "Each screen shows a prompt and %(size)d answers to it. Read them all, "
                "then rank the answers on each criterion. **1 is best.**\n\n"
                "- Judge each criterion by itself.\n"
                "- %(ties)s\n"
                "- You can go back and change your ranks."
            ) % {"size": settings["size"], "ties": ties}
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
    return [f"rank-{criterion}-{slot_letter(place)}" for place in range(size)]


def _form_data(criterion: int, ranks: list[int]) -> dict[str, str]:
    if len(ranks) == 2:
        return {f"choice-{criterion}": ("right", "tie", "left")[1 + ranks[1] - ranks[0]]}
    return dict(zip(_field_names(criterion, len(ranks)), map(str, ranks), strict=True))


PROTOCOL = Ranking()
