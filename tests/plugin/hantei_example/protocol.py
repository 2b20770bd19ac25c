"""A yes-or-no question about each output, with its own page, styles and analysis."""

from dataclasses import replace

from django import forms

from judging.protocols.allocation import Panel, PanelSettings
from judging.protocols.base import AnswerForm, Observation, Protocol
from judging.protocols.scope import ScopeSettings
from judging.protocols.units import trial_of, units_of
from metrics.human.protocols import rating


class PublishableSettings(ScopeSettings, PanelSettings):
    pass


class PublishableForm(AnswerForm):
    publishable = forms.TypedChoiceField(
        label="Could this text be printed as it is?",
        choices=[("1", "Yes"), ("0", "No")],
        coerce=int,
        widget=forms.RadioSelect,
    )


class Publishable(Protocol):
    key = "publishable"
    label = "Fit to print"
    description = "Judges say whether each output could be printed as it is."
    stylesheet = "hantei_example/publishable.css"
    settings_form = PublishableSettings
    answer_form = PublishableForm
    allocation = Panel()

    def trials(self, scope):
        systems = scope.settings["systems"] = scope.systems()
        return [
            trial_of(scope, unit, [scope.item(system, *unit)], {})
            for unit in units_of(scope)
            for system in systems
        ]

    def instructions(self, settings):
        return "Read the text, and answer the question below it."

    def observations(self, payload, version):
        yield Observation(0, "publishable", payload["publishable"])

    def simulate(self, judge, trial, items, settings):
        return {"publishable": str(int(judge.quality(items[0].system, trial) > 0))}


PROTOCOL = Publishable()
ANALYSIS = replace(
    rating.PROTOCOL,
    task=lambda settings: ["The task was to say whether each output was fit to print."],
)
