"""Long lists and texts as a message or a page shows them: their start, and a mark for the rest."""

from collections.abc import Iterable
from itertools import islice


def first_few(names: Iterable[object], most: int = 10) -> str:
    """The first `most` names with commas between them, followed by "…" if there are more."""
    shown = list(map(str, islice(names, most + 1)))
    return ", ".join([*shown[:most], "…"] if len(shown) > most else shown)


def start_of(text: str, most: int) -> str:
    """The first `most` characters, followed by "…" if there are more."""
    return text[:most] + "…" if len(text) > most else text
