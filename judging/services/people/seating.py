"""Putting named judges in a study's seats, and taking them out again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _

from judging.models import Assignment, Event, Organizer, Participant, Person, Seating, Study
from judging.models.people import seat_number
from judging.services.crowd.links import has_public_link
from judging.services.people.limits import Limits, Need, Needs, seat_key
from judging.services.people.listing import campaigns_of
from judging.services.people.planning import crowd_problem
from judging.services.studies.participants import lock_study, reissue_link, replace
from judging.services.studies.trials import TrialReader
from metrics.errors import InputError, Problem
from metrics.shortening import first_few

_LAST_SEAT = 99_999


def parse_seat(text: str) -> int:
    """From a judge's key, such as P03, or its number alone."""
    digits = text.strip().upper().removeprefix("P")
    if not (digits.isdecimal() and len(digits) < 9 and 0 < int(digits) <= _LAST_SEAT):
        cause = _("“%(text)s” is not a seat.") % {"text": text}
        raise InputError(Problem(cause, _("A seat is a judge’s key, such as P03.")))
    return int(digits)


def holders_of(study: Study) -> dict[int, Participant]:
    """The study's participants, by seat. A draft has none."""
    participants = () if study.is_draft else study.participants.all()
    return {seat_number(each.key): each for each in participants}


@transaction.atomic
def seat_people(
    study: Study,
    people: Sequence[Person],
    seat: int | None = None,
    *,
    next_wave: bool = False,
    returning: bool = False,
) -> list[Seating]:
    """Without a `seat`, those who have none yet get free seats whose work is within their limits.

    A draft's plan is then made to fit the limits. An opened study's work is fixed already, but
    the seats of its `next_wave` can be named, and that wave is then made to fit.

    Someone who was replaced or lost their link gets another seat only with a `seat` or `returning`,
    or else running a script again would put a dropout back to work.
    """
    study = lock_study(study.pk)
    _require_seatable(study, people, seat)
    if next_wave and seat is not None:
        raise InputError(_("The seats of the next wave are taken in turn, so give no seat."))
    taken = {each.seat: each.person_id for each in study.seatings.all()}
    holders = holders_of(study)
    if seat is not None:
        if taken.get(seat) == people[0].pk:
            return []
        _require_free(study, seat, taken, holders)
        if not study.is_draft:
            _require_fit(holders[seat], people[0])
        chosen = {seat: people[0]}
    else:
        left = {n for n, each in holders.items() if returning and each.revoked_at}
        present = {pk for n, pk in taken.items() if n not in left}
        waiting = [each for each in people if each.pk not in present]
        if study.is_draft or next_wave:
            coming = (n for n in count(len(holders) + 1) if n not in taken)
            chosen = dict(zip(coming, waiting, strict=False))
        else:
            free = [each for n, each in holders.items() if n not in taken and _is_untouched(each)]
            chosen = _matched(study, waiting, free)
    return [_seat(study, n, chosen[n], holders.get(n)) for n in sorted(chosen)]


@transaction.atomic
def replace_with(dropout: Participant, person: Person, reason: str) -> Participant:
    """Replaces nobody unless the whole of the dropout's work is within the person's limits."""
    newcomer = replace(dropout, reason, person.organizer)
    _require_fit(newcomer, person, known_as=dropout.key)
    seat_people(dropout.study, [person], seat_number(newcomer.key))
    return newcomer


@transaction.atomic
def unseat(study: Study, seat: int, organizer: Organizer | None = None) -> None:
    """The seat gets a new link, since the person's own page has shown them the old one."""
    study = lock_study(study.pk)
    if not study.seatings.filter(seat=seat).delete()[0]:
        raise InputError(_("Seat %(seat)s has no name.") % {"seat": seat_key(seat)})
    if holder := holders_of(study).get(seat):
        _log(holder, Event.Action.UNSEATED, organizer)
        if not holder.revoked_at:
            reissue_link(holder, organizer)
    elif not study.is_draft:
        for later in study.seatings.filter(seat__gt=seat):
            study.seatings.filter(pk=later.pk).update(seat=later.seat - 1)


def seats_of(person: Person) -> list[tuple[Seating, Participant | None]]:
    """In the campaigns that the person's organizer has. A coming seat has no participant."""
    seatings = person.seatings.filter(study__campaign__in=campaigns_of(person.organizer))
    found = list(seatings.select_related("study__campaign"))
    # A key has as many digits as the study's first judges needed.
    keys = {f"P{each.seat:0{digits}}" for each in found for digits in range(2, 6)}
    opened = [each.study_id for each in found if not each.study.is_draft]
    holders = {
        (each.study_id, seat_number(each.key)): each
        for each in Participant.objects.filter(study__in=opened, key__in=keys)
    }
    return [(each, holders.get((each.study_id, each.seat))) for each in found]


def broken_limits(people: Iterable[Person]) -> Iterator[Problem]:
    """The unfinished work that was planned before these people's limits were what they are."""
    for person in people:
        for _seating, holder in seats_of(person) if person.limits else ():
            is_at_work = holder and not (holder.finished or holder.revoked_at)
            if holder and is_at_work and (barred := _objections(holder, person)):
                cause = _(
                    "In “%(study)s”, the work of %(seat)s was planned earlier, and shows %(what)s."
                )
                about = {"study": holder.study, "seat": holder.key, "what": barred}
                yield Problem(cause % about, _("Replace that judge."))


def _seat(study: Study, seat: int, person: Person, holder: Participant | None) -> Seating:
    if holder:
        _log(holder, Event.Action.SEATED, person.organizer)
    return study.seatings.create(
        seat=seat, person=person, pseudonym=person.pseudonym, limits=person.limits
    )


def _require_seatable(study: Study, people: Sequence[Person], seat: int | None) -> None:
    if study.simulated:
        raise InputError(_("A dry run takes no real answers."))
    if not people:
        raise InputError(_("Choose at least one person."))
    if seat is not None and len(people) > 1:
        cause = _("A seat takes one person.")
        raise InputError(Problem(cause, _("Choose one person, or give no seat.")))
    if not campaigns_of(people[0].organizer).filter(pk=study.campaign_id).exists():
        cause = _("The campaign is not shared with %(name)s.") % {"name": people[0].organizer}
        raise InputError(Problem(cause, _("Share it on the campaign’s page.")))
    if study.recruitment.get("crowd") and (study.is_draft or seat is None):
        raise InputError(crowd_problem())


def _require_free(
    study: Study, seat: int, taken: dict[int, int | None], holders: dict[int, Participant]
) -> None:
    about = {"seat": seat_key(seat)}
    if seat in taken:
        cause = _("Seat %(seat)s has a name already.") % about
        raise InputError(Problem(cause, _("Take that name off first, or replace the judge.")))
    if study.is_draft:
        return
    if seat not in holders:
        raise InputError(_("The study has no seat %(seat)s.") % about)
    if has_public_link(study) and not hasattr(holders[seat], "arrival"):
        raise InputError(crowd_problem())


def _require_fit(holder: Participant, person: Person, known_as: str = "") -> None:
    if barred := _objections(holder, person):
        cause = _("The work of %(seat)s shows %(what)s, which this person may not judge.")
        raise InputError(
            Problem(cause % {"seat": known_as or holder.key, "what": barred}, _fixed_work())
        )


def _fixed_work() -> str:
    return _(
        "A seat’s work is fixed once the study has opened. Choose another seat or person, or "
        "give them a seat in the next wave."
    )


def _objections(holder: Participant, person: Person) -> str:
    limits = Limits(**person.limits)
    asked = _needs(holder.study, [holder], [limits])[holder.pk] if person.limits else set()
    return first_few(sorted({each for need in asked for each in limits.objections(need)}))


def _is_untouched(holder: Participant) -> bool:
    return not (holder.started_at or holder.revoked_at or holder.outcome)


def _matched(study: Study, people: list[Person], free: list[Participant]) -> dict[int, Person]:
    """Those who fit the fewest seats choose first."""
    if len(people) > len(free):
        cause = _("Seats that have no name and that nobody has begun: %(count)d.")
        remedy = _("Choose fewer people, or give the seat of a judge who has begun.")
        raise InputError(Problem(cause % {"count": len(free)}, remedy))
    limits = {each: Limits(**each.limits) for each in people if each.limits}
    asked = _needs(study, free, list(limits.values())) if limits else {}
    fitting = {
        person: [each for each in free if all(map(own.allow, asked[each.pk]))]
        for person, own in limits.items()
    }
    chosen: dict[int, Person] = {}
    for person in sorted(people, key=lambda each: len(fitting.get(each, free))):
        seats = (seat_number(each.key) for each in fitting.get(person, free))
        if (seat := next((each for each in seats if each not in chosen), None)) is None:
            cause = _("No free seat has only work that %(name)s may judge.")
            raise InputError(Problem(cause % {"name": person.name}, _fixed_work()))
        chosen[seat] = person
    return chosen


def _needs(study: Study, holders: list[Participant], limits: list[Limits]) -> dict[int, set[Need]]:
    """What each participant's screens ask, by the participant's id."""
    work = Assignment.objects.filter(participant__in=holders)
    shown = list(work.values_list("participant_id", "trial_id"))
    trials = TrialReader(study, contexts=False).by_id(trial for _holder, trial in shown)
    needs = Needs(study, limits).of([each.trial for each in trials.values()])
    by_trial, found = dict(zip(trials, needs, strict=True)), defaultdict(set)
    for holder, trial in shown:
        found[holder].add(by_trial[trial])
    return found


def _log(holder: Participant, action: str, organizer: Organizer | None) -> None:
    details = {"participant": holder.key}
    holder.study.events.create(action=action, organizer=organizer, details=details)
