"""Judges' links, and what an organizer can do about one judge. Every act is logged."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from judging.crowd.settings import Recruitment
from judging.models import Assignment, Event, Exclusion, Organizer, Participant, Study
from judging.models.crowd import Arrival
from judging.models.study import new_public_id, new_token
from judging.services.addresses import site_url
from judging.services.controls.rules import unfinished_exclusions
from judging.services.crowd.links import has_public_link, public_path
from metrics.errors import InputError, Problem


def link_of(participant: Participant) -> str:
    """A crowd's free row has no link of its own: it is taken at the public one."""
    if _is_free_row(participant):
        return site_url() + public_path(participant.study)
    return site_url() + reverse("judge", args=[participant.token])


def crowd_link(study: Study) -> str:
    """The public link, as the platform is to be given it."""
    query = Recruitment.of(study.recruitment).link_query()
    return site_url() + public_path(study) + (f"?{query}" if query else "")


def link_rows(study: Study) -> list[dict[str, Any]]:
    if has_public_link(study):
        return [{"participant": "crowd", "group": "", "link": crowd_link(study)}]
    return list(map(link_row, study.participants.filter(revoked_at=None)))


def link_row(participant: Participant) -> dict[str, Any]:
    return {
        "participant": participant.key,
        "group": participant.group,
        "link": link_of(participant),
    }


def current_exclusions(study: Study) -> dict[tuple[int, int | None], Exclusion]:
    """The exclusions in force, by participant id and block; no block means all of their work."""
    latest: dict[tuple[int, int | None], Exclusion] = {}
    for row in Exclusion.objects.filter(participant__study=study).select_related("participant"):
        before = latest.get((row.participant_id, row.block))
        # Replacing someone whom the rules have excluded does not change why they are out.
        if not (before and before.by_rule and before.excluded and row.excluded):
            latest[row.participant_id, row.block] = row
    for row in unfinished_exclusions(study):
        latest.setdefault((row.participant_id, None), row)
    return {key: row for key, row in latest.items() if row.excluded}


def replaced_by_organizer(study: Study) -> set[str]:
    """The keys of judges whom an organizer replaced, unlike those who left or were erased."""
    events = study.events.filter(action=Event.Action.REPLACED)
    return {details["participant"] for details in events.values_list("details", flat=True)}


def lock_study(pk: int) -> Study:
    """Makes changes to who holds which row take turns. It comes before any participant's lock."""
    # A full lock would make a judge's transaction that writes to the log wait for this one, while
    # this one waits for the judge.
    return Study.objects.select_for_update(no_key=True).get(pk=pk)


@transaction.atomic
def revoke_link(participant: Participant, organizer: Organizer | None = None) -> None:
    working = Participant.objects.filter(pk=participant.pk, revoked_at=None)
    if working.update(revoked_at=timezone.now()):
        _log(participant, Event.Action.REVOKED, organizer)
    participant.refresh_from_db(fields=["revoked_at"])


@transaction.atomic
def reissue_link(participant: Participant, organizer: Organizer | None = None) -> None:
    """Gives the judge a new link to the same work. The old link stops working."""
    _require_real(lock_study(participant.study_id))
    _require_not_replaced(participant)
    participant.token, participant.revoked_at = new_token(), None
    participant.save(update_fields=["token", "revoked_at"])
    # They could not answer without a link, so in a crowd their time starts anew.
    Arrival.objects.filter(participant=participant).update(seen_at=timezone.now())
    _log(participant, Event.Action.REISSUED, organizer)


@transaction.atomic
def exclude(
    participant: Participant,
    reason: str,
    organizer: Organizer | None = None,
    *,
    block: int | None = None,
) -> None:
    _check_exclusion(participant, reason, block)
    # The exclusion would fall on whoever came next.
    _require_taken(participant)
    lock_study(participant.study_id)
    if _is_decided(participant, block, reason, excluded=True):
        return
    participant.exclusions.create(block=block, reason=reason, organizer=organizer)
    _log(participant, Event.Action.EXCLUDED, organizer, block=block, reason=reason)


@transaction.atomic
def readmit(
    participant: Participant,
    reason: str,
    organizer: Organizer | None = None,
    *,
    block: int | None = None,
) -> None:
    _check_exclusion(participant, reason, block)
    lock_study(participant.study_id)
    _require_not_replaced(participant)
    if _is_decided(participant, block, reason, excluded=False):
        return
    participant.exclusions.create(block=block, excluded=False, reason=reason, organizer=organizer)
    if block is None:
        # Someone who was dismissed after finishing holds their row again.
        dismissed = Participant.objects.filter(outcome="failed", answered__gte=F("total"))
        dismissed.filter(pk=participant.pk).update(outcome="")
    _log(participant, Event.Action.READMITTED, organizer, block=block, reason=reason)


@transaction.atomic
def replace(dropout: Participant, reason: str, organizer: Organizer | None = None) -> Participant:
    """Gives a newcomer the dropout's whole row of the plan, which keeps the balance."""
    _require_real(lock_study(dropout.study_id))
    _check_exclusion(dropout, reason, None)
    _require_not_replaced(dropout)
    _require_taken(dropout)
    newcomer = hand_on(dropout, reason, organizer)
    _log(dropout, Event.Action.REPLACED, organizer, replacement=newcomer.key, reason=reason)
    return newcomer


def replacement_made(dropout: Participant, reason: str) -> Participant | None:
    """The judge who holds the row, if `replace` gave it to them for this very reason."""
    newcomer = Participant.objects.filter(replaces=dropout, revoked_at=None).first()
    logged = dropout.study.events.filter(
        action=Event.Action.REPLACED, details__participant=dropout.key
    )
    return newcomer if any(each.details.get("reason") == reason for each in logged) else None


def hand_on(dropout: Participant, reason: str, organizer: Organizer | None = None) -> Participant:
    """The work of `replace`, for a caller that has locked the study and writes its own log."""
    study = dropout.study
    count = study.participants.count()
    # The seats that are named for the next wave make way.
    for seating in study.seatings.filter(seat__gt=count).order_by("-seat"):
        seating.seat += 1
        seating.save(update_fields=["seat"])
    newcomer = study.participants.create(
        key=f"P{count + 1:0{len(dropout.key) - 1}}",
        group=dropout.group,
        wave=dropout.wave,
        blocks=dropout.blocks,
        total=dropout.total,
        replaces=dropout,
    )
    fresh = {"id": None, "participant_id": newcomer.pk, "shown_at": None}
    Assignment.objects.bulk_create(
        (
            Assignment(**(row | fresh | {"public_id": new_public_id()}))
            for row in dropout.assignments.order_by("position").values()
        ),
        batch_size=1000,
    )
    dropout.revoked_at = timezone.now()
    dropout.save(update_fields=["revoked_at"])
    dropout.exclusions.create(reason=reason, organizer=organizer)
    return newcomer


def _check_exclusion(participant: Participant, reason: str, block: int | None) -> None:
    if not reason.strip():
        raise InputError(_("Give a reason: it goes into the log and the export."))
    if block is not None and not 1 <= block <= participant.blocks:
        raise InputError(
            _("%(judge)s has no block %(block)d.") % {"judge": participant, "block": block}
        )


def _is_decided(
    participant: Participant, block: int | None, reason: str, *, excluded: bool
) -> bool:
    """Whether this would repeat the last decision. A rule's does not count, since it may change."""
    made = participant.exclusions.filter(block=block).values_list("excluded", "reason", "by_rule")
    decision = (excluded, reason, False)
    # Whoever was replaced is out for good, so no earlier exclusion of theirs needs making again.
    if Participant.objects.filter(replaces=participant).exists():
        return decision in made
    return made.last() == decision


def _is_free_row(participant: Participant) -> bool:
    return has_public_link(participant.study) and not hasattr(participant, "arrival")


def _require_taken(participant: Participant) -> None:
    if _is_free_row(participant):
        raise InputError(_("Nobody has taken this row yet."))


def _require_real(study: Study) -> None:
    if study.simulated:
        raise InputError(_("A dry run takes no real answers."))


def _require_not_replaced(participant: Participant) -> None:
    if newcomer := Participant.objects.filter(replaces=participant).first():
        raise InputError(
            Problem(
                _("%(newcomer)s has taken over the work of %(judge)s.")
                % {"newcomer": newcomer, "judge": participant},
                _("Counting both would unbalance the plan."),
            )
        )


def _log(
    participant: Participant, action: str, organizer: Organizer | None, **details: Any
) -> None:
    Event.objects.create(
        study_id=participant.study_id,
        action=action,
        organizer=organizer,
        details={"participant": participant.key, **details},
    )
