"""The screens of a study of error spans, and who sees them.

A screen has a column for each of its systems, and one segment or a whole document's.
"""

from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from judging import design
from judging.design import panel_checks
from judging.protocols.allocation import Panel, check_size
from judging.protocols.builtin.spans.prefilling import Prefilling
from judging.protocols.eligibility import systems_of
from judging.protocols.plan import AROUND, Plan, Seat, Settings, Trial, Visit
from judging.protocols.rows import in_every_row, joined, lineup_of, rows_of, width_of
from judging.protocols.scope import Scope
from judging.protocols.surroundings import Surroundings
from judging.protocols.units import Unit, trial_of, units_of

# A longer document takes several screens, which keeps a page light and unsaved work short.
MOST_OUTPUTS = 40
MOST_CHARACTERS = 20_000


def plan_screens(scope: Scope) -> list[Trial]:
    settings, systems, units = scope.settings, systems_of(scope), units_of(scope)
    check_size(len(units) * len(systems) * settings["judges_per_item"])
    segments = _Segments(scope)
    if not segments.surroundings.segments:
        settings["context"] = 0
        settings.pop("whole_document", None)
    if settings.keys() & {"size", "whole_document"}:
        trials = _by_document(scope, units, systems, segments)
    else:
        trials = [segments.trial(unit, [system]) for unit in units for system in systems]
    segments.prefilling.check()
    return trials


def _by_document(
    scope: Scope, units: list[Unit], systems: list[str], segments: "_Segments"
) -> list[Trial]:
    documents: dict[Hashable, list[Unit]] = {}
    for unit in units:
        parent = scope.corpus.documents[unit.document].parent
        whole = (parent, unit.topic, unit.condition, True) if parent else unit
        documents.setdefault(whole, []).append(unit)
    wholes, trials = list(documents.values()), list[Trial]()
    for number, lineup in _lineups(scope, len(wholes), systems):
        rows = [segments.trial(unit, lineup) for unit in wholes[number]]
        trials += map(joined, _parts(rows)) if "whole_document" in scope.settings else rows
    return trials


def _lineups(scope: Scope, wholes: int, systems: list[str]) -> list[tuple[int, list[str]]]:
    """The systems that stand together, throughout a document."""
    size = scope.settings.get("size", 1)
    if size == 1:
        return [(number, [system]) for number in range(wholes) for system in systems]
    if len(systems) < size:
        scope.refuse(
            _("A screen shows %(size)d outputs, but the study has only %(count)d systems.")
            % {"size": size, "count": len(systems)},
            _("Put fewer outputs on a screen, or add systems."),
        )
    scope.check()
    lineups = design.ranking_trials(wholes, 0, len(systems), size, scope.seed)
    return [(each.unit, [systems[n] for n in each.outputs]) for each in lineups]


def _parts(rows: list[Trial]) -> Iterator[list[Trial]]:
    part: list[Trial] = []
    characters = 0
    for row in rows:
        size = len(row.context["source"]["text"]) + sum(len(item.text) for item in row.items)
        is_full = (len(part) + 1) * len(row.items) > MOST_OUTPUTS
        if part and (is_full or characters + size > MOST_CHARACTERS):
            yield part
            part, characters = [], 0
        part.append(row)
        characters += size
    yield part


class _Segments:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.prefilling = scope, Prefilling(scope)
        self.surroundings = Surroundings(scope.corpus, scope.settings["context"])

    def trial(self, unit: Unit, systems: list[str]) -> Trial:
        scope = self.scope
        items = [scope.item(system, *unit) for system in systems]
        context = scope.source_context(unit.document) | self.prefilling.context(unit, items)
        trial = trial_of(scope, unit, items, context)
        trial.context.update(self._neighbours(unit, trial))
        return trial

    def _neighbours(self, unit: Unit, trial: Trial) -> dict[str, Any]:
        first, *others = found = [self.surroundings.context(each, unit) for each in trial.systems]
        if not (first and others):
            return first
        around = trial.context.get(AROUND) or [{}] * len(found)
        sides = [{side: each[side] for side in ("before", "after")} for each in found]
        return {
            "segment": first["segment"],
            AROUND: [known | more for known, more in zip(around, sides, strict=True)],
        }


class ScreenPanel(Panel):
    """Deals documents by their segments, and keeps each system in one column throughout."""

    def __init__(self) -> None:
        super().__init__(keeps_parents=True)

    def seats(
        self,
        trials: list[Trial],
        settings: Settings,
        seed: int,
        demand: design.Demand | None = None,
    ) -> list[Seat]:
        if all(len(trial.items) == 1 for trial in trials):
            return super().seats(trials, settings, seed, demand)
        rows, screens = _unfolded(trials)
        if demand:
            demand = demand._replace(wants=[demand.wants[screen] for screen in screens])
        dealt = [
            Seat(seat.group, [Visit(n, 1, ()) for n in _once_each(screens, seat)])
            for seat in super().seats(rows, settings, seed, demand)
        ]
        runs = list(_runs(trials, dealt))
        orders = design.screen_places(
            [lineup_of(trials[run[0].trial]) for _judge, run in runs],
            seed,
            judges=[judge for judge, _run in runs],
        )
        seats = [Seat(seat.group, []) for seat in dealt]
        for (judge, run), columns in zip(runs, orders, strict=True):
            seats[judge].visits.extend(
                visit._replace(order=in_every_row(trials[visit.trial], columns)) for visit in run
            )
        return seats

    def audit(self, plan: Plan) -> list[design.Check]:
        trials = plan.trials
        seats = [
            Seat(seat.group, [visit for visit in seat.visits if not trials[visit.trial].role])
            for seat in plan.seats
        ]
        if width_of(trials[0]) == 1:
            return super().audit(_by_segment(Plan(plan.settings, trials, seats)))
        documents, segments = [], []
        longest = 1
        for judge, run in _runs(trials, seats):
            first, order = trials[run[0].trial], run[0].order
            unit = (first.topic, first.parent, "" if first.parent else first.document)
            columns = tuple(first.systems[index] for index in order[: width_of(first)])
            documents.append(design.Showing(judge, run[0].trial, (*unit, first.condition), columns))
            size = sum(len(visit.order) for visit in run) // len(columns)
            segments += [documents[-1]] * size
            longest = max(longest, size)
        loads = panel_checks.loads(segments, longest)
        return [loads if c.name == loads.name else c for c in design.audit_ranking(documents)]


def _unfolded(trials: list[Trial]) -> tuple[list[Trial], list[int]]:
    """A trial for each segment, and the index of the screen that each is on."""
    found = [(row, index) for index, trial in enumerate(trials) for row in rows_of(trial)]
    return [row for row, _index in found], [index for _row, index in found]


def _once_each(screens: list[int], seat: Seat) -> list[int]:
    return list(dict.fromkeys(screens[visit.trial] for visit in seat.visits))


def _by_segment(plan: Plan) -> Plan:
    rows, screens = _unfolded(plan.trials)
    own = {screen: list(each) for screen, each in groupby(range(len(rows)), screens.__getitem__)}
    seats = [
        Seat(seat.group, [Visit(row, v.block, (0,)) for v in seat.visits for row in own[v.trial]])
        for seat in plan.seats
    ]
    return Plan(plan.settings, rows, seats)


def _runs(trials: list[Trial], seats: list[Seat]) -> Iterator[tuple[int, list[Visit]]]:
    """Each judge's index with each stretch of their screens that shows one document."""

    def whole(visit: Visit) -> Hashable:
        trial = trials[visit.trial]
        shared = (trial.parent, lineup_of(trial), trial.topic, trial.condition)
        return shared if trial.parent else visit.trial

    for judge, seat in enumerate(seats):
        for _whole, run in groupby(seat.visits, whole):
            yield judge, list(run)
