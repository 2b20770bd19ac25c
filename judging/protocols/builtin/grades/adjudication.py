"""TSC's final judge, who settles what the assessors did not, and may change any other grade."""

import random
from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.corpus import Assessed
from judging.protocols.base import AnswerForm, Data, Observation, Protocol
from judging.protocols.builtin.grades import shared as grading
from judging.protocols.criteria import Criterion
from judging.protocols.plan import Item, Payload, Settings, Trial
from judging.protocols.scope import Scope
from judging.protocols.simulation import SimulatedJudge

# A review screen holds its texts whole, so these keep it short enough to scan, and light.
MOST_REVIEWED = 20
MOST_REVIEWED_BYTES = 50_000


class AdjudicationSettings(grading.TextsSettings, grading.WholeTopicsSettings):
    study = forms.CharField(
        initial="assessment",
        label=gettext_lazy("Assessment study"),
        help_text=gettext_lazy("The closed study whose grades are to be settled."),
    )


class AdjudicationForm(AnswerForm):
    """One grade for a text of the queue, or one for each text of a review."""

    def add_fields(self) -> None:
        reviewed = self.context.get("reviewed", [])
        self.names = [f"grade-{n}" for n in range(1, len(reviewed) + 1)] or ["grade"]
        self.fields.update({name: grading.grade_field() for name in self.names})
        self.restore({"grades": [each["grade"] for each in reviewed]})

    def payload(self) -> Payload:
        return {"grades": [self.cleaned_data[name] for name in self.names]}

    def restore(self, payload: Payload) -> None:
        self.initial = dict(zip(self.names, payload["grades"], strict=False))

    def rows(self) -> list[dict[str, Any]]:
        return [
            {**about, "text": slot.text, "name": name, "chosen": self[name].value()}
            for name, about, slot in zip(
                self.names, self.context["reviewed"], self.slots, strict=True
            )
        ]


class Adjudication(Protocol):
    key = "adjudication"
    label = gettext_lazy("Final grading")
    description = gettext_lazy(
        "A final judge settles the grades on which assessors disagreed or were unsure, and may "
        "change any other."
    )
    compares_systems = False
    takes_controls = False
    script = "judging/protocols/grading.js"
    stylesheet = "judging/protocols/grading.css"
    settings_form = AdjudicationSettings
    answer_form = AdjudicationForm
    allocation = grading.WholeTopics()
    planned_from = {Data.ASSESSMENT: "study"}
    detail_columns = ("grade", "assessed", "unsure", "queued", "assessed_in_dry_run")

    def criteria(self, settings: Settings) -> list[Criterion]:
        return [grading.GRADE]

    def trials(self, scope: Scope) -> list[Trial]:
        assessed = scope.corpus.assessed
        assert assessed is not None
        texts = grading.texts_by_topic(scope, assessed.votes)
        scope.settings.update(topics=list(texts), assessed_in_dry_run=assessed.simulated)
        return [trial for each in texts.items() for trial in _topic_trials(scope, assessed, *each)]

    def instructions(self, settings: Settings) -> str:
        opening = _("Assessors have graded some texts for each topic, and you have the last word:")
        closing = _(
            "First come the texts on which they disagreed or were unsure, with their grades. "
            "Press A, B or C to save your own and go on. Z goes back.\n\n"
            "Then you see the topic’s other texts in lists, with the grades that the assessors "
            "agreed on. Open any text, and change any grade. Those that you leave alone stand."
        )
        return "\n\n".join([opening, grading.grade_definitions(), closing])

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        for place, grade in enumerate(payload["grades"]):
            yield Observation(place, "grade", grading.GRADE_VALUES[grade], (grade,))

    def completed(
        self, observation: Observation, trial: Trial, item: Item, settings: Settings
    ) -> Observation:
        votes = trial.secret["votes"][observation.place]
        about = (
            "|".join(grade for grade, _unsure in votes),
            int(any(unsure for _grade, unsure in votes)),
            int("reviewed" not in trial.context),
            int(settings["assessed_in_dry_run"]),
        )
        return observation._replace(details=(*observation.details, *about))

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        if "reviewed" not in trial.context:
            given = [grade for grade, _unsure in trial.secret["votes"][0]]
            return {"grade": judge.chance.choice(given or list(grading.GRADE_VALUES))}
        return {
            f"grade-{number}": "B" if judge.chance.random() < 0.02 else each["grade"]
            for number, each in enumerate(trial.context["reviewed"], 1)
        }


def _topic_trials(scope: Scope, assessed: Assessed, topic: str, keys: list[str]) -> Iterator[Trial]:
    """The queue in random order, then the agreed texts from A to C."""
    passages = {key: scope.corpus.documents[key].passage for key in keys}
    votes = {key: [list(vote) for vote in assessed.votes[topic][key]] for key in keys}
    agreed = {key: grade for key in keys if (grade := assessed.agreed_grade(topic, key))}
    about = grading.topic_with_words(scope, topic) | {"rehearsal": assessed.simulated}

    def trial(shown: list[str], **context: Any) -> Trial:
        items = tuple(Item("", passages[key].text) for key in shown)
        secret = {"documents": shown, "votes": [votes[key] for key in shown]}
        return Trial(shown[0], items, topic=topic, context=about | context, secret=secret)

    queue = [key for key in keys if key not in agreed]
    random.Random(f"queue {scope.seed} {topic}").shuffle(queue)
    for key in queue:
        missing = [["", False]] * (assessed.judges_per_item - len(votes[key]))
        yield trial([key], headline=passages[key].title, votes=votes[key] + missing)

    screens: list[list[str]] = []
    room = 0
    for key in sorted(agreed, key=agreed.__getitem__):
        size = len(passages[key].text.encode(errors="replace"))
        if not screens or size > room or len(screens[-1]) == MOST_REVIEWED:
            screens.append([])
            room = MOST_REVIEWED_BYTES
        screens[-1].append(key)
        room -= size
    for shown in screens:
        reviewed = [{"headline": passages[key].title, "grade": agreed[key]} for key in shown]
        yield trial(shown, reviewed=reviewed)


PROTOCOL = Adjudication()
