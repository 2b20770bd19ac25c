"""Other tools' rankings, screen by screen, as rows of an answers table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from metrics.errors import InputError, Problem
from metrics.formats.cells import parse_number, shorten
from metrics.formats.tables import Table
from metrics.i18n import gettext as _

UNRANKED = -1
LANGUAGE_PAIR = "language_pair"
_COLUMNS = [
    *("participant", "trial", "parent", "document", "condition", "criterion"),
    *("system", "value", "seconds", LANGUAGE_PAIR),
]


@dataclass
class Screen:
    """One judge's ranking of the outputs for one source. A skipped one has no ranks."""

    row: int
    judge: str
    source: str
    languages: str
    ranks: dict[str, int] = field(default_factory=dict)
    seconds: str = ""
    parent: str = ""

    def add(self, system: str, rank: int) -> bool:
        """False if the system already has another rank."""
        if self.ranks.get(system, UNRANKED) == UNRANKED:
            self.ranks[system] = rank
        return rank in (self.ranks[system], UNRANKED)


def parse_rank(text: str) -> int:
    rank = parse_number(text)
    if not rank.is_integer() or (rank < 1 and rank != UNRANKED):
        cause = _("“%(text)s” is not a rank.") % {"text": shorten(text)}
        remedy = _("Write a whole number from 1, or -1 for an output that was not ranked.")
        raise InputError(Problem(cause, remedy))
    return int(rank)


def two_ranks(system: str) -> str:
    cause = _("The system “%(name)s” has two different ranks in one ranking.")
    return cause % {"name": shorten(system)}


def as_table(name: str, screens: Sequence[Screen]) -> Table:
    """Screens with the same source and systems are one trial, which lets judges be compared.

    A judge's second sight of a screen is another trial. Language pairs are conditions, if the
    file has more than one.
    """
    import pandas as pd

    several_pairs = len({screen.languages for screen in screens}) > 1
    contents = [(each.languages, each.source, *sorted(each.ranks)) for each in screens]
    numbers = {content: number for number, content in enumerate(sorted(set(contents)), start=1)}
    seen: Counter[tuple[str, int]] = Counter()
    rows, index = [], []
    for screen, content in zip(screens, contents, strict=True):
        number = numbers[content]
        seen[screen.judge, number] += 1
        trial = f"{number}-{seen[screen.judge, number]}"
        condition = screen.languages if several_pairs else ""
        place = (screen.judge, trial, screen.parent, screen.source, condition, "overall")
        for system, rank in (screen.ranks or {"": UNRANKED}).items():
            value = "" if rank == UNRANKED else str(rank)
            rows.append((*place, system, value, screen.seconds, screen.languages))
            index.append(screen.row)
    frame = pd.DataFrame(rows, pd.Index(index, dtype="int64"), _COLUMNS, dtype=object)
    return Table(name, frame)
