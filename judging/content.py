"""The rules for a document's key points and questions, whether they are imported or edited."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from judging.corpus import ChoiceQuestion, KeyPoint
from metrics.errors import suggest
from metrics.formats.cells import clean_key, shorten

# A document's points, or its questions, are all on one screen.
MOST_POINTS = 100
MOST_LEVELS = 5
MOST_QUESTIONS = 20
MOST_CHOICES = 20
LONGEST_TEXT = 2000
LEAST_WEIGHT, GREATEST_WEIGHT = 0.001, 1000


class Fault(NamedTuple):
    """What is wrong with one field of the point or question that has this key."""

    key: str
    field: str
    cause: str
    remedy: str = ""


class Branch(NamedTuple):
    """A point and its level, which is 1 where it has no parent."""

    point: KeyPoint
    level: int


def as_tree(points: Sequence[KeyPoint]) -> list[Branch]:
    """Each point, followed by its parts. One that no chain of parents ties to the top is absent."""
    parts = defaultdict(list)
    for point in points:
        parts[point.parent].append(point)
    tree, waiting = [], [Branch(point, 1) for point in reversed(parts[""])]
    while waiting:
        tree.append(branch := waiting.pop())
        own = parts.pop(branch.point.key, [])
        waiting += [Branch(part, branch.level + 1) for part in reversed(own)]
    return tree


def point_faults(points: Sequence[KeyPoint]) -> Iterator[Fault]:
    """Everything that is wrong with one document's points, whose keys differ."""
    if len(points) > MOST_POINTS:
        cause = _("The document has %(count)d key points; the limit is %(limit)d.")
        cause %= {"count": len(points), "limit": MOST_POINTS}
        yield Fault(points[MOST_POINTS].key, "key", cause, _("Merge or remove some."))
        return
    parents = {point.key: point.parent for point in points}
    for point in points:
        yield from _text_faults(point.key, "text", point.text)
        if not LEAST_WEIGHT <= point.weight <= GREATEST_WEIGHT:
            cause = _("A weight must be from %(least)s to %(most)s, not %(weight)s.")
            cause %= {"least": LEAST_WEIGHT, "most": GREATEST_WEIGHT, "weight": f"{point.weight:g}"}
            yield Fault(point.key, "weight", cause, _("Leave it empty for a weight of 1."))
        if point.parent and point.parent not in parents:
            cause = _("The parent “%(key)s” is not a key point of this document.")
            remedy = suggest(point.parent, parents.keys() - {point.key})
            yield Fault(point.key, "parent", cause % {"key": point.parent}, remedy)
    for cycle in _cycles(parents):
        cause = _("A point cannot be a part of itself: %(chain)s.")
        cause %= {"chain": " → ".join(map(shorten, [*cycle, cycle[0]]))}
        yield Fault(cycle[0], "parent", cause, _("Give one of them another parent, or none."))
    for point, level in as_tree(points):
        if level == MOST_LEVELS + 1:
            cause = _("The tree may have at most %(limit)d levels.") % {"limit": MOST_LEVELS}
            yield Fault(point.key, "parent", cause, _("Give this point a parent higher up."))


def _cycles(parents: dict[str, str]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for key in parents:
        path = []
        while key in parents and key not in seen:
            seen.add(key)
            path.append(key)
            key = parents[key]
        if key in path:
            yield path[path.index(key) :]


def as_shown(choice: str) -> str:
    """The same for two choices that a judge could not tell apart."""
    return " ".join(clean_key(choice).split())


def question_faults(questions: Sequence[ChoiceQuestion]) -> Iterator[Fault]:
    """Everything that is wrong with one document's questions."""
    if len(questions) > MOST_QUESTIONS:
        cause = _("The document has %(count)d questions; the limit is %(limit)d.")
        cause %= {"count": len(questions), "limit": MOST_QUESTIONS}
        yield Fault(questions[MOST_QUESTIONS].key, "key", cause, _("Remove some."))
    for question in questions:
        yield from _text_faults(question.key, "text", question.text)
        yield from _choice_faults(question)


def _choice_faults(question: ChoiceQuestion) -> Iterator[Fault]:
    key, _text, choices, answer = question
    if not 2 <= len(choices) <= MOST_CHOICES:
        cause = _("A question needs 2 to %(limit)d choices, not %(count)d.")
        cause %= {"limit": MOST_CHOICES, "count": len(choices)}
        yield Fault(key, "choices", cause, _("Separate the choices with |, as in yes|no."))
        return
    yield from _text_faults(key, "choices", max(choices, key=len))
    shown = [as_shown(choice) for choice in choices]
    for choice in dict.fromkeys(each for each in shown if shown.count(each) > 1):
        cause = _("The choice “%(text)s” is repeated.") % {"text": shorten(choice)}
        yield Fault(key, "choices", cause, _("Make every choice different."))
    if answer and answer not in choices:
        cause = _("The answer “%(text)s” is not among the choices.") % {"text": shorten(answer)}
        remedy = _("Copy the right choice’s text here, not its number or letter.")
        yield Fault(key, "answer", cause, remedy)


def _text_faults(key: str, field: str, text: str) -> Iterator[Fault]:
    if len(text) > LONGEST_TEXT:
        cause = _("The text has %(count)d characters; the limit is %(limit)d.")
        cause %= {"count": len(text), "limit": LONGEST_TEXT}
        yield Fault(key, field, cause, _("Shorten it."))
