"""One person's link to all their work, and what its page lists."""

from datetime import date
from typing import Any, NamedTuple

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from judging.models import Organizer, Person, Study
from judging.models.study import new_token
from judging.services.addresses import site_url
from judging.services.people.limits import seat_key
from judging.services.people.listing import PARSERS, as_typed
from judging.services.people.seating import holders_of, seats_of
from judging.services.studies.participants import reissue_link

LIST_COLUMNS = (*PARSERS, "person", "link")


class Task(NamedTuple):
    """One seat, as its judge may know it. A study's or a campaign's name could tell a system's."""

    label: Any
    opened: date
    judge: str
    answered: int
    total: int
    path: str
    is_waiting: bool


def link_of(person: Person) -> str:
    return "" if person.revoked_at else site_url() + reverse("work", args=[person.token])


def list_rows(organizer: Organizer) -> list[dict[str, str]]:
    """The organizer's list, as a table that can be imported again."""
    return [
        as_typed(each) | {"person": each.pseudonym, "link": link_of(each)}
        for each in organizer.people.all()
    ]


def seat_rows(study: Study, organizer: Organizer) -> list[dict[str, str]]:
    """The study's seats that this organizer's people hold."""
    holders = holders_of(study)
    own = study.seatings.filter(person__organizer=organizer).select_related("person")
    return [
        seat_row(holders[n].key if (n := each.seat) in holders else seat_key(n), each.person)
        for each in own
        if each.person
    ]


def seat_row(key: str, person: Person) -> dict[str, str]:
    named = {"name": person.name, "person": person.pseudonym, "link": link_of(person)}
    return {"participant": key} | named


def tasks_of(person: Person) -> list[Task]:
    """The oldest first. Seats that were revoked or handed on are left out."""
    tasks = [
        Task(
            seating.study.protocol_spec.label,
            seating.study.opened_at.date(),
            holder.key,
            holder.answered,
            holder.total,
            reverse("judge", args=[holder.token]),
            seating.study.is_open and not (holder.finished or holder.outcome),
        )
        for seating, holder in seats_of(person)
        if holder and seating.study.opened_at and not holder.revoked_at
    ]
    return sorted(tasks, key=lambda task: task.opened)


@transaction.atomic
def change_link(person: Person, *, revoking: bool) -> None:
    """Ends the person's link, and every link that its page has shown. Their work stays theirs."""
    if revoking and person.revoked_at:
        return
    person.token, person.revoked_at = new_token(), timezone.now() if revoking else None
    person.save(update_fields=["token", "revoked_at"])
    for _seating, holder in seats_of(person):
        if holder and not holder.revoked_at:
            reissue_link(holder, person.organizer)
