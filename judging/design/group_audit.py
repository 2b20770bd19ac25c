"""Recounting a plan of groups. Nothing here relies on how the plan was made."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from judging.design.checks import Check, Span
from metrics.errors import InputError
from metrics.i18n import gettext as _

# Hantei promises exact positions in square plans up to this size.
LARGEST_EXACT = 24


def audit_groups(
    rows: Sequence[Sequence[tuple[Hashable, Hashable]]], *, of_documents: bool = False
) -> list[Check]:
    """Which properties hold in a plan, given as each group's (topic, system) cells in order.

    With `of_documents`, the statements speak of documents, which stand in the topics' place.
    """
    topic_rows = [[topic for topic, _system in row] for row in rows]
    system_rows = [[system for _topic, system in row] for row in rows]
    topics = len({topic for row in topic_rows for topic in row})
    systems = len({system for row in system_rows for system in row})
    if not topics:
        raise InputError(_("The plan is empty."))

    groups, positions = len(rows), max(map(len, rows))
    topics_met = _span(_by_group(topic_rows), groups * topics)
    systems_met = _span(_by_group(system_rows), groups * systems)
    pairs = _span([(topic, system) for row in rows for topic, system in row], topics * systems)
    topic_positions = _span(_by_position(topic_rows), positions * topics)
    system_positions = _span(_by_position(system_rows), positions * systems)
    steps = [step for row in system_rows for step in pairwise(row)]
    ordered_pairs = systems * (systems - 1)
    follows = _span([step for step in steps if step[0] != step[1]], ordered_pairs)
    parts = _separate_parts(system_rows)
    exact = topics == systems <= LARGEST_EXACT

    def counted(name: str, statement: str, span: Span, holds: bool, required: bool = True) -> Check:
        if of_documents:
            statement = _of_documents().get(name, statement)
        return Check(name, statement, holds, required, span.detail)

    return [
        Check(
            "groups",
            _("There are as many groups as systems."),
            groups == systems,
            True,
            _("Groups: %(groups)d. Systems: %(systems)d.") % {"groups": groups, "systems": systems},
        ),
        counted(
            "topics_once", _("Each group meets each topic once."), topics_met, topics_met == (1, 1)
        ),
        counted(
            "systems_evenly",
            _("Each group meets each system equally often, to within one."),
            systems_met,
            systems_met.width <= 1,
        ),
        counted(
            "pairs_once",
            _("Each topic–system pair goes to exactly one group."),
            pairs,
            pairs == (1, 1),
        ),
        counted(
            "system_positions_near",
            _("No system is more than one above its even share of a position."),
            system_positions,
            system_positions.most <= -(-groups // systems) + 1,
        ),
        counted(
            "topic_positions_near",
            _("No topic is more than one above its even share of a position."),
            topic_positions,
            topic_positions.most <= -(-groups // topics) + 1,
        ),
        counted(
            "system_positions",
            _("Each system is in each position equally often."),
            system_positions,
            _is_even(system_positions, groups, systems),
            required=exact,
        ),
        counted(
            "topic_positions",
            _("Each topic is in each position equally often, as nearly as the numbers allow."),
            topic_positions,
            _is_even(topic_positions, groups, topics),
            required=exact and systems % 4 != 2,
        ),
        counted(
            "carry_over",
            _("Each system follows each other one equally often, as nearly as the numbers allow."),
            follows,
            systems == 1 or _is_even(follows, len(steps), ordered_pairs),
            required=topics == systems == 12,
        ),
        Check(
            "connected",
            _("Shared groups link all the systems, so systems can be told apart from groups."),
            parts == 1,
            False,
            _("Separate sets of systems: %(count)d.") % {"count": parts},
        ),
    ]


def _of_documents() -> dict[str, str]:
    return {
        "topics_once": _("Each group meets each document once."),
        "pairs_once": _("Each document–system pair goes to exactly one group."),
        "topic_positions_near": _(
            "No document is more than one above its even share of a position."
        ),
        "topic_positions": _(
            "Each document is in each position equally often, as nearly as the numbers allow."
        ),
    }


def _by_group(rows: list[list[Hashable]]) -> list[tuple[Hashable, Hashable]]:
    return [(group, label) for group, row in enumerate(rows) for label in row]


def _by_position(rows: list[list[Hashable]]) -> list[tuple[Hashable, Hashable]]:
    return [placed for row in rows for placed in enumerate(row)]


def _span(meetings: list[tuple[Hashable, Hashable]], possible: int) -> Span:
    return Span.of(Counter(meetings).values(), possible)


def _is_even(span: Span, total: int, shares: int) -> bool:
    return total // shares <= span.least and span.most <= -(-total // shares)


def _separate_parts(system_rows: list[list[Hashable]]) -> int:
    neighbours = defaultdict(set)
    for row in system_rows:
        for system in row:
            neighbours[system].add(row[0])
            neighbours[row[0]].add(system)
    parts = 0
    while neighbours:
        parts += 1
        reached = [next(iter(neighbours))]
        while reached:
            reached.extend(neighbours.pop(reached.pop(), ()))
    return parts
