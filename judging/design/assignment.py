"""Which judges get which trials, and in what order."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, cycle
from random import Random

from judging.design.chance import shuffled, stream
from judging.design.dealing import deal
from judging.design.limits import MAX_PARTICIPANTS, outside, too_much_work
from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _


def assign_judges(
    trials: Sequence[Hashable],
    participants: int,
    judges_per_item: int,
    seed: int,
    *,
    lineups: Sequence[Sequence[Hashable]] | None = None,
    topics: Sequence[Hashable] | None = None,
    sizes: Sequence[int] | None = None,
) -> list[list[int]]:
    """For each participant, the indices of their trials in the order that they meet them.

    `trials` holds each trial's document, and `lineups` its systems. Each trial goes to
    `judges_per_item` different judges, and loads are even to within one. Judges share trials
    with each other, and meet each document and each system, about equally often.

    Given each trial's topic, a judge's trials come topic by topic. Given `sizes`, a trial stands
    for that many screens, and loads in screens are even to within the largest size.
    """
    outputs = len(trials) if lineups is None else sum(map(len, lineups))
    _check_sizes(len(trials), outputs, participants, judges_per_item)
    chance = stream("judges", seed)
    traits = traits_of(trials, lineups or [()] * len(trials))
    documents = [each[0] for each in traits]
    if lineups is None:
        keys: Sequence[Hashable] = documents if topics is None else topics
    else:
        shown = list(map(frozenset, lineups))
        keys = shown if topics is None else list(zip(topics, shown, strict=True))

    uneven = sizes is not None and len(set(sizes)) > 1
    if sizes is not None and uneven:
        # Whoever is a trial ahead is so only until the next, smaller trials are dealt.
        batches = grouped(range(len(trials)), sizes, chance)
        batches.sort(key=lambda batch: sizes[batch[0]], reverse=True)
    else:
        batches = grouped(range(len(trials)), keys, chance)
    panels = deal(
        [[traits[trial] for trial in batch] for batch in batches],
        participants,
        judges_per_item,
        chance,
        level_throughout=uneven,
    )
    loads: list[list[int]] = [[] for _judge in range(participants)]
    for trial, panel in zip(chain.from_iterable(batches), panels, strict=True):
        for judge in panel:
            loads[judge].append(trial)
    return [in_order(load, documents, topics, chance) for load in loads]


def traits_of(
    documents: Sequence[Hashable], lineups: Sequence[Sequence[Hashable]]
) -> list[list[int]]:
    """What judges should meet equally often in each trial, as numbers: its document and systems."""
    numbers: dict[Hashable, int] = {}

    def number(kind: str, label: Hashable) -> int:
        return numbers.setdefault((kind, label), len(numbers))

    firsts = [number("document", document) for document in documents]
    shown = [frozenset(number("system", system) for system in each) for each in lineups]
    # Anchors are in every trial, so even loads balance them already.
    anchors = frozenset.intersection(*shown) if shown else frozenset()
    return [[first, *sorted(each - anchors)] for first, each in zip(firsts, shown, strict=True)]


def in_order(
    load: list[int],
    documents: Sequence[Hashable],
    topics: Sequence[Hashable] | None,
    chance: Random,
) -> list[int]:
    """One judge's trials, topic by topic if there are topics, with each document's far apart."""
    return [
        trial
        for block in ([load] if topics is None else grouped(load, topics, chance))
        for trial in _spread_apart(grouped(block, documents, chance))
    ]


def grouped(trials: Sequence[int], keys: Sequence[Hashable], chance: Random) -> list[list[int]]:
    """The trials that share each key. Both the groups and their trials come in random order."""
    groups = defaultdict(list)
    for trial in shuffled(trials, chance):
        groups[keys[trial]].append(trial)
    return shuffled(groups.values(), chance)


def _spread_apart(by_document: list[list[int]]) -> list[int]:
    """An order in which the nearest two trials of one document are as far apart as they can be.

    Each round opens with a trial of every document that has the most. The other trials are dealt
    into the gaps, that is, into all rounds but the last.
    """
    most = max(map(len, by_document), default=0)
    rounds: list[list[int]] = [[] for _round in range(most)]
    gaps = cycle(rounds[:-1])
    for trials in sorted(by_document, key=len, reverse=True):
        for trial, target in zip(trials, rounds if len(trials) == most else gaps, strict=False):
            target.append(trial)
    return list(chain.from_iterable(rounds))


def _check_sizes(trials: int, outputs: int, participants: int, judges_per_item: int) -> None:
    cause = _("A study takes %(least)d to %(most)d judges, not %(number)d.")
    problems = outside(participants, 1, MAX_PARTICIPANTS, cause)
    if judges_per_item < 1:
        problems.append(Problem(_("Each item needs at least one judge.")))
    elif judges_per_item > participants > 0:
        cause = _(
            "Each item needs %(judges)d different judges, but there are only %(participants)d."
        )
        problems.append(
            Problem(
                cause % {"judges": judges_per_item, "participants": participants},
                _("Add judges, or ask for fewer judges for each item."),
            )
        )
    problems += too_much_work(trials * judges_per_item, outputs * judges_per_item)
    if problems:
        raise InputError(*problems)
