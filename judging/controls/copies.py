"""Repeats and degraded copies of real trials. Judges who get the same copy share its trial."""

import random
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from judging.controls.damage import can_damage, damaged
from judging.controls.scales import Scales, scales_of
from judging.controls.settings import DEGRADED, FILLER, REPEAT, TOLERANCE, Controls
from judging.protocols.plan import Item, Plan, Trial
from metrics.errors import InputError, Problem

if TYPE_CHECKING:
    from judging.protocols.base import Protocol

_DONORS = 10


class Copies:
    """Makes the copies. Raises InputError if the criteria do not allow a kind that is asked for."""

    def __init__(
        self, protocol: "Protocol", plan: Plan, trials: list[Trial], controls: Controls, seed: int
    ) -> None:
        self.real, self.trials, self.seed = plan.trials, trials, seed
        self.tolerance = controls.get("repeat_tolerance", TOLERANCE)
        self.made: dict[tuple[str, tuple[int, ...]], range] = {}
        self.damageable: dict[int, list[int]] = {}
        self.scales: Scales = {}
        if controls.keys() & {DEGRADED, "repeats"}:
            self.scales = scales_of(protocol.criteria_on(plan.trials[0], plan.settings))
            _check_scales(self.scales, controls)

    def checks_in(self, kind: str, run: tuple[int, ...]) -> int:
        return sum(kind == REPEAT or bool(self._damageable(index)) for index in run)

    def of(self, kind: str, run: tuple[int, ...]) -> range:
        """The indices of the copy of a run of real trials, which is added to `trials` if new."""
        if (kind, run) not in self.made:
            self.made[kind, run] = range(len(self.trials), len(self.trials) + len(run))
            self.trials += map(self._repeat, run) if kind == REPEAT else self._degraded_run(run)
        return self.made[kind, run]

    def _damageable(self, index: int) -> list[int]:
        if index not in self.damageable:
            items = self.real[index].items
            self.damageable[index] = [n for n, item in enumerate(items) if can_damage(item.text)]
        return self.damageable[index]

    def _as(self, role: str, trial: Trial, **control: Any) -> Trial:
        secret = trial.secret | {"control": {"scales": self.scales, **control}}
        return replace(trial, role=role, secret=secret)

    def _repeat(self, index: int) -> Trial:
        return self._as(REPEAT, self.real[index], original=index + 1, tolerance=self.tolerance)

    def _degraded_run(self, run: tuple[int, ...]) -> list[Trial]:
        """Degrades a run of segments. Each has the same damage where it is shown as a neighbour."""
        texts: dict[str, str] = {}
        copies = [self._degraded(index, texts) for index in run]
        return [replace(each, context=_with_outputs(each.context, texts)) for each in copies]

    def _degraded(self, index: int, texts: dict[str, str]) -> Trial:
        """Among several outputs, the copy takes the place of another, beside the intact one."""
        trial, chance = self.real[index], random.Random(f"damage {self.seed} {index}")
        if not self._damageable(index):
            return self._as(FILLER, trial, expect=[])
        intact = chance.choice(self._damageable(index))
        others = [n for n in range(len(trial.items)) if n != intact]
        place = chance.choice(others or [intact])
        drawn = chance.sample(self.real, min(len(self.real), _DONORS))
        donors = [other.items[0].text for other in drawn if other.document != trial.document]
        system, text = trial.items[intact]
        copy = Item(f"{system} (degraded)", texts.setdefault(text, damaged(text, donors, chance)))
        items = tuple(copy if n == place else item for n, item in enumerate(trial.items))
        original = {} if others else {"original": index + 1}
        shown = replace(trial, items=items)
        return self._as(DEGRADED, shown, intact=intact, damaged=place, **original)


def _with_outputs(context: Any, texts: dict[str, str]) -> Any:
    """The context with other texts for its neighbours' outputs."""
    if isinstance(context, list):
        return [_with_outputs(each, texts) for each in context]
    if not isinstance(context, dict):
        return context
    return {
        key: texts.get(value, value) if key == "output" else _with_outputs(value, texts)
        for key, value in context.items()
    }


def _check_scales(scales: Scales, controls: Controls) -> None:
    causes = []
    if DEGRADED in controls and not any(s["sign"] and s["parts"] == 1 for s in scales.values()):
        causes.append(
            _("Degraded copies need a protocol in which judges say how good an output is.")
        )
    if "repeats" in controls and not any(scale["closed"] for scale in scales.values()):
        causes.append(_("Repeats need answers on a scale, and this protocol's are free."))
    if causes:
        raise InputError(*(Problem(each, _("Use another kind of check.")) for each in causes))
