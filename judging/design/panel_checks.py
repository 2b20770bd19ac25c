"""The checks that hold for any panel of judges, whatever its trials show."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from judging.design.checks import Check, Span
from metrics.errors import InputError
from metrics.i18n import gettext as _

# Overlap costs the square of a trial's judges to count, and beyond this it is plentiful.
LARGEST_COMPARED_PANEL = 100


class Showing(NamedTuple):
    """One judge's trial, with its systems in screen order. `trial` is unique in the study."""

    participant: Hashable
    trial: Hashable
    unit: Hashable
    systems: Sequence[Hashable]


def by_trial(showings: Sequence[Showing]) -> list[list[Showing]]:
    if not showings:
        raise InputError(_("The plan is empty."))
    grouped = defaultdict(list)
    for showing in showings:
        grouped[showing.trial].append(showing)
    return list(grouped.values())


def within(
    name: str, statement: str, span: Span, tolerance: int = 1, required: bool = False
) -> Check:
    return Check(name, statement, span.width <= tolerance, required, span.detail)


def each_within(
    name: str, statement: str, spans: list[Span], tolerance: int = 1, required: bool = False
) -> Check:
    """For counts that are compared only among themselves, such as those of one system."""
    worst = max(spans, key=lambda span: span.width, default=Span(0, 0))
    if worst.width:
        detail = _("In the least even case, counts run from %(least)d to %(most)d.")
        detail %= worst._asdict()
    else:
        detail = _("The balance is exact.")
    return Check(name, statement, worst.width <= tolerance, required, detail)


def judges_per_item(panels: list[list[Hashable]]) -> Check:
    span = Span.of([len(set(panel)) for panel in panels])
    repeats = sum(len(panel) - len(set(panel)) for panel in panels)
    return Check(
        "judges_per_item",
        _("Each screen goes to the same number of judges, and to none of them twice."),
        span.width == 0 and repeats == 0,
        True,
        _("Repeated showings: %(count)d.") % {"count": repeats} if repeats else span.detail,
    )


def loads(showings: Sequence[Showing], tolerance: int = 1) -> Check:
    statement = _("Each judge has the same number of screens, to within one.")
    if tolerance > 1:
        statement = _(
            "Each judge has the same number of screens, to within the longest document's %(count)d."
        ) % {"count": tolerance}
    counts = Counter(showing.participant for showing in showings)
    return within("loads", statement, Span.of(counts.values()), tolerance, required=True)


def systems_by_judge(showings: Sequence[Showing], statement: str = "") -> Check:
    sights = ((system, each.participant) for each in showings for system in each.systems)
    statement = statement or _("The judges see each system equally often, to within two.")
    return each_within("systems_by_judge", statement, shares(sights), tolerance=2)


def shares(sights: Iterable[tuple[Hashable, Hashable]]) -> list[Span]:
    """For each thing, how often the different judges see it. A sight is a thing and a judge."""
    seen: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    judges = set()
    for thing, judge in sights:
        seen[thing][judge] += 1
        judges.add(judge)
    return [Span.of(counts.values(), len(judges)) for counts in seen.values()]


def overlap(panels: list[list[Hashable]], statement: str = "") -> list[Check]:
    """No check where judges share nothing, or too much to count."""
    if not 1 < max(map(len, panels)) <= LARGEST_COMPARED_PANEL:
        return []
    statement = statement or _("Every two judges share the same number of screens, to within two.")
    return [within("overlap", statement, meetings(panels), tolerance=2)]


def meetings(companies: list[list[Hashable]]) -> Span:
    """How often two systems, or two judges, are in one trial."""
    by_member = defaultdict(list)
    for company in companies:
        for member in company:
            by_member[member].append(company)
    extremes: list[int] = []
    for member, own in by_member.items():
        met = Counter(chain.from_iterable(own))
        del met[member]
        extremes += Span.of(met.values(), len(by_member) - 1)
    return Span.of(extremes)
