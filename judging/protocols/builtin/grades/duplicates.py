"""TSC's review of duplicates: of two relevant texts with the same content, one is kept."""

import random
from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.protocols.base import AnswerForm, Data, Observation, Protocol
from judging.protocols.builtin.grades import shared as grading
from judging.protocols.criteria import NEITHER, Criterion, Type
from judging.protocols.plan import Item, Payload, Settings, Trial
from judging.protocols.scope import Scope
from judging.protocols.simulation import SimulatedJudge
from metrics.errors import suggest
from metrics.retrieval.duplicates import THRESHOLD, Pair, near_duplicates
from metrics.text import get_language
from metrics.text.marks import differences

MOST_PAIRS = 2000
# For each answer, whether the left text and the right one are kept.
_KEPT = {"left": (1, 0), "right": (0, 1), "both": (1, 1)}


class DuplicatesSettings(grading.TextsSettings, grading.WholeTopicsSettings):
    set = forms.CharField(
        initial="default",
        label=gettext_lazy("Set of relevance grades"),
        help_text=gettext_lazy("Each topic’s A and B texts in this set are compared."),
    )
    threshold = forms.FloatField(
        initial=THRESHOLD,
        min_value=0.05,
        max_value=1,
        label=gettext_lazy("Least similarity"),
        help_text=gettext_lazy("The share of their runs of three words that two texts must share."),
    )


class DuplicatesForm(AnswerForm):
    keep = forms.ChoiceField(choices=[(answer, answer) for answer in _KEPT])

    def sides(self) -> list[dict[str, Any]]:
        both = zip(self.context["sides"], self.slots, strict=True)
        return [about | {"text": slot.text} for about, slot in both]


class Duplicates(Protocol):
    key = "duplicates"
    label = gettext_lazy("Duplicate review")
    description = gettext_lazy(
        "A judge sees relevant texts that are nearly the same, side by side, and keeps one of "
        "each true pair."
    )
    compares_systems = False
    takes_controls = False
    script = "judging/protocols/grading.js"
    stylesheet = "judging/protocols/grading.css"
    settings_form = DuplicatesSettings
    answer_form = DuplicatesForm
    allocation = grading.WholeTopics()
    planned_from = {Data.GRADES: "set"}
    detail_columns = ("other", "grade", "similarity")

    def criteria(self, settings: Settings) -> list[Criterion]:
        return [Criterion("kept", Type.YES_NO, direction=NEITHER)]

    def trials(self, scope: Scope) -> list[Trial]:
        name, sets = scope.settings["set"], scope.corpus.grades
        if name not in sets:
            scope.refuse(
                _("The campaign has no set of relevance grades called “%(name)s”.")
                % {"name": name},
                suggest(name, sets) or _("Import topics and qrels tables."),
            )
            return []
        pairs = _pairs(scope, grading.texts_by_topic(scope, sets[name]))
        scope.check()
        if not pairs:
            scope.refuse(
                _("No two A or B texts of a topic are this alike, so there is nothing to review."),
                _("Go on to select the texts, or lower threshold."),
            )
        if len(pairs) > MOST_PAIRS:
            cause = _("There are %(count)d pairs to review; a study takes at most %(limit)d.")
            about = {"count": len(pairs), "limit": MOST_PAIRS}
            scope.refuse(cause % about, _("Raise threshold, or use fewer topics."))
            return []
        chance = random.Random(f"pairs {scope.seed}")
        chance.shuffle(pairs)
        return [_trial(scope, topic, pair, chance) for topic, pair in pairs]

    def instructions(self, settings: Settings) -> str:
        return _(
            "You will see pairs of texts that a program found to be much alike. What one has and "
            "the other lacks is marked.\n\n"
            "- If they have **the same content**, as two editions of one article do, keep the "
            "better one: press F for the first, or J for the second.\n"
            "- If each tells something of its own, press B to keep both.\n\n"
            "You can go back with Z and change an answer."
        )

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        for place, kept in enumerate(_KEPT[payload["keep"]]):
            yield Observation(place, "kept", kept)

    def completed(
        self, observation: Observation, trial: Trial, item: Item, settings: Settings
    ) -> Observation:
        place = observation.place
        other, grade = trial.documents[1 - place], trial.context["sides"][place]["grade"]
        return observation._replace(details=(other, grade, trial.secret["similarity"]))

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        if judge.chance.random() > trial.secret["similarity"]:
            return {"keep": "both"}
        return {"keep": "left" if len(items[0].text) >= len(items[1].text) else "right"}


def _pairs(scope: Scope, graded: dict[str, list[str]]) -> list[tuple[str, Pair]]:
    corpus, pairs = scope.corpus, []
    for topic, keys in graded.items():
        grades = corpus.grades[scope.settings["set"]][topic]
        texts = {k: corpus.documents[k].passage.text for k in sorted(keys) if grades[k] != "C"}
        found = near_duplicates(
            texts, corpus.source_language, threshold=scope.settings["threshold"]
        )
        pairs += [(topic, pair) for pair in found]
    return pairs


def _trial(scope: Scope, topic: str, pair: Pair, chance: random.Random) -> Trial:
    corpus = scope.corpus
    keys = chance.sample([pair.first, pair.second], 2)
    left, right = (corpus.documents[key].passage for key in keys)
    language, grades = get_language(corpus.source_language), corpus.grades[scope.settings["set"]]
    sides = [
        {
            "headline": passage.title,
            "grade": grades[topic][key],
            "headline_marks": [list(span) for span in in_title],
            "marks": [list(span) for span in in_text],
        }
        for key, passage, in_title, in_text in zip(
            keys,
            (left, right),
            differences(left.title, right.title, language),
            differences(left.text, right.text, language),
            strict=True,
        )
    ]
    return Trial(
        keys[0],
        (Item("", left.text), Item("", right.text)),
        topic=topic,
        context=scope.topic_context(topic) | {"sides": sides},
        secret={"documents": keys, "similarity": pair.similarity},
    )


PROTOCOL = Duplicates()
