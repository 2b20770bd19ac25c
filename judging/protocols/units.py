"""What outputs are made for, and so what a trial is about: a document, a topic and a condition."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from judging.protocols.plan import Item, Trial
from judging.protocols.scope import Scope


class Unit(NamedTuple):
    """What rival outputs were written for. One of them is `scope.item(system, *unit)`."""

    document: str
    topic: str
    condition: str


def units_of(scope: Scope) -> list[Unit]:
    """Every document, topic and condition. Topics count only in a study that names some."""
    corpus = scope.corpus
    members: dict[str, set[str]] = {"": set(corpus.documents)}
    if scope.settings["topics"]:
        members = {topic: set() for topic in scope.named("topics", corpus.topics)}
        pairs = [(key.topic, key.document) for key in corpus.submitted]
        pairs += [(t, d) for graded in corpus.grades.values() for t in graded for d in graded[t]]
        for topic, document in pairs:
            if topic in members:
                members[topic].add(document)
    conditions = scope.conditions()
    return [
        Unit(document, topic, condition)
        for document in scope.documents(among=set().union(*members.values()))
        for topic, documents in members.items()
        if document in documents
        for condition in conditions
    ]


def trial_of(scope: Scope, unit: Unit, items: Iterable[Item], context: dict[str, Any]) -> Trial:
    """A screen of these outputs. It shows the unit's topic, if it has one, and the `context`."""
    return Trial(
        unit.document,
        tuple(items),
        topic=unit.topic,
        condition=unit.condition,
        parent=scope.corpus.documents[unit.document].parent,
        context=context | (scope.topic_context(unit.topic) if unit.topic else {}),
    )
