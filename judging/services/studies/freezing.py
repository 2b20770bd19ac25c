"""Opening a study, which freezes it, and closing it."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from judging.models import Assignment, Campaign, Event, Organizer, Participant, Study, Trial
from judging.models.study import DESIGN_FIELDS
from judging.protocols.plan import Plan, Seat
from judging.services.controls.withholding import discard_revealing_exports
from judging.services.human_outputs.currency import require_current_outputs
from judging.services.storage.bulk import Rows
from judging.services.studies.plans import plan_of
from judging.services.studies.sources import corpus_version
from metrics.errors import InputError, Problem
from metrics.text import get_language

# What a study records on opening, though no judge sees it.
_UNSEEN = ("campaign_revision", "text_tools")


def open_study(
    study: Study, organizer: Organizer | None = None, *, shown: list[Any] | None = None
) -> Study:
    """Freezes a draft, or reopens a closed study. An open one stays as it is.

    `shown` is the `plan_inputs` that the organizer confirmed, and no other draft is frozen.
    """
    while True:
        study = _reloaded(study)
        if study.simulated or not study.is_draft:
            return _reopen(study, organizer)
        if shown is not None and plan_inputs(study) != shown:
            cause = _("The study or its texts changed while it was being opened.")
            raise InputError(Problem(cause, _("Check it, and open it again.")))
        # Planning comes before the transaction, which on SQLite would hold up other studies'
        # judges. So it counts only if nothing that it read has changed since.
        _require_current_grades(study)
        plan = plan_of(study)
        if study.rules.compares_systems:
            shown_systems = {system for trial in plan.trials for system in trial.systems}
            require_current_outputs(study.campaign, shown_systems)
        frozen = FrozenPlan(study, plan)
        with transaction.atomic():
            if plan_inputs(_reloaded(study, lock=True)) == plan_inputs(study):
                frozen.write_rows(study)
                frozen.mark_open(study)
                study.events.create(action=Event.Action.OPENED, organizer=organizer)
                discard_revealing_exports(study)
                return study


@transaction.atomic
def close_study(study: Study, organizer: Organizer | None = None) -> Study:
    study = _reloaded(study, lock=True)
    require_opened(study)
    if study.is_open:
        study.state, study.closed_at = Study.State.CLOSED, timezone.now()
        study.save(update_fields=["state", "closed_at"])
        study.events.create(action=Event.Action.CLOSED, organizer=organizer)
    return study


def require_opened(study: Study) -> None:
    if study.is_draft:
        raise InputError(
            Problem(
                _("Study “%(name)s” is still a draft.") % {"name": study},
                _("Open it first, or simulate it for a dry run."),
            )
        )


def frozen_context(study: Study, plan: Plan) -> dict[str, Any]:
    """All that the judges' pages need beside the trials."""
    if not study.is_draft:
        return study.frozen
    with translation.override(study.language):
        instructions = study.instructions or study.rules.instructions(plan.settings)
    return {
        "settings": plan.settings,
        "instructions": instructions,
        "output_language": study.campaign.language,
        "source_language": study.campaign.source_language or study.campaign.language,
        "campaign_revision": study.campaign.revision,
        "text_tools": _text_tools(study.campaign),
    }


def _text_tools(campaign: Campaign) -> dict[str, str]:
    """The versions on which baselines, limits and the numbers of sentences depend."""
    language = get_language(campaign.source_language or campaign.language)
    by_lines = campaign.sentences == Campaign.Splitting.LINES
    sentences = "lines" if by_lines else language.sentence_signature
    return {"sentences": sentences, "words": language.signature}


class FrozenPlan:
    """All that opening a study writes, made ready before any transaction begins."""

    def __init__(self, study: Study, plan: Plan) -> None:
        # Imported late, since it brings every metric.
        from judging.services.scores.pinning import inputs_for_opening

        self.score_inputs = inputs_for_opening(study, plan.trials)
        self.seats = plan.seats
        self.context = frozen_context(study, plan)
        self.fingerprint = _fingerprint(study, plan, self.context)
        trials = [Trial(number=n, **vars(trial)) for n, trial in enumerate(plan.trials, 1)]
        digits = max(2, len(str(len(plan.seats))))
        participants = [
            Participant(
                key=f"P{number:0{digits}}",
                group=seat.group,
                blocks=seat.visits[-1].block,
                total=len(seat.visits),
            )
            for number, seat in enumerate(plan.seats, 1)
        ]
        self.trials = Rows(Trial, trials)
        self.participants = Rows(Participant, participants)
        self.assignments = [
            Rows(Assignment, assignments_for(participant, seat, trials))
            for participant, seat in zip(participants, plan.seats, strict=True)
        ]

    def write_rows(self, draft: Study, progress: Callable[[int], None] = lambda done: None) -> None:
        """`progress` hears how many participants have their rows."""
        self.trials.insert(study_id=[draft.pk] * len(self.trials.values))
        self.participants.insert(study_id=[draft.pk] * len(self.seats))
        trial_ids = list(draft.trials.order_by("number").values_list("pk", flat=True))
        for index, participant in enumerate(draft.participants.all()):
            visits = self.seats[index].visits
            self.assignments[index].insert(
                participant_id=[participant.pk] * len(visits),
                trial_id=[trial_ids[visit.trial] for visit in visits],
            )
            progress(index + 1)

    def mark_open(self, draft: Study) -> None:
        draft.frozen, draft.fingerprint = self.context, self.fingerprint
        draft.protocol_version = draft.rules.version
        draft.state, draft.opened_at = Study.State.OPEN, timezone.now()
        draft.save()
        self.score_inputs.save(draft)


def assignments_for(
    participant: Participant, seat: Seat, trials: Sequence[Trial] | Mapping[int, Trial]
) -> Iterator[Assignment]:
    sizes = Counter(visit.block for visit in seat.visits)
    reached: Counter[int] = Counter()
    for position, visit in enumerate(seat.visits, 1):
        reached[visit.block] += 1
        yield Assignment(
            participant=participant,
            trial=trials[visit.trial],
            position=position,
            block=visit.block,
            block_position=reached[visit.block],
            block_size=sizes[visit.block],
            order=visit.order,
        )


def _require_current_grades(study: Study) -> None:
    # Imported late, since the grading chain opens studies itself.
    from judging.services.grades.selecting import require_current

    if set_name := study.settings.get("set"):
        require_current(study.campaign, set_name)


@transaction.atomic
def _reopen(study: Study, organizer: Organizer | None) -> Study:
    study = _reloaded(study, lock=True)
    if study.simulated:
        cause = _("A dry run takes no real answers.")
        raise InputError(Problem(cause, _("Open the study that it was made from.")))
    if not study.is_open:
        study.state, study.closed_at = Study.State.OPEN, None
        study.save(update_fields=["state", "closed_at"])
        study.events.create(action=Event.Action.REOPENED, organizer=organizer)
        discard_revealing_exports(study)
    return study


def _reloaded(study: Study, *, lock: bool = False) -> Study:
    studies = Study.objects.select_related("campaign")
    return (studies.select_for_update() if lock else studies).get(pk=study.pk)


def plan_inputs(study: Study) -> list[Any]:
    """While these stay the same, so does the plan."""
    return [study.state, corpus_version(study), *(getattr(study, f) for f in DESIGN_FIELDS)]


def _fingerprint(study: Study, plan: Plan, context: dict[str, Any]) -> str:
    """Equal for two studies exactly when their judges see the same things in the same order."""
    digest = hashlib.sha256()
    shown = {name: value for name, value in context.items() if name not in _UNSEEN}
    heading = [
        study.protocol,
        study.rules.version,
        study.language,
        shown,
        study.controls,
        study.recruitment,
    ]
    # Documents' fields are for the analysis, and change nothing that is judged.
    trials = (
        vars(trial) | {"secret": {k: v for k, v in trial.secret.items() if k != "about"}}
        for trial in plan.trials
    )
    for part in (heading, *trials, *map(vars, plan.seats)):
        digest.update(json.dumps(part, sort_keys=True).encode())
    return digest.hexdigest()
