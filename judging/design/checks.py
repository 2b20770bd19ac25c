"""What an audit reports, and the counting that audits share."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from metrics.i18n import gettext as _


@dataclass(frozen=True)
class Check:
    """One property of a plan. `name` is stable; `statement` and `detail` are for people.

    A plan that fails a `required` check is faulty. The others cannot hold for every shape.
    """

    name: str
    statement: str
    holds: bool
    required: bool
    detail: str


class Span(NamedTuple):
    """The least and the greatest of some counts."""

    least: int
    most: int

    @classmethod
    def of(cls, counts: Collection[int], possible: int = 0) -> "Span":
        """Where there are `possible` things to count and fewer counts, the others are 0."""
        least = min(counts, default=0) if len(counts) >= possible else 0
        return cls(least, max(counts, default=0))

    @property
    def width(self) -> int:
        return self.most - self.least

    @property
    def detail(self) -> str:
        if self.width == 0:
            return _("Every count is %(count)d.") % {"count": self.most}
        return _("Counts run from %(least)d to %(most)d.") % self._asdict()
