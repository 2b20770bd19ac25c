"""The rows of a crowd's plan: who holds each, and which one a newcomer gets."""

import enum
from collections import Counter
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Exists, F, Q, QuerySet, When
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from judging.crowd.settings import Recruitment
from judging.models import Event, Participant, Study
from judging.models.crowd import PublicLink
from judging.models.study import new_token
from judging.services.crowd.uptime import uptime_before
from judging.services.studies.participants import hand_on


class Hold(enum.IntEnum):
    FREE = enum.auto()
    HELD = enum.auto()
    # By the organizer, who has revoked its link. Its judge cannot answer, so is not idle.
    WITHHELD = enum.auto()
    ABANDONED = enum.auto()
    FAILED = enum.auto()


AVAILABLE = (Hold.FREE, Hold.ABANDONED, Hold.FAILED)


class PlanRow(NamedTuple):
    """A row of the plan, under the latest participant to have it."""

    participant_id: int
    group: int
    hold: Hold
    answered: int


def rows_of(study: Study) -> list[PlanRow]:
    return _rows(study, study.participants.all())


def has_room(study: Study) -> bool:
    return _with_holds(study, study.participants.all()).filter(hold__in=AVAILABLE).exists()


def take_row(link: PublicLink) -> Participant | None:
    """A participant for a newcomer, unless the study is full. The caller has locked the study."""
    study, rows = link.study, rows_of(link.study)
    held = Counter(row.group for row in rows if row.hold == Hold.HELD)
    place = {group: index for index, group in enumerate(link.filling_order)}

    def precedence(row: PlanRow) -> tuple[int, ...]:
        # Between equally empty groups, an idle judge's row goes last: they may yet come back.
        is_idle = row.hold == Hold.ABANDONED
        lost = row.answered if is_idle else 0
        return held[row.group], is_idle, lost, place.get(row.group, 0), row.participant_id

    for row in sorted((row for row in rows if row.hold in AVAILABLE), key=precedence):
        own = study.participants.filter(pk=row.participant_id)
        holder = own.select_for_update().get()
        # Since the rows were read, it may have been revoked, or its holder may have answered.
        if row.hold == Hold.FREE and holder.revoked_at is None:
            # The one that it has may be in a backup, and so have been given to someone before.
            holder.token = new_token()
            holder.save(update_fields=["token"])
            return holder
        if row.hold != Hold.FREE and _rows(study, own) == [row]:
            return _pass_on(holder, row.hold)
    return None


def _pass_on(holder: Participant, hold: Hold) -> Participant:
    with translation.override(holder.study.language):
        reason = _("Failed, and the row passed to a newcomer.")
        if hold == Hold.ABANDONED:
            reason = _("Stopped answering, and the row passed to a newcomer.")
    latest = holder.exclusions.filter(block=None).last()
    reason = latest.reason if latest and latest.excluded else reason
    newcomer = hand_on(holder, reason)
    holder.study.events.create(
        action=Event.Action.PASSED_ON,
        details={"participant": holder.key, "replacement": newcomer.key, "reason": reason},
    )
    return newcomer


def _rows(study: Study, participants: QuerySet[Participant]) -> list[PlanRow]:
    latest = _with_holds(study, participants).values_list("pk", "group", "hold", "answered")
    return [PlanRow(pk, group, Hold(hold), answered) for pk, group, hold, answered in latest]


def _with_holds(study: Study, participants: QuerySet[Participant]) -> QuerySet[Any]:
    hold = Case(
        When(arrival=None, revoked_at=None, then=Hold.FREE.value),
        When(arrival=None, then=Hold.WITHHELD.value),
        When(~Q(outcome=""), then=Hold.FAILED.value),
        When(answered__gte=F("total"), then=Hold.HELD.value),
        When(~Q(revoked_at=None), then=Hold.WITHHELD.value),
        When(_is_idle(study), then=Hold.ABANDONED.value),
        default=Hold.HELD.value,
    )
    return participants.filter(replacement=None).annotate(hold=hold)


def _is_idle(study: Study) -> Q:
    """Time counts only while a server is up and the study is open."""
    patience = timedelta(minutes=Recruitment.of(study.recruitment).abandon_minutes)
    deadline = uptime_before(study.closed_at or timezone.now(), patience)
    if deadline is None:
        return Q(pk=None)
    reopened = study.events.filter(action=Event.Action.REOPENED, created_at__gte=deadline)
    return Q(~Exists(reopened), ~Q(last_answer_at__gte=deadline), arrival__seen_at__lt=deadline)
