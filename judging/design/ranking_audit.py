"""Recounting a ranking plan. Nothing here relies on how the plan was made."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from judging.design import panel_checks
from judging.design.checks import Check, Span
from judging.design.panel_checks import Showing, each_within, meetings, within
from metrics.i18n import gettext as _


def audit_ranking(showings: Sequence[Showing]) -> list[Check]:
    """Which properties hold in a plan.

    A system that is in every trial counts as an anchor, unless all of them are.
    """
    by_trial = panel_checks.by_trial(showings)
    trials = [each[0] for each in by_trial]
    panels = [[showing.participant for showing in each] for each in by_trial]
    appearances = Counter(system for trial in trials for system in set(trial.systems))
    others = {system for system, count in appearances.items() if count < len(trials)}
    others = others or set(appearances)
    turns = [[system for system in trial.systems if system in others] for trial in trials]

    return [
        _lineups(by_trial),
        panel_checks.judges_per_item(panels),
        panel_checks.loads(showings),
        each_within(
            "places",
            _("Each system is in each screen place equally often, to within one."),
            _places(showings, by_judge=False),
            required=True,
        ),
        _coverage(trials, len(appearances), anchors=len(appearances) - len(others)),
        within(
            "turns",
            _("Anchors aside, each system is on the same number of screens, to within one."),
            Span.of([appearances[system] for system in others]),
        ),
        *_pairs(turns),
        each_within(
            "places_by_judge",
            _("Each judge sees each system in each screen place equally often, to within one."),
            _places(showings, by_judge=True),
        ),
        panel_checks.systems_by_judge(showings),
        *panel_checks.overlap(panels),
    ]


def _pairs(turns: list[list[Hashable]]) -> list[Check]:
    """No check where the anchors leave one place, so that no two other systems can meet."""
    if max(map(len, turns)) < 2:
        return []
    statement = _("Anchors aside, every two systems meet equally often, to within two.")
    return [within("pairs", statement, meetings(turns), tolerance=2)]


def _lineups(by_trial: list[list[Showing]]) -> Check:
    faulty = sum(
        len({(showing.unit, frozenset(showing.systems)) for showing in showings}) > 1
        or any(len(set(showing.systems)) < len(showing.systems) for showing in showings)
        for showings in by_trial
    )
    return Check(
        "lineups",
        _("A screen shows each of its systems once, and the same outputs to all its judges."),
        faulty == 0,
        True,
        _("Screens that do not: %(count)d.") % {"count": faulty},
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
