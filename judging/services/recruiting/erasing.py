"""Erasing one person on their request. Nothing else ever deletes a real answer."""

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from judging.models import (
    Answer,
    Event,
    Job,
    JobFile,
    Organizer,
    Participant,
    ProblemReport,
    Study,
)
from judging.models.crowd import Arrival
from judging.models.guards import erase
from judging.models.study import new_token
from judging.services.participants import hand_on, lock_study
from metrics.errors import InputError, Problem


def has_data(participant: Participant) -> bool:
    """Whether anybody has left anything under this pseudonym."""
    return bool(
        participant.started_at
        or participant.outcome
        or Arrival.objects.filter(participant=participant).exists()
        or participant.assignments.exclude(shown_at=None).exists()
    )


@transaction.atomic
def erase_participant(participant: Participant, organizer: Organizer | None = None) -> None:
    """The pseudonym stays, with nothing under it, and its row goes whole to a new one."""
    study = lock_study(participant.study_id)
    participant = study.participants.select_for_update().get(pk=participant.pk)
    if study.simulated or not has_data(participant):
        raise InputError(_("There is nothing to erase."))
    _delete_exports(study)
    Arrival.objects.filter(participant=participant).delete()
    erase(ProblemReport.objects.filter(assignment__participant=participant))
    erase(Answer.objects.filter(assignment__participant=participant))
    participant.assignments.update(shown_at=None)
    # Why they were excluded says something of their answers.
    erase(participant.exclusions.all())
    _drop_reasons(study, participant)
    with translation.override(study.language):
        reason = _("Withdrawn.")
    if Participant.objects.filter(replaces=participant).exists():
        participant.exclusions.create(reason=reason, organizer=organizer)
    else:
        hand_on(participant, reason, organizer)
    study.participants.filter(pk=participant.pk).update(
        token=new_token(), answered=0, started_at=None, last_answer_at=None, outcome=""
    )
    study.events.create(action=Event.Action.ERASED, organizer=organizer)


@transaction.atomic
def erase_arrival(arrival: Arrival, organizer: Organizer | None = None) -> None:
    """For anyone who came, also someone who declined and so never had a row."""
    study = lock_study(arrival.study_id)
    current = study.arrivals.filter(pk=arrival.pk).first()
    if current is None:
        raise InputError(_("There is nothing to erase."))
    if current.participant:
        erase_participant(current.participant, organizer)
    else:
        current.delete()
        study.events.create(action=Event.Action.ERASED, organizer=organizer)


def _drop_reasons(study: Study, participant: Participant) -> None:
    for event in study.events.filter(details__participant=participant.key):
        if event.details.pop("reason", None) is not None:
            # The base manager, since the usual one lets no line of the log change.
            Event._base_manager.filter(pk=event.pk).update(details=event.details)


def _delete_exports(study: Study) -> None:
    if study.jobs.filter(kind="export", state=Job.State.RUNNING).exists():
        raise InputError(Problem(_("An export is being written."), _("Try again in a moment.")))
    exports = study.jobs.filter(kind="export").exclude(state=Job.State.WAITING)
    JobFile.objects.filter(job__in=exports).delete()
    exports.delete()
