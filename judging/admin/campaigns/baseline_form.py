"""The form for a baseline, made from the methods and the options that each declares."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.pages import add_problems
from judging.models import Campaign, Limit, Qrel, Unit
from judging.models.corpus import KEY_LENGTH
from judging.services.importing.baselines import check_baseline
from metrics.baselines import METHODS, check_options
from metrics.baselines.cues import built_in_cues
from metrics.errors import InputError
from metrics.text import get_language

# A method or an option that is not described here is offered under its own name.
METHOD_TEXTS = {
    "lead": (gettext_lazy("Lead"), gettext_lazy("The start of each document.")),
    "tf": (
        gettext_lazy("Term frequency"),
        gettext_lazy("The sentences with the most frequent content words."),
    ),
    "full": (gettext_lazy("Full text"), gettext_lazy("The headline and the whole document.")),
    "edmundson": (
        gettext_lazy("Edmundson"),
        gettext_lazy("Sentences weighed by cue words, key words, the headline and their place."),
    ),
    "random": (gettext_lazy("Random"), gettext_lazy("Random sentences, in the document’s order.")),
}
_OPTION_LABELS = {
    "cue": gettext_lazy("Weight of cue words"),
    "key": gettext_lazy("Weight of key words"),
    "title": gettext_lazy("Weight of headline words"),
    "location": gettext_lazy("Weight of location"),
    "bonus_words": gettext_lazy("Bonus words"),
    "stigma_words": gettext_lazy("Stigma words"),
    "seed": gettext_lazy("Seed"),
}


class PercentField(forms.DecimalField):
    """Shows a rate as a percentage. Decimals keep 7% from becoming 0.07000000000000001."""

    def __init__(self, *, rate: float | None, **options: Any) -> None:
        initial = f"{rate * 100:.10g}" if rate else None
        super().__init__(required=False, max_value=100, initial=initial, **options)

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        if percent is not None and percent <= 0:
            raise forms.ValidationError(_("Give a percentage above 0."))
        return None if percent is None else float(percent / 100)


def unit_field(initial: str) -> forms.ChoiceField:
    choices = [(Unit.SENTENCE, _("Sentences")), (Unit.CHARACTER, _("Characters"))]
    return forms.ChoiceField(
        label=_("Counted in"), choices=choices, initial=initial or Unit.SENTENCE
    )


class BaselineForm(forms.Form):
    def __init__(self, campaign: Campaign, method: str, data: Any = None) -> None:
        super().__init__(data)
        self.campaign, self.method = campaign, method
        self.systems = {system.key: system for system in campaign.systems.all()}
        names = [method, *(f"{method}-{number}" for number in range(2, len(self.systems) + 2))]
        self.fields["system"] = forms.CharField(
            label=_("Name"),
            help_text=_(
                "As results will show it. A baseline with this name and condition is replaced."
            ),
            max_length=KEY_LENGTH,
            initial=next(name for name in names if name not in self.systems),
        )
        if METHODS[method].takes_limit:
            self._ask_for_size()
        self.fields["condition"] = forms.CharField(
            label=_("Condition (optional)"),
            help_text=_("Such as 20%, if the campaign has outputs at several rates."),
            max_length=KEY_LENGTH,
            required=False,
        )
        if Qrel.objects.filter(topic__campaign=campaign).exists():
            self.fields["graded_only"] = forms.BooleanField(
                label=_("Only for documents that have a grade"),
                help_text=_("Enough for a relevance study, and far quicker in a large collection."),
                required=False,
            )
        self.built_in = built_in_cues(
            get_language(campaign.source_language or campaign.language).code
        )
        for name, default in check_options(method, {}).items():
            self.fields[name] = self._option_field(name, default)

    def _ask_for_size(self) -> None:
        limit = Limit.objects.filter(document__campaign=self.campaign).first()
        self.fields["rate"] = PercentField(
            label=_("Size, as a percentage of each document"),
            help_text=_(
                "A document’s own limit comes first. Left empty, the size follows the campaign’s "
                "limit on submissions."
            )
            if limit or self.campaign.rate
            else "",
            rate=None if limit or self.campaign.rate else 0.2,
        )
        self.fields["rate"].required = not (limit or self.campaign.rate)
        self.fields["unit"] = unit_field(self.campaign.unit or (limit.unit if limit else ""))

    def _option_field(self, name: str, default: Any) -> forms.Field:
        label = _OPTION_LABELS.get(name, name)
        if name == "seed":
            return forms.IntegerField(label=label, initial=default)
        if default is not None:
            return forms.FloatField(label=label, initial=default, min_value=0)
        return forms.CharField(
            label=label,
            help_text=_("One word or phrase on each line."),
            initial="\n".join(self.built_in.get(name, [])),
            required=False,
            widget=forms.Textarea(attrs={"rows": 8, "dir": "auto"}),
        )

    def clean(self) -> dict[str, Any]:
        """Gives a `[[baselines]]` table."""
        table: dict[str, Any] = {"method": self.method}
        for name, value in self.cleaned_data.items():
            if isinstance(self.fields[name].widget, forms.Textarea):
                words = [line.strip() for line in value.splitlines() if line.strip()]
                if words != self.built_in.get(name, []):
                    table[name] = words
            elif value not in (None, ""):
                table[name] = value
        if self.errors:
            return table
        try:
            key, _entry = check_baseline(table)
        except InputError as error:
            add_problems(self, error)
            return table
        if key in self.systems and not self.systems[key].baselines:
            self.add_error("system", _("A system has this name already. Choose another."))
        return table
