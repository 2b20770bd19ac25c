"""Best–worst scaling: of several outputs for one source, choose the best and the worst."""

from collections.abc import Iterator
from typing import NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.power.designs import BestWorstDesign, Design, PanelDesign
from judging.protocols.base import Observation
from judging.protocols.builtin.lineups import LineupForm, Lineups, LineupSettings
from judging.protocols.builtin.sheets import BestWorstSheet
from judging.protocols.criteria import Choice, Criterion, Type
from judging.protocols.plan import Item, Payload, Settings, Trial, slot_letter
from judging.protocols.power import count_design
from judging.protocols.showing import is_prompt
from judging.protocols.simulation import SimulatedJudge

BEST = Choice(1, "best", gettext_lazy("Best"))
NEITHER = Choice(0, "neither", gettext_lazy("Neither best nor worst"))
WORST = Choice(-1, "worst", gettext_lazy("Worst"))


class BestWorstSettings(LineupSettings):
    size = forms.IntegerField(
        initial=4,
        min_value=BestWorstDesign.smallest_size,
        max_value=8,
        label=gettext_lazy("Outputs on a screen"),
        help_text=gettext_lazy("Four is usual."),
    )
    trials_per_document = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=1000,
        label=gettext_lazy("Screens for each document"),
        help_text=gettext_lazy("Leave empty for the fewest that show every system."),
    )


class BestWorstRow(NamedTuple):
    """A criterion on the page, with the fields for its best and its worst output."""

    criterion: Criterion
    ends: list[forms.BoundField]


class BestWorstForm(LineupForm):
    def add_fields(self) -> None:
        letters = [(slot.letter, slot.letter) for slot in self.slots]
        for index in range(len(self.criteria)):
            for end in (BEST, WORST):
                self.fields[f"{end.word}-{index}"] = forms.ChoiceField(
                    choices=letters, label=end.label
                )

    def rows(self) -> list[BestWorstRow]:
        return [
            BestWorstRow(criterion, [self[f"{end.word}-{index}"] for end in (BEST, WORST)])
            for index, criterion in enumerate(self.criteria)
        ]

    def missing(self) -> str:
        return _("Choose the best and the worst text on every criterion.")

    def conflict(self) -> str:
        return _("One text cannot be both the best and the worst.")

    def clean(self) -> None:
        if self.errors:
            raise forms.ValidationError(self.missing())
        if any(best == worst for best, worst in self._chosen().values()):
            raise forms.ValidationError(self.conflict())

    def payload(self) -> Payload:
        return {
            "values": {
                name: [(slot.letter == best) - (slot.letter == worst) for slot in self.slots]
                for name, (best, worst) in self._chosen().items()
            }
        }

    def restore(self, payload: Payload) -> None:
        for index, criterion in enumerate(self.criteria):
            self.initial.update(_form_data(index, payload["values"][criterion.name]))

    def _chosen(self) -> dict[str, list[str]]:
        return {
            row.criterion.name: [self.cleaned_data[field.name] for field in row.ends]
            for row in self.rows()
        }


class BestWorst(Lineups):
    key = "best-worst"
    label = gettext_lazy("Best–worst scaling")
    description = gettext_lazy(
        "Judges read a source and several outputs, and choose only the best and the worst. "
        "It is quicker than ranking them all."
    )
    settings_form = BestWorstSettings
    answer_form = BestWorstForm
    sheet = BestWorstSheet
    example_settings = {"trials_per_document": None}
    fixed_counts = {"anchors": 0}
    power_design = BestWorstDesign
    evens_pairs = True

    def criteria(self, settings: Settings) -> list[Criterion]:
        answers = {"low": WORST.value, "high": BEST.value, "choices": (BEST, NEITHER, WORST)}
        return [Criterion(**each, type=Type.BEST_WORST, **answers) for each in settings["criteria"]]

    def counted(self, settings: Settings, trials: list[Trial]) -> Design:
        panel = count_design(PanelDesign, self.criteria(settings), settings, trials)
        return BestWorstDesign(**vars(panel))

    def task(self, settings: Settings) -> str:
        shown = _("Each screen shows a source and %(size)d texts made from it.")
        if is_prompt(settings):
            shown = _("Each screen shows a prompt and %(size)d answers to it.")
        return _(
            "%(shown)s Read them all, then choose **the best** and **the worst** on each "
            "criterion.\n\n"
            "- Judge each criterion by itself.\n"
            "- Choose one of each, even where they are very close.\n"
            "- You can go back and change an answer."
        ) % {"shown": shown % {"size": settings["size"]}}

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        # Sorted, because PostgreSQL does not keep the order of a JSON object's keys.
        for criterion, values in sorted(payload["values"].items()):
            for place, value in enumerate(values):
                yield Observation(place, criterion, value)

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        data: dict[str, str] = {}
        for index, criterion in enumerate(self.criteria(settings)):
            merits = [judge.quality(item.system, trial, criterion.name) for item in items]
            data |= _form_data(index, merits)
        return data


def _form_data(criterion: int, merits: list[float]) -> dict[str, str]:
    return {
        f"{end.word}-{criterion}": slot_letter(merits.index(pick(merits)))
        for end, pick in ((BEST, max), (WORST, min))
    }


PROTOCOL = BestWorst()
