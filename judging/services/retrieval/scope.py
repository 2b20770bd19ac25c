"""Which systems are compared by retrieval, and which documents are searched for each topic.

A search is easier among fewer documents. So every system, and the full texts too, are searched
over the same ones: those that all the systems summarize.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from judging.corpus import Corpus
from metrics.errors import InputError, Problem, suggest
from metrics.formats.trec import Grades
from metrics.human.wording import names


class Collection(NamedTuple):
    """Documents whose summaries are the same under each of these topics."""

    topics: list[str]
    documents: list[str]


@dataclass(frozen=True)
class Scope:
    systems: list[str]
    condition: str
    collections: list[Collection]
    # Of the documents that are searched, for the topics that have any.
    grades: Grades
    notes: list[str]


def find_scope(
    corpus: Corpus,
    grades: Grades,
    systems: Sequence[str],
    condition: str | None,
    *,
    graded_only: bool,
) -> Scope:
    condition, notes = _condition(corpus, condition), []
    if condition:
        notes.append(
            _("The summaries are those of the condition “%(name)s”.") % {"name": condition}
        )
    systems = _named(corpus, systems) or _usual_systems(corpus, grades, condition, notes)
    own = {key.topic for key in corpus.submitted if key.system in systems}
    apart = [[topic] for topic in grades if graded_only or topic in own]
    together = [] if graded_only else [topic for topic in grades if topic not in own]
    collections, searched, sizes = [], {}, set()
    for topics in filter(None, [together, *apart]):
        documents = [
            document
            for document in (grades[topics[0]] if graded_only else corpus.documents)
            if all(corpus.find(system, document, topics[0], condition) for system in systems)
        ]
        held = set(documents)
        for topic in topics:
            searched[topic] = {key: each for key, each in grades[topic].items() if key in held}
        if topics := [topic for topic in topics if searched[topic]]:
            collections.append(Collection(topics, documents))
            sizes.add(len(documents))
    if not collections:
        cause = _("No graded text has a summary by every one of the systems.")
        raise InputError(Problem(cause, _("Choose fewer systems, or another condition.")))
    kept = {topic: searched[topic] for topic in grades if searched[topic]}
    notes.append(_about_sizes(min(sizes), max(sizes), len(corpus.documents)))
    notes += _about_grades(corpus, grades, kept)
    return Scope(systems, condition, collections, kept, notes)


def _condition(corpus: Corpus, asked: str | None) -> str:
    if not asked and len(corpus.conditions) == 1:
        return corpus.conditions[0]
    if asked in corpus.conditions:
        return str(asked)
    cause = (
        _("No condition is called “%(name)s”.") % {"name": asked}
        if asked
        else _("The campaign has several conditions, and none was chosen (--condition).")
    )
    raise InputError(Problem(cause, suggest(asked or "", filter(None, corpus.conditions))))


def _named(corpus: Corpus, systems: Sequence[str]) -> list[str]:
    cause = _("No system is called “%(name)s”.")
    if unknown := [name for name in systems if name not in corpus.systems]:
        raise InputError(
            *(Problem(cause % {"name": name}, suggest(name, corpus.systems)) for name in unknown)
        )
    return list(dict.fromkeys(systems))


def _usual_systems(corpus: Corpus, grades: Grades, condition: str, notes: list[str]) -> list[str]:
    """Not those, such as a reference for a few documents, that would leave little to search."""
    if not corpus.systems:
        cause = _("The campaign has no summaries.")
        raise InputError(Problem(cause, _("Import some outputs, or add a baseline.")))
    graded = [(document, topic) for topic, each in grades.items() for document in each]
    covered = {
        system: sum(corpus.find(system, *place, condition) is not None for place in graded)
        for system in corpus.systems
    }
    if not (systems := [name for name, count in covered.items() if 2 * count >= len(graded)]):
        cause = _("No system has summaries of half of the graded texts.")
        raise InputError(Problem(cause, _("To compare some all the same, name them (--system).")))
    if others := [name for name in corpus.systems if name not in systems]:
        note = _("Left out, since they summarize under half of the graded texts: %(systems)s.")
        notes.append(note % {"systems": names(others)})
    return systems


def _about_sizes(fewest: int, most: int, total: int) -> str:
    if fewest == total:
        return _("Each topic is searched for among all %(total)d documents.") % {"total": total}
    note = _(
        "Each topic is searched for among %(count)s of the %(total)d documents, the same for every "
        "system and for the full texts."
    )
    return note % {"count": fewest if fewest == most else f"{fewest}–{most}", "total": total}


def _about_grades(corpus: Corpus, grades: Grades, kept: Grades) -> list[str]:
    def relevant(graded: Grades) -> int:
        return sum(grade != "C" for each in graded.values() for grade in each.values())

    notes = []
    if lost := relevant(grades) - relevant(kept):
        note = _("A and B grades that do not count, since a system has no summary: %(count)d.")
        notes.append(note % {"count": lost})
    listed = {
        _("Topics left out, since none of the texts searched has a grade: %(topics)s."): [
            topic for topic in corpus.topics if topic not in kept
        ],
        _(
            "Topics with no A text, whose precision, recall and average precision count as 0 at "
            "Answer Level A: %(topics)s."
        ): [topic for topic, each in kept.items() if "A" not in each.values()],
        _("Topics with no A or B text, which count as 0 at both levels: %(topics)s."): [
            topic for topic, each in kept.items() if set(each.values()) == {"C"}
        ],
    }
    return notes + [note % {"topics": names(topics)} for note, topics in listed.items() if topics]
