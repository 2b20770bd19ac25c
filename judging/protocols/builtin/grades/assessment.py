"""Making relevance grades, after TSC: assessors grade each pooled text from its full text."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.protocols.allocation import Panel, PanelSettings
from judging.protocols.base import AnswerForm, Data, Observation, Protocol
from judging.protocols.builtin.grades import shared as grading
from judging.protocols.criteria import Criterion
from judging.protocols.plan import Item, Payload, Settings, Trial
from judging.protocols.scope import Scope
from judging.protocols.simulation import SimulatedJudge
from metrics.errors import suggest

# A simulated assessor is unsure this near the border between two grades.
_DOUBT = 0.06


class AssessmentSettings(grading.TextsSettings, PanelSettings):
    participants = forms.IntegerField(
        initial=2, min_value=1, max_value=10_000, label=gettext_lazy("Number of judges")
    )
    judges_per_item = forms.IntegerField(
        initial=2,
        min_value=1,
        max_value=10_000,
        label=gettext_lazy("Judges for each item"),
        help_text=gettext_lazy("TSC had two assessors for each text."),
    )
    run = forms.CharField(
        initial="default",
        label=gettext_lazy("Search run"),
        help_text=gettext_lazy("The search whose results are graded."),
    )
    depth = forms.IntegerField(
        initial=300,
        min_value=1,
        max_value=100_000,
        label=gettext_lazy("Depth of the pool"),
        help_text=gettext_lazy("How many of each topic’s best-ranked texts are graded."),
    )


class AssessmentForm(AnswerForm):
    grade = grading.grade_field()
    unsure = forms.BooleanField(required=False)


class Assessment(Protocol):
    key = "assessment"
    label = gettext_lazy("Relevance grading")
    description = gettext_lazy(
        "Assessors read the texts that a search found for each topic, and grade them A, B or C."
    )
    compares_systems = False
    script = "judging/protocols/grading.js"
    stylesheet = "judging/protocols/grading.css"
    settings_form = AssessmentSettings
    answer_form = AssessmentForm
    allocation = Panel(by_topic=True)
    planned_from = {Data.RUN: "run"}
    extra_columns = ("rank",)
    detail_columns = ("grade", "unsure")

    def criteria(self, settings: Settings) -> list[Criterion]:
        return [grading.GRADE]

    def trials(self, scope: Scope) -> list[Trial]:
        name, runs = scope.settings["run"], scope.corpus.runs
        if name not in runs:
            scope.refuse(
                _("The campaign has no search run called “%(name)s”.") % {"name": name},
                suggest(name, runs) or _("Search the collection, or import a run."),
            )
            return []
        pools = {topic: keys[: scope.settings["depth"]] for topic, keys in runs[name].items()}
        texts = grading.texts_by_topic(scope, pools)
        scope.settings["topics"] = list(texts)
        trials = []
        for topic, keys in texts.items():
            about = grading.topic_with_words(scope, topic)
            ranks = {key: rank for rank, key in enumerate(pools[topic], 1)}
            for key in keys:
                passage = scope.corpus.documents[key].passage
                trials.append(
                    Trial(
                        key,
                        (Item("", passage.text),),
                        topic=topic,
                        context=about | {"headline": passage.title},
                        secret={"rank": ranks[key]},
                    )
                )
        return trials

    def instructions(self, settings: Settings) -> str:
        opening = _("You will be given a topic, and then some texts, one at a time. Grade each:")
        closing = _(
            "Press A, B or C to save the grade and go on. If you are in doubt, first press U to "
            "mark the grade as unsure: a final judge will then look at that text. You can go back "
            "with Z and change a grade.\n\n"
            "The topic’s words are highlighted to help you find your way. A text can be relevant "
            "without them, and unrelated with them."
        )
        return "\n\n".join([opening, grading.grade_definitions(), closing])

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        grade = payload["grade"]
        yield Observation(0, "grade", grading.GRADE_VALUES[grade], (grade, int(payload["unsure"])))

    def columns(self, trial: Trial, item: Item, settings: Settings) -> tuple[Any, ...]:
        return (trial.secret.get("rank"),)

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        relevance = grading.simulated_relevance(judge, trial.topic, trial.document)
        doubt = {"unsure": "on"} if min(abs(relevance), abs(relevance - 1)) < _DOUBT else {}
        return {"grade": grading.simulated_grade(relevance), **doubt}


PROTOCOL = Assessment()
