"""Recounting a plan whose trials each show one output, or a document alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from judging.design import panel_checks
from judging.design.checks import Check
from judging.design.panel_checks import Showing
from metrics.i18n import gettext as _


class Sight(NamedTuple):
    """One judge's trial. `trial` is unique in the study, and rises through a parent's segments."""

    participant: Hashable
    trial: int
    document: str
    system: str = ""
    topic: str = ""
    condition: str = ""
    parent: str = ""

    @property
    def whole(self) -> Hashable:
        """The document, or the parent of a segment."""
        return self.parent, "" if self.parent else self.document

    @property
    def run(self) -> Hashable:
        """The same for all the segments that one system made of one parent."""
        return self.whole, self.system, self.topic, self.condition

    @property
    def showing(self) -> Showing:
        unit = (self.topic, self.document, self.condition)
        return Showing(self.participant, self.trial, unit, (self.system,))


def audit_singles(
    sights: Sequence[Sight], *, keeps_parents: bool = False, by_topic: bool = False
) -> list[Check]:
    """Which properties hold in a plan. Each judge's sights come in that judge's order."""
    showings = [sight.showing for sight in sights]
    checks = [panel_checks.judges_per_item(_panels(showings))]
    if keeps_parents and any(sight.parent for sight in sights):
        sizes = Counter(run for run, _trial in {(sight.run, sight.trial) for sight in sights})
        checks += [panel_checks.loads(showings, max(sizes.values())), _whole(sights, sizes)]
        turns = _as_whole_documents(sights)
        systems = _("The judges read as many whole documents of each system, to within two.")
        overlap = _("Every two judges share the same number of whole documents, to within two.")
    else:
        checks.append(panel_checks.loads(showings))
        turns, systems, overlap = list(sights), "", ""
    if by_topic:
        checks.append(_topic_blocks(sights))
    counted = [turn.showing for turn in turns]
    if len({sight.system for sight in sights}) > 1:
        checks += [_coverage(showings), panel_checks.systems_by_judge(counted, systems)]
    if len({turn.trial for turn in turns}) > len({(turn.topic, turn.document) for turn in turns}):
        checks += [_spread(turns), _apart(turns)]
    return checks + panel_checks.overlap(_panels(counted), overlap)


def _panels(showings: Sequence[Showing]) -> list[list[Hashable]]:
    return [[each.participant for each in trial] for trial in panel_checks.by_trial(showings)]


def _orders(sights: Sequence[Sight]) -> list[list[Sight]]:
    by_judge = defaultdict(list)
    for sight in sights:
        by_judge[sight.participant].append(sight)
    return list(by_judge.values())


def _stretches(sights: Sequence[Sight], key: Callable[[Sight], Hashable]) -> list[list[Sight]]:
    """Each judge's order, cut wherever the key changes."""
    return [list(each) for order in _orders(sights) for _key, each in groupby(order, key)]


def _as_whole_documents(sights: Sequence[Sight]) -> list[Sight]:
    """One sight for each stretch of a parent's segments."""
    firsts = [stretch[0] for stretch in _stretches(sights, lambda sight: sight.run)]
    return [first._replace(document=repr(first.whole)) for first in firsts]


def _whole(sights: Sequence[Sight], sizes: Counter[Hashable]) -> Check:
    faulty = {
        (stretch[0].participant, stretch[0].run)
        for stretch in _stretches(sights, lambda sight: sight.run)
        if len(stretch) != sizes[stretch[0].run]
        or any(one.trial >= other.trial for one, other in pairwise(stretch))
    }
    return Check(
        "parents_whole",
        _("A judge gets all of a system's segments of a document together, and in order."),
        not faulty,
        True,
        _("Documents that are split or out of order: %(count)d.") % {"count": len(faulty)},
    )


def _topic_blocks(sights: Sequence[Sight]) -> Check:
    stretches = _stretches(sights, lambda sight: sight.topic)
    returns = len(stretches) - len({(sight.participant, sight.topic) for sight in sights})
    return Check(
        "topic_blocks",
        _("A judge finishes each topic before starting the next."),
        returns == 0,
        True,
        _("Returns to an earlier topic: %(count)d.") % {"count": returns},
    )


def _coverage(showings: Sequence[Showing]) -> Check:
    shown = {(each.unit, each.systems[0]) for each in showings}
    units, systems = map(set, zip(*shown, strict=True))
    missing = len(units) * len(systems) - len(shown)
    return Check(
        "coverage",
        _("Every system is judged on every document, under every condition."),
        missing == 0,
        False,
        _("Outputs never shown: %(count)d.") % {"count": missing},
    )


def _spread(sights: Sequence[Sight]) -> Check:
    return panel_checks.each_within(
        "documents_by_judge",
        _("The judges see each document equally often, to within two."),
        panel_checks.shares((sight.document, sight.participant) for sight in sights),
        tolerance=2,
    )


def _apart(sights: Sequence[Sight]) -> Check:
    repeats = len(sights) - len(_stretches(sights, lambda sight: sight.document))
    return Check(
        "documents_apart",
        _("No judge meets the same document twice running."),
        repeats == 0,
        False,
        _("Times that it happens: %(count)d.") % {"count": repeats},
    )
