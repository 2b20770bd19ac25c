"""Hiding checks among one judge's trials, whose own order, blocks and screen places stay."""

import random
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from judging.protocols.controls.damage import can_damage, damaged
from judging.protocols.controls.probing import Probe, Scales
from judging.protocols.controls.settings import (
    DEGRADED,
    KNOWN,
    REPEAT,
    TOLERANCE,
    Controls,
    item_name,
)
from judging.protocols.plan import Item, Plan, Seat, Trial, Visit
from metrics.errors import InputError, Problem

if TYPE_CHECKING:
    from judging.protocols.base import Protocol

# Trials between a copy and its original, so that it is less well remembered.
_DISTANCE = 5
_DONORS = 10


class Spreader:
    """Adds to `trials` the copies that it makes. Judges who get the same copy share its trial."""

    def __init__(
        self, rules: "Protocol", plan: Plan, trials: list[Trial], controls: Controls, seed: int
    ) -> None:
        self.rules, self.real, self.trials, self.seed = rules, plan.trials, trials, seed
        self.known = [index for index, trial in enumerate(trials) if trial.role == KNOWN]
        self.counts = {DEGRADED: controls.get(DEGRADED, 0), REPEAT: controls.get("repeats", 0)}
        self.tolerance = controls.get("repeat_tolerance", TOLERANCE)
        self.copies: dict[tuple[str, int], int] = {}
        self.damageable: dict[int, list[int]] = {}
        self.unseen = set(self.known)
        self.scales: Scales = {}
        if any(self.counts.values()):
            self.scales = Probe(rules, plan.settings, plan.trials[0]).scales()
            self._check_scales()

    def seat(self, seat: Seat, number: int) -> Seat:
        """The work is cut into even stretches, and each gets one check, of a kind drawn by lot."""
        chance, visits = random.Random(f"checks {self.seed} {number}"), seat.visits
        wanted: list[str | int] = [kind for kind, n in self.counts.items() for _copy in range(n)]
        wanted += self.known
        chance.shuffle(wanted)
        blocks = defaultdict(list)
        for place, visit in enumerate(visits):
            blocks[visit.block].append(place)
        unused = {kind: self._sources(kind, visits) for kind in self.counts}
        # Short work cannot spare the whole distance, or every copy would come at its end.
        distance = max(1, min(_DISTANCE, len(visits) // len(blocks) // 4))
        after, copied = defaultdict(list), set[int]()
        for stretch, check in enumerate(wanted):
            aim = int((stretch + chance.random()) / len(wanted) * len(visits))
            if isinstance(check, str):
                fresh = [place for place in unused[check] if place not in copied]
                source = self._source(fresh or unused[check], aim, distance, visits, chance)
                unused[check].remove(source)
                copied.add(source)
                index = self._copy(check, visits[source].trial)
                block = blocks[visits[source].block]
                places = [p for p in block if p >= min(source + distance, block[-1])]
            else:
                index, places = check, self._hosts(self.trials[check], visits, blocks)
            if places:
                self.unseen.discard(index)
                place = min(self._seams(places, visits), key=lambda place: abs(place - aim))
                size = len(self.trials[index].items)
                order = tuple(chance.sample(range(size), size))
                after[place].append(Visit(index, visits[place].block, order))
        spread = [each for place, visit in enumerate(visits) for each in (visit, *after[place])]
        return Seat(seat.group, spread)

    def check_all_seen(self) -> None:
        if self.unseen:
            cause = _("%(item)s fits into no judge's work, where it would stand out.")
            remedy = _("Give it a topic of the study. A block about one document takes none.")
            numbers = sorted(self.trials[i].secret["control"]["number"] for i in self.unseen)
            names = (item_name(KNOWN, number) for number in numbers)
            raise InputError(*(Problem(cause % {"item": name}, remedy) for name in names))

    def _check_scales(self) -> None:
        causes = []
        if self.counts[DEGRADED] and not any(
            scale["sign"] and scale["parts"] == 1 for scale in self.scales.values()
        ):
            causes.append(
                _("Degraded copies need a protocol in which judges say how good an output is.")
            )
        if self.counts[REPEAT] and not any(scale["closed"] for scale in self.scales.values()):
            causes.append(_("Repeats need answers on a scale, and this protocol's are free."))
        if causes:
            raise InputError(*(Problem(each, _("Use another kind of check.")) for each in causes))

    def _sources(self, kind: str, visits: list[Visit]) -> list[int]:
        """The places of the trials that can be copied, with room for another before the copy."""
        if not self.counts[kind]:
            return []
        places = [
            place
            for place, (visit, following) in enumerate(pairwise(visits))
            if visit.block == following.block and (kind == REPEAT or self._damageable(visit.trial))
        ]
        if len(places) < self.counts[kind]:
            cause = _("A judge has only %(count)d screens that can be repeated in their block.")
            if kind == DEGRADED:
                cause = _("A judge has only %(count)d screens with an output fit to degrade.")
            remedy = _("Ask for fewer checks, or give each judge more work.")
            raise InputError(Problem(cause % {"count": len(places)}, remedy))
        return places

    def _source(
        self, places: list[int], aim: int, distance: int, visits: list[Visit], chance: random.Random
    ) -> int:
        """The original comes first, so that the copy cannot sway an answer that counts."""
        block = [place for place in places if visits[place].block == visits[aim].block]
        early = [place for place in block if place <= aim - distance]
        return chance.choice(early or (block or places)[:distance])

    def _hosts(self, known: Trial, visits: list[Visit], blocks: dict[int, list[int]]) -> list[int]:
        if self.rules.allocation.has_blocks and not known.topic:
            return []
        return [
            place
            for places in blocks.values()
            if any(self.real[visits[place].trial].topic == known.topic for place in places)
            for place in places
        ]

    def _seams(self, places: list[int], visits: list[Visit]) -> list[int]:
        """Where a check does not break into one parent's segments, if there is such a place."""

        def parent(place: int) -> str:
            return self.real[visits[place].trial].parent if place < len(visits) else ""

        return [p for p in places if not parent(p) or parent(p) != parent(p + 1)] or places

    def _damageable(self, index: int) -> list[int]:
        if index not in self.damageable:
            items = self.real[index].items
            self.damageable[index] = [n for n, item in enumerate(items) if can_damage(item.text)]
        return self.damageable[index]

    def _copy(self, kind: str, index: int) -> int:
        if (kind, index) not in self.copies:
            trial = self.real[index]
            control: dict[str, Any] = {"scales": self.scales, "original": index + 1}
            if kind == REPEAT:
                control["tolerance"] = self.tolerance
            else:
                trial = self._degraded(index, control)
            self.copies[kind, index] = len(self.trials)
            self.trials.append(
                replace(trial, role=kind, secret=trial.secret | {"control": control})
            )
        return self.copies[kind, index]

    def _degraded(self, index: int, control: dict[str, Any]) -> Trial:
        """Among several outputs, the copy takes the place of another, beside the intact one."""
        trial, chance = self.real[index], random.Random(f"damage {self.seed} {index}")
        intact = chance.choice(self._damageable(index))
        others = [n for n in range(len(trial.items)) if n != intact]
        control |= {"intact": intact, "damaged": chance.choice(others or [intact])}
        if others:
            del control["original"]
        drawn = chance.sample(self.real, min(len(self.real), _DONORS))
        donors = [other.items[0].text for other in drawn if other.document != trial.document]
        system, text = trial.items[intact]
        copy = Item(f"{system} (degraded)", damaged(text, donors, chance))
        items = (copy if n == control["damaged"] else item for n, item in enumerate(trial.items))
        return replace(trial, items=tuple(items))
