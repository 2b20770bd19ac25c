"""TSC's Task A-1, done by people: pick a document's most important sentences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from judging.protocols.base import AnswerForm, Observation
from judging.protocols.builtin.summaries.shared import (
    HumanSummary,
    Summarizing,
    SummarySettings,
    source_of,
    unit_field,
)
from judging.protocols.criteria import NEITHER, Criterion, Part, Type
from judging.protocols.plan import Item, Payload, Settings, Trial
from judging.protocols.scope import Scope
from judging.protocols.simulation import SimulatedJudge
from metrics.text import length

PICKED = Criterion("picked", Type.YES_NO, direction=NEITHER)


class ExtractionSettings(SummarySettings):
    unit = unit_field("sentence")


class Sentence(NamedTuple):
    number: int
    text: str
    # What it takes of the limit.
    size: int
    starts_paragraph: bool


def sentences_of(context: Any, unit: str) -> list[Sentence]:
    source, sentences, previous = source_of(context), [], 0
    for number, (start, end) in enumerate(source.spans, 1):
        text = source.text[start:end]
        size = 1 if unit == "sentence" else length(text)
        sentences.append(Sentence(number, text, size, "\n" in source.text[previous:start]))
        previous = end
    return sentences


class ExtractionForm(AnswerForm):
    """A checkbox for each sentence, named by its number."""

    def add_fields(self) -> None:
        self.sentences = sentences_of(self.context, self.settings["unit"])
        self.is_exact = self.settings["unit"] == "sentence"
        for sentence in self.sentences:
            self.fields[f"s{sentence.number}"] = forms.ChoiceField(
                choices=[("1", "1")], required=False
            )

    @property
    def rows(self) -> list[tuple[Sentence, bool]]:
        return [(each, self[f"s{each.number}"].value() == "1") for each in self.sentences]

    @property
    def used(self) -> int:
        return sum(sentence.size for sentence, is_picked in self.rows if is_picked)

    @property
    def demand(self) -> str:
        limit = self.context["limit"]
        if self.is_exact:
            wording = ngettext(
                "Pick exactly %(limit)d sentence.", "Pick exactly %(limit)d sentences.", limit
            )
        else:
            wording = _("Pick one or more sentences, of at most %(limit)d characters in all.")
        return wording % {"limit": limit}

    def clean(self) -> None:
        limit = self.context["limit"]
        if not (limit if self.is_exact else 1) <= self.used <= limit:
            raise forms.ValidationError(self.demand)

    def payload(self) -> Payload:
        picked = [sentence.number for sentence, is_picked in self.rows if is_picked]
        return {"sentences": picked, "of": len(self.sentences)}

    def restore(self, payload: Payload) -> None:
        self.initial = {f"s{number}": "1" for number in payload["sentences"]}


class Extraction(Summarizing):
    key = "extraction"
    label = gettext_lazy("Sentence extraction")
    description = gettext_lazy(
        "Judges pick each document’s most important sentences. Their extracts can serve as "
        "references."
    )
    script = "judging/protocols/extraction.js"
    stylesheet = "judging/protocols/extraction.css"
    settings_form = ExtractionSettings
    answer_form = ExtractionForm
    detail_columns = ("sentence", "text")

    def criteria(self, settings: Settings) -> list[Criterion]:
        return [PICKED]

    def criteria_on(self, trial: Trial, settings: Settings) -> list[Criterion]:
        return [replace(PICKED, parts=(Part(),) * len(trial.context["sentences"]))]

    def trials(self, scope: Scope) -> list[Trial]:
        trials, too_tight = [], []
        for trial in super().trials(scope):
            sizes = [each.size for each in sentences_of(trial.context, scope.settings["unit"])]
            limit = min(trial.context["limit"], sum(sizes))
            if not any(size <= limit for size in sizes):
                too_tight.append(trial.document)
            trials.append(replace(trial, context=trial.context | {"limit": limit}))
        if too_tight:
            scope.refuse(
                _("No sentence of “%(document)s” fits its limit (such documents: %(count)d).")
                % {"document": too_tight[0], "count": len(set(too_tight))},
                _("Raise the limit, count it in sentences, or leave those documents out."),
            )
        return trials

    def instructions(self, settings: Settings) -> str:
        return _(
            "You will read some texts, and pick **the most important sentences** of each: those "
            "that together would best stand for the whole text.\n\n"
            "- Read the whole text before you pick.\n"
            "- Click a sentence to pick it, and click it again to let it go.\n"
            "- Each text has its own limit, and the screen counts for you.\n"
            "- You can go back and change an answer."
        )

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        """A row for each sentence, named by its number, so that judges are compared on each."""
        picked = set(payload["sentences"])
        for number in range(1, payload["of"] + 1):
            yield Observation(0, str(number), int(number in picked))

    def completed(
        self, observation: Observation, trial: Trial, item: Item, settings: Settings
    ) -> Observation:
        number = int(observation.criterion)
        start, end = trial.context["sentences"][number - 1]
        return observation._replace(criterion="picked", details=(number, item.text[start:end]))

    def summary(self, trial: Trial, rows: list[Any]) -> HumanSummary:
        numbers = sorted(int(row.sentence) for row in rows if row.value)
        extract = source_of(trial.context).extract(numbers)
        return HumanSummary(extract.text, numbers, list(extract.spans))

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        def importance(sentence: Sentence) -> float:
            shared = judge.effect("sentence", trial.document, str(sentence.number))
            return 2 / sentence.number + shared + judge.chance.gauss(0, 0.8)

        room, posted = trial.context["limit"], {}
        sentences = sentences_of(trial.context, settings["unit"])
        for sentence in sorted(sentences, key=importance, reverse=True):
            if sentence.size <= room:
                room -= sentence.size
                posted[f"s{sentence.number}"] = "1"
        return posted


PROTOCOL = Extraction()
