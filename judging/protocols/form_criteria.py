"""The criteria of a protocol that declares none, read from the fields of its answer form."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django import forms

from judging.protocols.cells import Cell, Values, is_number
from judging.protocols.criteria import HIGHER, LOWER, NEITHER, Choice, Criterion, Part, Type


def form_criteria(
    fields: Mapping[str, forms.Field], answer: Callable[[dict[str, Any]], Values], analysis: str
) -> list[Criterion]:
    """`answer` gives the values of what is posted, and none if the form refuses it.

    Each option of each field is posted, since a value need not be the word that stands for it.
    """
    options = {name: own for name, field in fields.items() if (own := _options(field))}
    free = {name: _filler(field) for name, field in fields.items() if field.required}
    first, last = (free | {name: [*own][end] for name, own in options.items()} for end in (0, -1))
    # A form of ranks accepts only answers that differ.
    in_turn = {name: [*own][n % len(own)] for n, (name, own) in enumerate(options.items())}
    answers = [answer(first), answer(last), answer(free | in_turn)]
    parts: dict[Cell, Part] = {}
    bounded, sliding = set(), set()
    for name, labels in options.items():
        tried = {word: values for word in labels if (values := answer(first | {name: word}))}
        answers += tried.values()
        moved = [c for c in answers[0] if len({str(v.get(c)) for v in tried.values()}) > 1]
        bounded |= {cell.criterion for cell in moved}
        if isinstance(fields[name], forms.IntegerField):
            sliding |= {cell.criterion for cell in moved}
        elif len(moved) == 1:
            choices = (Choice(v.get(moved[0]), word, labels[word]) for word, v in tried.items())
            parts[moved[0]] = Part(str(fields[name].label or ""), tuple(choices))

    direction = _direction(analysis)
    seen = [(cell, value) for values in answers for cell, value in values.items()]
    criteria = []
    for name in dict.fromkeys(cell.criterion for cell, _value in seen):
        given = {value for cell, value in seen if cell.criterion == name} - {None}
        count = max(cell.part for cell, _value in seen if cell.criterion == name)
        asked = tuple(parts.get(Cell(0, name, n), Part()) for n in range(1, count + 1))
        criterion = Criterion(name, Type.AMOUNT, label=asked[0].question, direction=direction)
        if name in sliding and all(map(is_number, given)):
            criterion = replace(criterion, type=Type.SLIDER, low=min(given), high=max(given))
        elif name in bounded or options.keys() == fields.keys():
            listed = tuple(each for each in asked[0].choices if each.value is not None)
            others = sorted(given - {each.value for each in listed})
            listed += tuple(Choice(value, str(value)) for value in others)
            criterion = replace(criterion, type=Type.CHOICE, choices=listed)
        criteria.append(replace(criterion, parts=asked) if count > 1 else criterion)
    return criteria


@functools.cache
def _direction(analysis: str) -> int:
    """The better values are those that the analysis's main measure takes to be better."""
    import pandas as pd

    from metrics.human import analyze
    from metrics.human.protocols import find_protocol

    empty = analyze(pd.DataFrame(columns=find_protocol(analysis).required), analysis)
    if not empty.compares_systems:
        return NEITHER
    return HIGHER if empty.primary.higher_is_better else LOWER


def _filler(field: Any) -> Any:
    """Something that a required field accepts, for one that has no options to try."""
    if isinstance(field, forms.MultipleChoiceField):
        return [word for word, _label in field.widget.choices][:1]
    return getattr(field, "min_value", None) or "1" * (getattr(field, "min_length", None) or 1)


def _options(field: Any) -> dict[str, str]:
    """The words that a field can post, with their labels. A number has its two ends."""
    if isinstance(field, forms.BooleanField):
        return {"true": "", "false": ""}
    if hasattr(field, "choices") and not isinstance(field, forms.MultipleChoiceField):
        return {str(word): str(label) for word, label in field.choices if word not in ("", None)}
    ends = [getattr(field, name, None) for name in ("min_value", "max_value")]
    return {} if None in ends else dict.fromkeys(map(str, ends), "")
