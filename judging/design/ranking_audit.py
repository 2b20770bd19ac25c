"""Recounting a ranking plan. Nothing here relies on how the plan was made."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple

from judging.design.checks import Check, Span
from metrics.errors import InputError
from metrics.i18n import gettext as _

# Overlap costs the square of a trial's judges to count, and beyond this it is plentiful.
LARGEST_COMPARED_PANEL = 100


class Showing(NamedTuple):
    """One judge's trial, with its systems in screen order. `trial` is unique in the study."""

    participant: Hashable
    trial: Hashable
    unit: Hashable
    systems: Sequence[Hashable]


def audit_ranking(showings: Sequence[Showing]) -> list[Check]:
    """Which properties hold in a plan. A system that is in every trial counts as an anchor."""
    if not showings:
        raise InputError(_("The plan is empty."))
    by_trial = defaultdict(list)
    for showing in showings:
        by_trial[showing.trial].append(showing)
    trials = [each[0] for each in by_trial.values()]
    panels = [[showing.participant for showing in each] for each in by_trial.values()]
    appearances = Counter(system for trial in trials for system in set(trial.systems))
    others = {system for system, count in appearances.items() if count < len(trials)}
    loads = Counter(showing.participant for showing in showings)
    turns = [[system for system in trial.systems if system in others] for trial in trials]

    checks = [
        _lineups(list(by_trial.values())),
        _judges_per_item(panels),
        _within(
            "loads",
            _("Each judge has the same number of trials, to within one."),
            Span.of(loads.values()),
            required=True,
        ),
        _each_within(
            "places",
            _("Each system is in each screen place equally often, to within one."),
            _places(showings, by_judge=False),
            required=True,
        ),
        _coverage(trials, len(appearances), anchors=len(appearances) - len(others)),
        _within(
            "turns",
            _("Anchors aside, each system is in the same number of trials, to within one."),
            Span.of([appearances[system] for system in others or appearances]),
        ),
        _within(
            "pairs",
            _("Anchors aside, every two systems meet equally often, to within two."),
            _meetings(turns),
            tolerance=2,
        ),
        _each_within(
            "places_by_judge",
            _("Each judge sees each system in each screen place equally often, to within one."),
            _places(showings, by_judge=True),
        ),
        _each_within(
            "systems_by_judge",
            _("The judges see each system equally often, to within two."),
            _systems_by_judge(showings, len(loads)),
            tolerance=2,
        ),
    ]
    if max(map(len, panels)) <= LARGEST_COMPARED_PANEL:
        statement = _("Every two judges share the same number of trials, to within two.")
        checks.append(_within("overlap", statement, _meetings(panels), tolerance=2))
    return checks


def _within(
    name: str, statement: str, span: Span, tolerance: int = 1, required: bool = False
) -> Check:
    return Check(name, statement, span.width <= tolerance, required, span.detail)


def _each_within(
    name: str, statement: str, spans: list[Span], tolerance: int = 1, required: bool = False
) -> Check:
    """For counts that are compared only among themselves, such as those of one system."""
    worst = max(spans, key=lambda span: span.width, default=Span(0, 0))
    if worst.width:
        detail = _("In the least even case, counts run from %(least)d to %(most)d.")
        detail %= worst._asdict()
    else:
        detail = _("The balance is exact.")
    return Check(name, statement, worst.width <= tolerance, required, detail)


def _lineups(by_trial: list[list[Showing]]) -> Check:
    faulty = sum(
        len({(showing.unit, frozenset(showing.systems)) for showing in showings}) > 1
        or any(len(set(showing.systems)) < len(showing.systems) for showing in showings)
        for showings in by_trial
    )
    return Check(
        "lineups",
        _("A trial shows each of its systems once, and the same outputs to all its judges."),
        faulty == 0,
        True,
        _("Trials that do not: %(count)d.") % {"count": faulty},
    )


def _judges_per_item(panels: list[list[Hashable]]) -> Check:
    span = Span.of([len(set(panel)) for panel in panels])
    repeats = sum(len(panel) - len(set(panel)) for panel in panels)
    return Check(
        "judges_per_item",
        _("Each trial goes to the same number of judges, and to none of them twice."),
        span.width == 0 and repeats == 0,
        True,
        _("Repeated showings: %(count)d.") % {"count": repeats} if repeats else span.detail,
    )


def _places(showings: Sequence[Showing], by_judge: bool) -> list[Span]:
    """How often each system is in the different places, among screens of one size."""
    counts: dict[Hashable, list[int]] = {}
    for showing in showings:
        size = len(showing.systems)
        judge = showing.participant if by_judge else None
        for place, system in enumerate(showing.systems):
            counts.setdefault((judge, system, size), [0] * size)[place] += 1
    return [Span.of(places) for places in counts.values()]


def _coverage(trials: list[Showing], systems: int, anchors: int) -> Check:
    shown: dict[Hashable, set[Hashable]] = defaultdict(set)
    free_places: Counter[Hashable] = Counter()
    for trial in trials:
        shown[trial.unit].update(trial.systems)
        free_places[trial.unit] += len(trial.systems) - anchors
    missing = sum(systems - len(each) for each in shown.values())
    # Without anchors, a study may ask for too few trials to show every system on every document.
    has_room = max(free_places.values()) >= systems - anchors
    return Check(
        "coverage",
        _("Every system is ranked on every document, under every condition."),
        missing == 0,
        has_room,
        _("Outputs never shown: %(count)d.") % {"count": missing},
    )


def _systems_by_judge(showings: Sequence[Showing], judges: int) -> list[Span]:
    seen: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for showing in showings:
        for system in showing.systems:
            seen[system][showing.participant] += 1
    return [Span.of(counts.values(), judges) for counts in seen.values()]


def _meetings(companies: list[list[Hashable]]) -> Span:
    """How often two systems, or two judges, are in one trial."""
    by_member = defaultdict(list)
    for company in companies:
        for member in company:
            by_member[member].append(company)
    extremes: list[int] = []
    for member, own in by_member.items():
        met = Counter(chain.from_iterable(own))
        del met[member]
        extremes += Span.of(met.values(), len(by_member) - 1)
    return Span.of(extremes)
