"""What the protocols that make relevance grades share. They show documents, and no outputs."""

import random
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging import design
from judging.protocols.allocation import Allocation, check_size
from judging.protocols.criteria import NEITHER, Choice, Criterion, Type
from judging.protocols.plan import Plan, Seat, Settings, Trial, Visit
from judging.protocols.scope import Scope, ScopeSettings
from judging.protocols.simulation import SimulatedJudge
from metrics.errors import InputError, Problem
from metrics.text import get_language

# As in a qrels table.
GRADE_VALUES = {"A": 2, "B": 1, "C": 0}
GRADE = Criterion(
    "grade",
    Type.CHOICE,
    choices=tuple(Choice(value, grade, grade) for grade, value in GRADE_VALUES.items()),
    direction=NEITHER,
)


class TextsSettings(ScopeSettings):
    systems = conditions = None  # type: ignore[assignment]


class WholeTopicsSettings(forms.Form):
    participants = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=10_000,
        label=gettext_lazy("Number of judges"),
        help_text=gettext_lazy("Each topic goes whole to one of them."),
    )


class WholeTopics(Allocation):
    """Each topic goes to one judge, as one block with its trials in the order given."""

    name = "whole-topics"
    takes_waves = False

    def seats(self, trials: list[Trial], settings: Settings, seed: int) -> list[Seat]:
        check_size(len(trials))
        blocks: dict[str, list[int]] = {}
        for index, trial in enumerate(trials):
            blocks.setdefault(trial.topic, []).append(index)
        if settings["participants"] > len(blocks):
            cause = _("There is work for only %(count)d of the %(judges)d judges.")
            about = {"count": len(blocks), "judges": settings["participants"]}
            raise InputError(Problem(cause % about, _("Use fewer judges.")))
        chance = random.Random(f"topics {seed}")
        loads: list[list[list[int]]] = [[] for _judge in range(settings["participants"])]
        for block in sorted(blocks.values(), key=len, reverse=True):
            min(loads, key=lambda load: sum(map(len, load))).append(block)
        return [
            Seat(
                group,
                [
                    Visit(index, number, tuple(range(len(trials[index].items))))
                    for number, block in enumerate(chance.sample(load, len(load)), 1)
                    for index in block
                ],
            )
            for group, load in enumerate(loads, 1)
        ]

    def audit(self, plan: Plan) -> list[design.Check]:
        sights = Counter(visit.trial for _seat, visit, _trial in plan.showings())
        astray = sum(sights[index] != 1 for index in range(len(plan.trials)))
        blocks = {(trial.topic, seat, visit.block) for seat, visit, trial in plan.showings()}
        split = sum(count > 1 for count in Counter(topic for topic, *_rest in blocks).values())
        return [
            design.Check(
                "shown_once",
                _("Each screen is shown exactly once."),
                astray == 0,
                True,
                _("Screens that are not: %(count)d.") % {"count": astray},
            ),
            design.Check(
                "topics_whole",
                _("Each topic goes to one judge, as one block."),
                split == 0,
                True,
                _("Topics that are split: %(count)d.") % {"count": split},
            ),
        ]


def grade_field() -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(grade, grade) for grade in GRADE_VALUES])


def texts_by_topic(scope: Scope, pools: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    """The pools, narrowed to the study's topics and documents. Each keeps its order."""
    topics = scope.named("topics", scope.corpus.topics)
    if not scope.settings["topics"]:
        topics = [topic for topic in scope.corpus.topics if pools.get(topic)]
    for topic in topics:
        if not pools.get(topic):
            scope.refuse(
                _("Topic “%(topic)s” has no texts to show.") % {"topic": topic},
                _("Leave the topic out."),
            )
    shown = set(scope.documents(among=(key for topic in topics for key in pools.get(topic, ()))))
    narrowed = {topic: [key for key in pools.get(topic, ()) if key in shown] for topic in topics}
    return {topic: keys for topic, keys in narrowed.items() if keys}


def topic_with_words(scope: Scope, key: str) -> dict[str, Any]:
    """The topic, and its content words, which the page marks in each text."""
    topic, language = scope.corpus.topics[key], get_language(scope.corpus.source_language)
    words = language.content_words(f"{topic.title}\n{topic.description}")
    return scope.topic_context(key) | {"words": sorted(set(words))}


def simulated_relevance(judge: SimulatedJudge, topic: str, document: str) -> float:
    """How relevant this judge finds a text. Above 1 is A, and below 0 is C."""
    leniency = 0.1 * judge.effect("leniency", judge.name)
    return 1.3 * judge.effect("relevance", topic, document) + leniency + judge.chance.gauss(0, 0.25)


def simulated_grade(relevance: float) -> str:
    return "A" if relevance > 1 else "C" if relevance < 0 else "B"


def grade_definitions() -> str:
    return _(
        "- **A**: the topic is the subject of the text.\n"
        "- **B**: the text is partly related to the topic.\n"
        "- **C**: the text is unrelated."
    )
