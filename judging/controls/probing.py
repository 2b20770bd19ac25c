"""What a protocol's answers can be, found by filling in its form. So it need declare nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from django import forms

from judging.protocols.plan import Payload, Settings, Trial
from judging.protocols.simulation import SimulatedJudge

if TYPE_CHECKING:
    from judging.protocols.base import Protocol

_DRAWS = 12
# In standard deviations of a simulated judge's view: past either end of any scale.
_EXTREME = 8.0


class Cell(NamedTuple):
    """`output` is an index of the trial's items. `part` counts, from 1, those otherwise alike."""

    output: int
    criterion: str
    part: int


Values = dict[Cell, Any]


class Scale(TypedDict):
    """One criterion's answers. It is frozen with the trials, so it holds only what JSON can."""

    # Of the numbers seen; None where the answers are words.
    low: float | None
    high: float | None
    # Whether the form allows nothing outside those numbers.
    closed: bool
    # All that there are, where the judge picks from a list.
    values: list[Any]
    # 1 where a better output gets a higher value, -1 where a lower one, and 0 where neither.
    sign: int
    # How many answers an output gets on it, as one for each key point.
    parts: int


Scales = dict[str, Scale]


class Question(NamedTuple):
    """The field that one cell comes from. `choices` holds [value, posted text, label] for each."""

    label: str
    choices: list[list[Any]]


class _Partisan(SimulatedJudge):
    """Finds one system's output as good as can be, or as bad, and the others the opposite."""

    def __init__(self, draw: int, system: str, liking: float) -> None:
        super().__init__("probe", draw)
        self.system, self.liking = system, liking

    def quality(self, system: str, trial: Trial, criterion: str = "") -> float:
        bias = self.liking if system == self.system else -self.liking
        return super().quality(system, trial, criterion) + bias


def values_of(
    rules: "Protocol",
    settings: Settings,
    trial: Trial,
    order: Sequence[int],
    payload: Payload,
    version: int | None = None,
) -> Values:
    """An answer's observations, by output and not by place on the screen."""
    parts: dict[tuple[int, str], int] = defaultdict(int)
    values = {}
    for given in rules.observations(payload, version or rules.version):
        output = order[given.place]
        done = rules.completed(given, trial, trial.items[output], settings)
        parts[output, done.criterion] += 1
        values[Cell(output, done.criterion, parts[output, done.criterion])] = done.value
    return values


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)


class Probe:
    """Tries many answers to one trial."""

    def __init__(self, rules: "Protocol", settings: Settings, trial: Trial) -> None:
        self.rules, self.settings, self.trial = rules, settings, trial
        self.order = range(len(trial.items))
        self.fields = rules.form(None, settings, trial, self.order).fields
        self.liked, self.disliked = (
            [self._values(self._post(draw, liking)) for draw in range(_DRAWS)]
            for liking in (_EXTREME, -_EXTREME)
        )
        self.usual = self._post(0, 0)
        self.options = {name: own for name, f in self.fields.items() if (own := _options(f))}
        # Every field at its first option, then every field at its second, and so on.
        self.swept = [
            self._with(
                {name: own[min(step, len(own) - 1)][0] for name, own in self.options.items()}
            )
            for step in range(max(map(len, self.options.values()), default=0))
        ]
        self.answers = [*self.liked, *self.disliked, *self.swept]
        self.cells = list(dict.fromkeys(cell for values in self.answers for cell in values))

    def scales(self) -> Scales:
        return {name: self._scale(name) for name in dict.fromkeys(c.criterion for c in self.cells)}

    def _scale(self, criterion: str) -> Scale:
        seen = _given(self.answers, criterion)
        numbers = [value for value in seen if is_number(value)]
        swept = _given(self.swept, criterion)
        closed = len(set(map(str, swept))) > 1 or len(self.options) == len(self.fields)
        is_list = all(isinstance(self.fields[name], forms.ChoiceField) for name in self.options)
        liked, disliked = (
            [value for value in _given(answers, criterion, output=0) if is_number(value)]
            for answers in (self.liked, self.disliked)
        )
        gap = fmean(liked) - fmean(disliked) if liked and disliked else 0
        return Scale(
            low=min(numbers, default=None),
            high=max(numbers, default=None),
            closed=closed,
            values=sorted(set(numbers) or set(map(str, seen))) if closed and is_list else [],
            sign=(gap > 0) - (gap < 0) if self.rules.compares_systems else 0,
            parts=max(cell.part for cell in self.cells if cell.criterion == criterion),
        )

    def questions(self) -> dict[Cell, Question]:
        """For the cells that one field alone decides, as a rating's does and a rank's does not."""
        found = {}
        for name, options in self.options.items():
            tried = [self._with({name: posted}) for posted, _label in options]
            cells = [cell for cell in self.cells if len({str(v.get(cell)) for v in tried}) > 1]
            if len(cells) == 1 and all(tried):
                choices = [[v[cells[0]], *each] for v, each in zip(tried, options, strict=True)]
                found[cells[0]] = Question(str(self.fields[name].label or ""), choices)
        return found

    def _with(self, changes: Mapping[str, str]) -> Values:
        return self._values(self.usual | dict(changes))

    def _post(self, draw: int, liking: float) -> dict[str, Any]:
        judge = _Partisan(draw, self.trial.items[0].system, liking)
        return self.rules.simulate(judge, self.trial, list(self.trial.items), self.settings)

    def _values(self, data: Mapping[str, Any]) -> Values:
        form = self.rules.form(data, self.settings, self.trial, self.order)
        if not form.is_valid():
            return {}
        return values_of(self.rules, self.settings, self.trial, self.order, form.payload())


def _options(field: forms.Field) -> list[tuple[str, str]]:
    """A choice's values and labels, or the two ends of a number."""
    if isinstance(field, forms.ChoiceField) and not isinstance(field, forms.MultipleChoiceField):
        choices: Any = field.choices
        return [(str(value), str(label)) for value, label in choices if value not in ("", None)]
    ends = [getattr(field, name, None) for name in ("min_value", "max_value")]
    return [] if None in ends else [(str(end), "") for end in ends]


def _given(answers: list[Values], criterion: str, output: int | None = None) -> list[Any]:
    return [
        value
        for values in answers
        for cell, value in values.items()
        if cell.criterion == criterion and output in (None, cell.output) and value is not None
    ]
