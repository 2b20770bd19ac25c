"""Dry runs: a closed copy of a study, filled with simulated answers."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from judging.models import Answer, Assignment, Event, Exclusion, Organizer, Study
from judging.models.guards import erase
from judging.protocols.plan import Payload, Plan, Seat
from judging.protocols.simulation import SimulatedJudge
from judging.services.freezing import freeze, frozen_context
from judging.services.plans import plan_of
from judging.services.studies import SIMULATED_SUFFIX, clone_study
from metrics.errors import InputError, Problem

Progress = Callable[[str, int, int], None]


class _Reply(NamedTuple):
    payload: Payload
    seconds: float


def simulate_study(
    study: Study,
    seed: int | None = None,
    organizer: Organizer | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Study:
    """Makes `KEY-simulated`, in place of any earlier one. The study itself is not touched."""
    if study.simulated:
        cause = _("Study “%(name)s” is a dry run already.") % {"name": study}
        raise InputError(Problem(cause, _("Simulate the study that it was made from.")))
    seed = study.seed if seed is None else seed
    plan = plan_of(study)
    replies = []
    for number, seat in enumerate(plan.seats, 1):
        replies.append(_replies(study, plan, seat, SimulatedJudge(str(number), seed)))
        progress(_("Simulating the judges"), number, len(plan.seats))

    key = study.key + SIMULATED_SUFFIX
    with transaction.atomic():
        for earlier in study.campaign.studies.filter(key=key, simulated=True):
            delete_study(earlier)
        copy = clone_study(study, key, simulated=True)
        freeze(copy, plan, frozen_context(study, plan))
        _store(copy, replies)
        copy.state, copy.closed_at = Study.State.CLOSED, timezone.now()
        copy.save()
        copy.events.create(
            action=Event.Action.SIMULATED, organizer=organizer, details={"seed": seed}
        )
    return copy


@transaction.atomic
def delete_study(study: Study) -> None:
    """Deletes a draft or a dry run. A study that has met real judges is never deleted."""
    study = Study.objects.select_for_update().get(pk=study.pk)
    if not (study.is_draft or study.simulated):
        raise InputError(_("A study that has opened cannot be deleted."))
    erase(Answer.objects.filter(assignment__participant__study=study))
    for participant in study.participants.all():
        erase(Assignment.objects.filter(participant=participant).only("pk"))
    erase(Exclusion.objects.filter(participant__study=study))
    for rows in (study.participants.all(), study.trials.only("pk"), study.events.all()):
        erase(rows)
    study.delete()


def _replies(study: Study, plan: Plan, seat: Seat, judge: SimulatedJudge) -> list[_Reply]:
    replies = []
    for visit in seat.visits:
        trial = plan.trials[visit.trial]
        items = trial.arranged(visit.order)
        posted = study.rules.simulate(judge, trial, items, plan.settings)
        form = study.rules.answer_form(posted, plan.settings, trial.slots(visit.order))
        if not form.is_valid():
            raise ValueError(f"{study.protocol} simulated an invalid answer: {form.errors!r}")
        replies.append(_Reply(form.payload(), judge.seconds(sum(len(i.text) for i in items))))
    return replies


def _store(study: Study, replies: list[list[_Reply]]) -> None:
    now = timezone.now()
    for participant, own in zip(study.participants.all(), replies, strict=True):
        clock = now - timedelta(seconds=sum(reply.seconds for reply in own))
        participant.started_at = clock
        answers = []
        assignments = participant.assignments.order_by("position").values_list("pk", flat=True)
        for assignment, reply in zip(assignments, own, strict=True):
            clock += timedelta(seconds=reply.seconds)
            answers.append(
                Answer(
                    assignment_id=assignment,
                    revision=1,
                    submission_id="simulated",
                    payload=reply.payload,
                    payload_version=study.rules.version,
                    browser_seconds=reply.seconds,
                    server_seconds=reply.seconds,
                    received_at=clock,
                )
            )
        Answer.objects.bulk_create(answers, batch_size=1000)
        participant.answered, participant.last_answer_at = participant.total, clock
        participant.save(update_fields=["answered", "started_at", "last_answer_at"])
