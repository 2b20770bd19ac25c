"""Who gets which trial. This is separate from what a trial asks, so protocols share it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging import design
from judging.protocols.plan import Plan, Seat, Settings, Trial, Visit
from judging.protocols.scope import Scope
from metrics.errors import InputError, Problem

MAX_ASSIGNMENTS = 1_000_000


class Allocation(ABC):
    name: str
    has_blocks = False
    # All of a topic's texts are judged together, so a study grows by topics and not by documents.
    by_topic = False
    takes_waves = True

    def check(self, scope: Scope) -> None:  # noqa: B027
        """Adds to the scope's problems whatever makes these settings impossible."""

    @abstractmethod
    def seats(self, trials: list[Trial], settings: Settings, seed: int) -> list[Seat]: ...

    @abstractmethod
    def audit(self, plan: Plan) -> list[design.Check]: ...


class GroupSettings(forms.Form):
    group_size = forms.IntegerField(
        initial=3,
        min_value=1,
        max_value=1000,
        label=gettext_lazy("Judges in each group"),
        help_text=gettext_lazy("There are as many groups as systems."),
    )


class BalancedGroups(Allocation):
    """TSC's plan: a group for each system, and each topic–system block goes to one group.

    Where trials have no topic, each whole document is one, and its segments keep their order.
    """

    name = "balanced-groups"
    has_blocks = True
    by_topic = True

    def seats(self, trials: list[Trial], settings: Settings, seed: int) -> list[Seat]:
        check_size(len(trials) * settings["group_size"])
        blocks: dict[tuple[str, str], list[int]] = {}
        for index, trial in enumerate(trials):
            blocks.setdefault(self.cell(trial), []).append(index)
        topics = list(dict.fromkeys(topic for topic, _system in blocks))
        systems = list(dict.fromkeys(system for _topic, system in blocks))
        chance = random.Random(f"text order {seed}")
        seats = []
        for group, row in enumerate(design.balanced_plan(len(topics), len(systems), seed), 1):
            own = [blocks[topics[cell.topic], systems[cell.system]] for cell in row]
            seats += [self.seat(group, own, trials, chance) for _n in range(settings["group_size"])]
        return seats

    @staticmethod
    def seat(
        group: int, blocks: Iterable[list[int]], trials: list[Trial], chance: random.Random
    ) -> Seat:
        """One member of a group, who meets each topic's texts in an order of their own."""
        visits = []
        for number, block in enumerate(blocks, 1):
            ordered = chance.sample(block, len(block)) if trials[block[0]].topic else block
            visits += [Visit(index, number, (0,)) for index in ordered]
        return Seat(group, visits)

    def audit(self, plan: Plan) -> list[design.Check]:
        of_documents = not any(trial.topic for trial in plan.trials)
        return design.audit_groups(list(self.grid(plan).values()), of_documents=of_documents)

    def grid(self, plan: Plan) -> dict[int, list[tuple[str, str]]]:
        """Each group's topic and system, block by block."""
        rows: dict[int, list[tuple[str, str]]] = {}
        for seat in plan.seats:
            shown = ((visit.block, plan.trials[visit.trial]) for visit in seat.visits)
            cells = {block: self.cell(trial) for block, trial in shown if not trial.role}
            # In a crowd, each wave has members of its own.
            known = set(rows.setdefault(seat.group, []))
            rows[seat.group] += [cell for cell in cells.values() if cell not in known]
        return dict(sorted(rows.items()))

    @staticmethod
    def cell(trial: Trial) -> tuple[str, str]:
        return trial.topic or trial.parent or trial.document, trial.items[0].system


class PanelSettings(forms.Form):
    participants = forms.IntegerField(
        initial=3, min_value=1, max_value=10_000, label=gettext_lazy("Number of judges")
    )
    judges_per_item = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=10_000,
        label=gettext_lazy("Judges for each item"),
        help_text=gettext_lazy("With two or more, their agreement can be measured."),
    )


class Panel(Allocation):
    """Each trial goes to k of the judges, with even loads and even screen places.

    With `keeps_parents`, a system's segments of one parent go to the same judges, one after
    another in the order of the trials. With `by_topic`, each topic is a block of a judge's work.
    """

    name = "panel"

    def __init__(self, *, keeps_parents: bool = False, by_topic: bool = False) -> None:
        self.keeps_parents, self.by_topic = keeps_parents, by_topic

    def check(self, scope: Scope) -> None:
        if scope.settings["judges_per_item"] > scope.settings["participants"]:
            scope.refuse(
                _(
                    "Each item needs %(judges_per_item)d different judges, "
                    "but the study has only %(participants)d."
                )
                % scope.settings,
                _("Add judges, or ask for fewer judges for each item."),
            )

    def seats(
        self,
        trials: list[Trial],
        settings: Settings,
        seed: int,
        demand: design.Demand | None = None,
    ) -> list[Seat]:
        """A `demand` takes the place of the settings' counts, and may leave a seat empty."""
        runs = self.runs(trials)
        work = self._dealt(trials, runs, settings, seed, demand)
        showings = [
            (judge, index) for judge, load in enumerate(work) for run in load for index in runs[run]
        ]
        orders = design.screen_places(
            [trials[index].systems for _judge, index in showings],
            seed,
            judges=[judge for judge, _index in showings],
        )
        seats = [Seat(judge + 1, []) for judge in range(len(work))]
        blocks: list[dict[str, int]] = [{} for _seat in seats]
        for (judge, index), order in zip(showings, orders, strict=True):
            topic = trials[index].topic if self.by_topic else ""
            block = blocks[judge].setdefault(topic, len(blocks[judge]) + 1)
            seats[judge].visits.append(Visit(index, block, tuple(order)))
        return seats

    def audit(self, plan: Plan) -> list[design.Check]:
        if any(len(trial.items) > 1 for trial in plan.trials if not trial.role):
            return design.audit_ranking(list(_showings(plan)))
        return design.audit_singles(
            list(_sights(plan)), keeps_parents=self.keeps_parents, by_topic=self.by_topic
        )

    def _dealt(
        self,
        trials: list[Trial],
        runs: list[list[int]],
        settings: Settings,
        seed: int,
        demand: design.Demand | None,
    ) -> list[list[int]]:
        """Each judge's runs, in order."""
        firsts = [trials[run[0]] for run in runs]
        wholes = [self._whole(trial) for trial in firsts]
        about: dict[str, Any] = {
            "lineups": [trial.systems for trial in firsts],
            "topics": [trial.topic for trial in firsts] if self.by_topic else None,
            "sizes": [len(run) for run in runs],
        }
        if demand:
            check_size(sum(want.judges for want in demand.wants))
            wants = [_shared_want([demand.wants[index] for index in run]) for run in runs]
            return design.meet_demand(wholes, demand._replace(wants=wants), seed, **about)
        judges, each = settings["participants"], settings["judges_per_item"]
        check_size(len(trials) * each)
        if judges > len(runs) * each:
            raise too_little_work(len(runs) * each, judges)
        return design.assign_judges(wholes, judges, each, seed, **about)

    def _whole(self, trial: Trial) -> Hashable:
        return (trial.parent,) if self.keeps_parents and trial.parent else trial.document

    def runs(self, trials: list[Trial]) -> list[list[int]]:
        """The indices of the trials that stay together."""
        runs: dict[Hashable, list[int]] = {}
        for index, trial in enumerate(trials):
            shared = (trial.parent, trial.systems, trial.topic, trial.condition)
            key = shared if self.keeps_parents and trial.parent else index
            runs.setdefault(key, []).append(index)
        return list(runs.values())


def _shared_want(wants: list[design.Want]) -> design.Want:
    if len(wants) == 1:
        return wants[0]
    barred = frozenset[int]().union(*(want.barred for want in wants))
    return design.Want(max(want.judges for want in wants), barred)


def too_little_work(count: int, judges: int) -> InputError:
    cause = _("There is work for only %(count)d of the %(judges)d judges.")
    remedy = _("Use fewer judges, or ask for more judges for each item.")
    return InputError(Problem(cause % {"count": count, "judges": judges}, remedy))


def _showings(plan: Plan) -> Iterable[design.Showing]:
    for seat, visit, trial in plan.showings():
        if not trial.role:
            systems = tuple(item.system for item in trial.arranged(visit.order))
            unit = (trial.topic, trial.document, trial.condition)
            yield design.Showing(seat, visit.trial, unit, systems)


def _sights(plan: Plan) -> Iterable[design.Sight]:
    for seat, visit, trial in plan.showings():
        if not trial.role:
            place = (trial.topic, trial.condition, trial.parent)
            yield design.Sight(seat, visit.trial, trial.document, trial.items[0].system, *place)


def check_size(assignments: int) -> None:
    if assignments > MAX_ASSIGNMENTS:
        raise InputError(
            Problem(
                _("The plan would need %(count)d answers; a study takes at most %(limit)d.")
                % {"count": assignments, "limit": MAX_ASSIGNMENTS},
                _("Use fewer judges, or a sample of the documents."),
            )
        )
