"""A criterion: one thing that a protocol finds out about an output, and the answers it can have."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from django import forms
from django.utils.translation import gettext as _

from judging.protocols.cells import is_number

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise

HIGHER, LOWER, NEITHER = 1, -1, 0


class Type(StrEnum):
    # One of the whole numbers from `low` to `high`, each with a button.
    SCALE = "scale"
    # A whole number from `low` to `high`, on a line.
    SLIDER = "slider"
    # 1 for yes and 0 for no.
    YES_NO = "yes-no"
    # One of the criterion's `choices`.
    CHOICE = "choice"
    # A place among the outputs on the screen, from `low` to `high`.
    RANK = "rank"
    # A quantity with no fixed ends, which is worked out from the judge's work, as a length is.
    AMOUNT = "amount"


class Choice(NamedTuple):
    """An answer: its value in the answers table, the word that the page posts, and its label."""

    value: Any
    word: str
    label: "_StrOrPromise" = ""


class Part(NamedTuple):
    """One of several answers that an output gets on one criterion, such as for each key point."""

    question: str = ""
    # Only where they differ from the criterion's.
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class Criterion:
    """For example, `Criterion("fluency", Type.SCALE, "Is it fluent?", low=1, high=7)`."""

    # As in the `criterion` column of the answers table.
    name: str
    type: Type
    question: "_StrOrPromise" = ""
    # A short heading. Leave it empty where the protocol's analysis names the criterion.
    label: "_StrOrPromise" = ""
    low: int = 0
    high: int = 1
    # Two or more, spread evenly from `low` to `high`: for the two ends, say, or for each point.
    labels: "tuple[_StrOrPromise, ...]" = ()
    choices: tuple[Choice, ...] = ()
    # Which values a better output gets: HIGHER, LOWER or NEITHER.
    direction: int = HIGHER
    parts: tuple[Part, ...] = ()

    def labelled(self) -> "dict[int, _StrOrPromise]":
        """The labels, by the value at which each stands."""
        step = (self.high - self.low) / max(len(self.labels) - 1, 1)
        return {self.low + round(place * step): each for place, each in enumerate(self.labels)}

    def options(self) -> tuple[Choice, ...]:
        """The list that the judge picks from, which only a scale, a yes-no and a choice have."""
        if self.type == Type.YES_NO:
            no, yes = self.labels or (_("No"), _("Yes"))
            return Choice(1, "1", yes), Choice(0, "0", no)
        if self.type == Type.SCALE:
            labels = self.labelled()
            return tuple(Choice(n, str(n), labels.get(n, "")) for n in self.values())
        return self.choices

    def values(self) -> list[Any]:
        """Every value that an answer can have, from the lowest. An amount has no such list."""
        if self.type == Type.CHOICE:
            return sorted({each.value for each in self.choices})
        return [] if self.type == Type.AMOUNT else list(range(self.low, self.high + 1))

    def ends(self) -> tuple[float | None, float | None]:
        """The lowest and the highest value. Words and amounts have none."""
        if self.type not in (Type.CHOICE, Type.AMOUNT):
            return self.low, self.high
        numbers = [each.value for each in self.choices if is_number(each.value)]
        return min(numbers, default=None), max(numbers, default=None)

    def word(self, value: Any) -> str:
        """What the page posts for this value."""
        return next((each.word for each in self.choices if each.value == value), str(value))

    def field(self) -> forms.Field:
        """A form field that takes the posted word, and gives the value."""
        words: dict[str, Any] = {"label": self.label, "help_text": self.question}
        if self.type == Type.AMOUNT:
            return forms.FloatField(**words)
        if not (options := self.options()):
            return forms.IntegerField(min_value=self.low, max_value=self.high, **words)
        return forms.TypedChoiceField(
            choices=[(each.word, each.label) for each in options],
            coerce={each.word: each.value for each in options}.get,
            **words,
        )
