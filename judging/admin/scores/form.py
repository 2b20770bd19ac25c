"""The form that chooses a campaign's metrics, made from what each metric declares."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from judging.admin.pages import add_problems
from judging.models import Campaign
from metrics.automatic import parameters
from metrics.errors import InputError
from metrics.text import get_language

if TYPE_CHECKING:
    from metrics.automatic.metric import Metric


@dataclass
class _Entry:
    box: forms.BoundField
    settings: list[forms.BoundField]

    @property
    def is_unusual(self) -> bool:
        """Whether its parameters have something to show."""
        return any(
            each.errors or each.field.has_changed(each.field.initial, each.value())
            for each in self.settings
        )


class MetricsForm(forms.Form):
    """Chooses metrics. Its cleaned "metrics" are names as `score --metric` takes them."""

    def __init__(self, campaign: Campaign, current: list[str], data: Any = None) -> None:
        from metrics.automatic.names import available_metrics, parse_metrics

        super().__init__(data)
        self.language = get_language(campaign.language)
        self._parsed = lambda name: parse_metrics(name, self.language)[0]
        references = campaign.systems.filter(is_reference=True).values_list("key", flat=True)
        self.kinds = {
            name: kind
            for name, kind in available_metrics().items()
            if references or not kind.needs_references()
        }
        for name, kind in self.kinds.items():
            self.fields[name] = forms.BooleanField(
                label=name, help_text=capfirst(_(kind.summary)), required=False
            )
            for key, parameter in kind.parameters.items():
                self.fields[f"{name}.{key}"] = self._field(parameter, references)
        self.fields["more"] = forms.CharField(
            label=_("More metrics"),
            help_text=_(
                "One a line, for a metric with a second set of parameters, such as "
                "chrf:word_order=2, or for a signature."
            ),
            required=False,
            max_length=5000,
            widget=forms.Textarea(attrs={"rows": 2, "spellcheck": "false"}),
        )
        self.initial["more"] = "\n".join(name for name in current if not self._tick(name))

    def entries(self) -> list[_Entry]:
        return [
            _Entry(self[name], [self[f"{name}.{key}"] for key in kind.parameters])
            for name, kind in self.kinds.items()
        ]

    def clean(self) -> dict[str, Any]:
        names = []
        for name, kind in self.kinds.items():
            keys = [f"{name}.{key}" for key in kind.parameters]
            if not self.cleaned_data.get(name):
                for key in keys:
                    self.errors.pop(key, None)
            elif self.errors.keys().isdisjoint(keys):
                names += self._checked(self._spelled(kind), name)
        for line in filter(str.strip, self.cleaned_data.get("more", "").splitlines()):
            names += self._checked(line.strip(), "more")
        if not names and not self.errors:
            raise forms.ValidationError(_("Choose at least one metric."))
        return {"metrics": list(dict.fromkeys(names))}

    def _field(self, parameter: parameters.Parameter[Any], references: Any) -> forms.Field:
        common = {
            "label": parameter.name,
            "help_text": capfirst(_(parameter.meaning)),
            "initial": parameter.default_for(self.language),
            "required": False,
        }
        if isinstance(parameter, parameters.Switch):
            return forms.BooleanField(**common)
        if isinstance(parameter, parameters.Choice):
            return forms.ChoiceField(choices=[(each, each) for each in parameter.choices], **common)
        if isinstance(parameter, parameters.Integer):
            return forms.IntegerField(min_value=parameter.low, max_value=parameter.high, **common)
        if isinstance(parameter, parameters.Number):
            return forms.FloatField(min_value=parameter.low, max_value=parameter.high, **common)
        if parameter.name == "reference":
            choices = [("", _("All")), *((key, key) for key in references)]
            return forms.ChoiceField(choices=choices, **common)
        return forms.CharField(**common)

    def _tick(self, name: str) -> bool:
        """Shows a current metric by its own box and fields, if they can say all of it."""
        try:
            metric = self._parsed(name)
        except InputError:
            return False
        as_usual = any(value == metric.defaults[key] for key, value in metric.given.items())
        if as_usual or metric.name in self.initial:
            return False
        self.initial[metric.name] = True
        self.initial.update({f"{metric.name}.{key}": each for key, each in metric.given.items()})
        return True

    def _spelled(self, kind: "type[Metric]") -> str:
        settings = []
        for key, parameter in kind.parameters.items():
            value = self.cleaned_data[f"{kind.name}.{key}"]
            if value not in (None, "", parameter.default_for(self.language)):
                settings.append(f"{key}={parameter.show(value)}")
        return ":".join([kind.name, *settings])

    def _checked(self, name: str, field: str) -> list[str]:
        try:
            self._parsed(name)
        except InputError as error:
            add_problems(self, error, field)
            return []
        return [name]
