"""A planned study as a few counts, which are all that its power depends on."""

from dataclasses import dataclass, field, fields, replace
from math import ceil, comb
from typing import Any

from judging.design.limits import (
    MAX_CELLS,
    MAX_GROUPS,
    MAX_LINEUP,
    MAX_PARTICIPANTS,
    MAX_RANKED_SYSTEMS,
    MAX_SHOWINGS,
)
from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _


@dataclass(frozen=True)
class GroupDesign:
    """Timed relevance: a group of judges for each system, and `texts` screens in a block."""

    topics: int
    systems: int
    group_size: int = 3
    texts: float = 50

    protocol = "relevance"
    measures = ("f", "time")

    @property
    def judges(self) -> int:
        return self.systems * self.group_size

    @property
    def pairs(self) -> int:
        return comb(self.systems, 2)

    @property
    def screens(self) -> int:
        return round(self.judges * self.topics * self.texts)

    def check(self) -> None:
        topics = MAX_CELLS // min(max(self.systems, 1), MAX_GROUPS)
        problems = _outside(
            self, topics=topics, systems=MAX_GROUPS, group_size=1000, texts=MAX_SHOWINGS
        )
        if problems:
            raise InputError(*problems)

    def larger(self) -> dict[str, "GroupDesign"]:
        return {
            "judges_x2": replace(self, group_size=2 * self.group_size),
            "topics_x2": replace(self, topics=2 * self.topics),
            "topics_x4": replace(self, topics=4 * self.topics),
            "texts_x2": replace(self, texts=2 * self.texts),
        }


@dataclass(frozen=True)
class PanelDesign:
    """A ranking. `systems` leaves out the anchors, and `segments` are a document's, on average."""

    documents: int
    systems: int
    anchors: int = 0
    size: int = 4
    participants: int = 3
    judges_per_item: int = 1
    trials_per_document: int | None = None
    segments: float = 1
    conditions: int = 1
    criteria: int = 2
    # Below 1 where documents differ in length: a few long ones are worth fewer than their number.
    evenness: float = 1

    protocol = "ranking"
    measures = ("mean_rank",)
    smallest_size = 2

    @property
    def judges(self) -> int:
        return self.participants

    @property
    def pairs(self) -> int:
        return comb(self.systems + self.anchors, 2)

    @property
    def span(self) -> int:
        """From the worst answer to the best."""
        return self.size - 1

    @staticmethod
    def variance_among(size: Any) -> Any:
        """Of a system's answers on screens of so many equals. Systems that differ vary less."""
        return (size**2 - 1) / 12

    @property
    def decisions(self) -> float:
        """How many things a judge decides on a screen."""
        return self.size * self.criteria

    @property
    def free_places(self) -> int:
        return self.size - self.anchors

    @property
    def trials(self) -> float:
        """Under one condition."""
        fewest = ceil(self.systems / self.free_places) if self.free_places else 1
        return self.documents * self.segments * (self.trials_per_document or fewest)

    @property
    def screens(self) -> int:
        return round(self.trials * self.conditions * self.judges_per_item)

    def check(self) -> None:
        problems = _outside(
            self,
            documents=MAX_SHOWINGS,
            participants=MAX_PARTICIPANTS,
            judges_per_item=min(max(self.participants, 1), MAX_PARTICIPANTS),
            trials_per_document=1000,
            conditions=1000,
            criteria=1000,
        )
        shape = _outside(self, self.smallest_size, size=MAX_LINEUP)
        shape = shape or _outside(self, 0, anchors=self.size - (self.systems > 0))
        problems += shape or _outside(self, self.free_places, systems=MAX_RANKED_SYSTEMS)
        if not problems and self.participants > self.screens:
            cause = _("There is work for only %(count)d of the %(judges)d judges.")
            remedy = _("Use fewer judges, or ask for more judges for each item.")
            problems.append(Problem(cause % {"count": self.screens, "judges": self.judges}, remedy))
        if problems:
            raise InputError(*problems)

    def larger(self) -> dict[str, "PanelDesign"]:
        return {
            "judges_x2": replace(
                self, participants=2 * self.participants, judges_per_item=2 * self.judges_per_item
            ),
            "documents_x2": replace(self, documents=2 * self.documents),
            "documents_x4": replace(self, documents=4 * self.documents),
        }


@dataclass(frozen=True)
class BestWorstDesign(PanelDesign):
    """A ranking in which the best output gets 1, the worst -1, and the others 0."""

    protocol = "best-worst"
    measures = ("best_worst",)
    smallest_size = 3

    @property
    def span(self) -> int:
        return 2

    @staticmethod
    def variance_among(size: Any) -> Any:
        return 2 / size

    @property
    def decisions(self) -> float:
        return 2 * self.criteria


@dataclass(frozen=True)
class RatingDesign(PanelDesign):
    """Ratings, which are dealt to a panel as rankings are. A slider is a scale of 101 points."""

    size: int = 1
    points: int = 5
    # The criterion that the forecast is for, where it matters which.
    criterion: str = ""
    # Each criterion of the study that can be forecast, with its points, or None for a share.
    scales: tuple[tuple[str, int | None], ...] = field(default=(), compare=False)

    protocol = "rating"
    measures = ("mean",)
    smallest_size = 1
    most_points = 101

    @property
    def span(self) -> int:
        return self.points - 1

    def on(self, points: int | None, criterion: str = "") -> "RatingDesign":
        """The same study, as it is for a criterion of so many points, or with None for a share."""
        own = {each.name: getattr(self, each.name) for each in fields(RatingDesign)}
        own |= {"points": points or 2, "criterion": criterion}
        return (RatingDesign if points else ShareDesign)(**own)

    def check(self) -> None:
        if problems := _outside(self, 2, points=self.most_points) + _outside(self, 0, anchors=0):
            raise InputError(*problems)
        super().check()


@dataclass(frozen=True)
class ShareDesign(RatingDesign):
    """A yes or no, or one of a criterion's choices, whose result is a percentage."""

    measures = ("share",)

    @property
    def span(self) -> int:
        return 100


@dataclass(frozen=True)
class SentenceDesign(RatingDesign):
    """An output's share of supported sentences is its rating. It has `sentences` on average."""

    criteria: int = 1
    points: int = RatingDesign.most_points
    sentences: float = 5

    protocol = "sentences"
    measures = ("supported",)

    @property
    def span(self) -> int:
        return 1

    @property
    def decisions(self) -> float:
        """A judge looks a sentence up in the source, and then labels it."""
        return 2 * self.sentences

    def check(self) -> None:
        if problems := _outside(self, sentences=1000):
            raise InputError(*problems)
        super().check()


Design = GroupDesign | PanelDesign


def criteria_of(design: Design) -> dict[str, int | None]:
    """The criteria that a forecast can be asked for by name."""
    return dict(design.scales) if isinstance(design, RatingDesign) else {}


def for_criterion(design: Design, name: str) -> Design:
    """With no name, the design stays as it is."""
    if not name:
        return design
    if name not in (known := criteria_of(design)):
        cause = _("Power cannot be given for “%(name)s” in this protocol.") % {"name": name}
        raise InputError(Problem(cause, suggest(name, known) if known else _("Leave it out.")))
    assert isinstance(design, RatingDesign)
    return design.on(known[name], name)


def _outside(design: Design, least: int = 1, **most: int) -> list[Problem]:
    cause = _("%(name)s must be from %(least)d to %(most)d here, not %(number)s.")
    return [
        Problem(cause % {"name": name, "least": least, "most": limit, "number": number})
        for name, limit in most.items()
        if (number := getattr(design, name)) is not None and not least <= number <= limit
    ]
