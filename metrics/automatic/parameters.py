"""A metric's parameters, declared once for parsing, checking, printing and help."""

import math
import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from metrics.errors import suggest
from metrics.i18n import gettext as _
from metrics.text import Language

T = TypeVar("T")


def escape(text: str) -> str:
    """The text as a value that a name, a signature and a shell all leave whole."""
    return re.sub(r"[^\w.+-]", lambda found: quote(found[0], "", errors="replace"), text)


class Parameter(Generic[T]):
    """On a metric it reads as its value. The default may be a function of the language."""

    allowed: str

    def __init__(self, default: T | Callable[[Language], T], meaning: str) -> None:
        self.default = default
        self.meaning = meaning

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, metric: Any, owner: type | None = None) -> T:
        return metric.values[self.name]

    def default_for(self, language: Language) -> T:
        return self.default(language) if callable(self.default) else self.default

    def parse(self, text: str) -> T:
        """Raises ValueError with the remedy, where the text is no value of this parameter."""
        raise NotImplementedError

    def show(self, value: T) -> str:
        return escape(str(value))

    def describe(self) -> str:
        default = self.default
        if default is None or callable(default):
            return f"{self.name}={self.allowed}: {self.meaning}"
        return f"{self.name}={self.allowed}: {self.meaning} (default {self.show(default)})"


class Number(Parameter[float]):
    def __init__(self, default: float, low: float, high: float, meaning: str) -> None:
        super().__init__(default, meaning)
        self.low, self.high = low, high
        self.allowed = f"{low}..{high}"

    def parse(self, text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not self.low <= value <= self.high:
            limits = {"low": self.low, "high": self.high}
            raise ValueError(_("Give a number from %(low)s to %(high)s.") % limits)
        return value

    def show(self, value: float) -> str:
        return repr(value).removesuffix(".0")


class Integer(Parameter[int]):
    def __init__(self, default: int, low: int, high: int, meaning: str) -> None:
        super().__init__(default, meaning)
        self.low, self.high = low, high
        self.allowed = f"{low}..{high}"

    def parse(self, text: str) -> int:
        if not re.fullmatch(r"\d{1,9}", text) or not self.low <= int(text) <= self.high:
            limits = {"low": self.low, "high": self.high}
            raise ValueError(_("Give a whole number from %(low)s to %(high)s.") % limits)
        return int(text)


class Choice(Parameter[str]):
    def __init__(
        self, default: str | Callable[[Language], str], choices: tuple[str, ...], meaning: str
    ) -> None:
        super().__init__(default, meaning)
        self.choices = choices
        self.allowed = "|".join(choices)

    def parse(self, text: str) -> str:
        if text.lower() not in self.choices:
            raise ValueError(suggest(text, self.choices))
        return text.lower()


class Switch(Parameter[bool]):
    allowed = "true|false"

    def __init__(self, meaning: str) -> None:
        super().__init__(False, meaning)

    def parse(self, text: str) -> bool:
        if text.lower() not in ("true", "false"):
            raise ValueError(_("Give “true” or “false”."))
        return text.lower() == "true"

    def show(self, value: bool) -> str:
        return str(value).lower()


class Name(Parameter[str | None]):
    """One of the user's own names, or none."""

    allowed = "NAME"

    def __init__(self, meaning: str) -> None:
        super().__init__(None, meaning)

    def parse(self, text: str) -> str:
        return unquote(text)
