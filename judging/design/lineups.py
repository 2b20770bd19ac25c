"""Which outputs are ranked together."""

from itertools import chain, combinations
from math import comb
from typing import NamedTuple

from judging.design.chance import stream
from judging.design.dealing import deal
from judging.design.limits import MAX_LINEUP, MAX_RANKED_SYSTEMS, outside, too_much_work
from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _


class Lineup(NamedTuple):
    """One trial: a unit (a document under a condition) and the systems whose outputs it shows."""

    unit: int
    outputs: tuple[int, ...]


def ranking_trials(
    units: int,
    anchors: int,
    systems: int,
    size: int,
    seed: int,
    trials_per_document: int | None = None,
) -> list[Lineup]:
    """The trials of a ranking study, unit by unit.

    `systems` counts the systems that are not anchors: outputs 0 to anchors − 1 are the anchors,
    and the next `systems` numbers the others. These fill the free places equally often, to within
    one, on each unit and over the study, and every two of them meet about equally often.
    """
    if problems := _size_problems(units, anchors, systems, size):
        raise InputError(*problems)
    free = size - anchors
    fewest = -(-systems // free) if free else 1
    trials = fewest if trials_per_document is None else trials_per_document
    # With anchors every unit shows every system. Without, the study as a whole must.
    least = fewest if anchors else -(-fewest // units)
    if trials < least:
        cause = _(
            "With the screens for each document at %(number)d, some systems would go unranked."
        )
        remedy = _("Use at least %(least)d, or leave it out.")
        raise InputError(Problem(cause % {"number": trials}, remedy % {"least": least}))
    if problems := too_much_work(units * trials, units * trials * size):
        raise InputError(*problems)

    # Each unit takes every possible lineup as often as they all fit, and is dealt the rest.
    sets, rest = divmod(trials, comb(systems, free))
    every = list(combinations(range(systems), free)) * sets if sets else []
    dealt = deal([[()] * rest] * units, systems, free, stream("lineups", seed), vary_batches=True)
    return [
        Lineup(unit, (*range(anchors), *(anchors + system for system in others)))
        for unit in range(units)
        for others in chain(every, dealt[unit * rest : (unit + 1) * rest])
    ]


def _size_problems(units: int, anchors: int, systems: int, size: int) -> list[Problem]:
    problems = [
        *outside(
            size, 2, MAX_LINEUP, _("A screen ranks %(least)d to %(most)d outputs, not %(number)d.")
        ),
        *outside(
            anchors,
            0,
            MAX_LINEUP,
            _("A ranking takes %(least)d to %(most)d anchors, not %(number)d."),
        ),
        *outside(
            systems,
            0,
            MAX_RANKED_SYSTEMS,
            _("A ranking takes %(least)d to %(most)d systems besides its anchors, not %(number)d."),
        ),
    ]
    numbers = {"size": size, "anchors": anchors, "all": anchors + systems}
    if not problems and anchors + systems < size:
        cause = _("A screen shows %(size)d outputs, but the study's systems number only %(all)d.")
        problems.append(
            Problem(cause % numbers, _("Put fewer outputs on a screen, or add systems."))
        )
    elif not problems and anchors + min(systems, 1) > size:
        cause = _("With %(anchors)d anchors, a screen of %(size)d outputs has too few places.")
        problems.append(
            Problem(cause % numbers, _("Put more outputs on a screen, or use fewer anchors."))
        )
    if units < 1:
        problems.append(Problem(_("A ranking needs at least one document.")))
    return problems
