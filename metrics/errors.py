"""How Hantei says that its input is wrong: where, why, and what to do about it."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass

from metrics.i18n import gettext as _
from metrics.shortening import first_few


@dataclass(frozen=True)
class Problem:
    """One fault or warning. `row` is the number that a spreadsheet or an editor shows."""

    cause: str
    remedy: str = ""
    file: str = ""
    row: int | None = None
    column: str = ""

    @property
    def place(self) -> str:
        parts = [self.file] if self.file else []
        if self.row is not None:
            parts.append(_("row %(number)d") % {"number": self.row})
        if self.column:
            parts.append(_("column %(name)s") % {"name": self.column})
        return ", ".join(parts)

    def __str__(self) -> str:
        message = f"{self.cause} {self.remedy}".strip()
        message = f"{self.place}: {message}" if self.place else message
        # It may quote half a character, which can be neither printed nor stored.
        return message.encode(errors="backslashreplace").decode()


class InputError(ValueError):
    """Input that cannot be used, with every problem found in it."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = [Problem(each) if isinstance(each, str) else each for each in problems]
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else a few to choose from."""
    names = list(known)
    by_folded = {each.casefold(): each for each in names}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return _("Did you mean “%(name)s”?") % {"name": by_folded[nearest[0]]}
    if not names:
        return ""
    return _("Choose from: %(names)s.") % {"names": first_few(names, 20)}
