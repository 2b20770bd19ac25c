"""Planning a study's next wave. Nothing here writes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Max
from django.utils.translation import gettext as _

from judging.controls.settings import DEGRADED, REPEAT
from judging.corpus import Corpus
from judging.models import Exclusion, Participant, Study
from judging.models.waves import Wave
from judging.protocols.allocation import BalancedGroups, Panel, check_size
from judging.protocols.base import Data
from judging.protocols.plan import Plan, Seat, Trial
from judging.protocols.surroundings import with_surroundings
from judging.protocols.waves import WavePlan, narrowed
from judging.services.campaigns.fields import with_fields
from judging.services.goals.course import has_goal
from judging.services.grades.selecting import require_current
from judging.services.human_outputs.currency import require_current_outputs
from judging.services.people.limits import limits_version
from judging.services.people.planning import require_within_limits, wave_seats
from judging.services.studies.analysis_limits import check_systems
from judging.services.studies.fingerprints import digest_of
from judging.services.studies.freezing import require_opened
from judging.services.studies.line_ends import with_line_ends
from judging.services.waves import changes, drawing
from judging.services.waves.asking import MOST_SEED, Request, nothing_to_add
from judging.services.waves.checks import examples_of, with_checks
from judging.services.waves.dealing import Dealt, PanelDealer, only_documents
from judging.services.waves.groups import check_for_groups, deal_as_before, deal_to_groups
from judging.services.waves.history import last_wave
from judging.services.waves.late import late_trials
from judging.services.waves.material import Material
from judging.services.waves.past import Past
from judging.showing.ahead import without_rendered
from metrics.errors import InputError, Problem, suggest


@dataclass
class PlannedWave:
    """`plan` has the wave's seats alone: those of the `returning` judges, then the newcomers'."""

    past: Past
    # Not yet stored.
    wave: Wave
    plan: Plan
    returning: list[Participant]
    # By index in the plan's trials, the ids of those that the study has already.
    stored: dict[int, int]
    # The texts that have changed in the campaign, if the wave is asked for despite them.
    changed: list[str]
    basis: list[Any]

    def real_work(self) -> WavePlan:
        trials = self.plan.trials
        seats = [
            Seat(seat.group, [visit for visit in seat.visits if not trials[visit.trial].role])
            for seat in self.plan.seats
        ]
        # Real trials come first, so they keep their indices.
        plan, late = narrowed(self.plan, seats)[0], list(self.wave.late_systems)
        if not (late or self.stored):
            return WavePlan(plan)
        met = [self.past.met[row.pk] for row in self.returning]
        return WavePlan(plan, self.stored, late, met + [set()] * (len(seats) - len(met)))


def can_grow(study: Study) -> bool:
    is_fixed = study.is_draft or study.simulated or has_goal(study)
    return not is_fixed and study.protocol_spec.allocation.takes_waves


def basis_of(study: Study) -> list[Any]:
    """While these stay the same, so does the plan of the next wave. They are quick to read."""
    basis: list[Any] = [study.created_at.isoformat(), last_wave(study), study.campaign.revision]
    if not study.recruitment.get("crowd"):
        holders = study.participants.filter(replacement=None)
        rows = holders.values_list("pk", "outcome", "revoked_at")
        basis += [[pk, outcome, bool(revoked_at)] for pk, outcome, revoked_at in rows]
        basis += Exclusion.objects.filter(participant__study=study).aggregate(Max("pk")).values()
    return basis + limits_version(study)


def plan_wave(study: Study, request: Request) -> PlannedWave:
    """Raises InputError, with the cause and what can be done, for a wave that cannot work."""
    study = Study.objects.select_related("campaign").get(pk=study.pk)
    _require_growing(study, request)
    request.check()
    basis, past = basis_of(study), Past(study)
    _check_request(past, request)
    number = len(past.waves) + 1
    seed = _seed_of(study, number) if request.seed is None else request.seed
    material = Material(past, request.systems, seed)
    systems = [*past.systems, *material.late]
    check_systems(len(systems) + len(past.anchors))

    corpus, trials, changed = _new_trials(material, request)
    if changed and not request.despite_changes:
        raise changes.changes_error(changed)
    dealt = _deal(material, request, trials)
    grown = dealt.settings | ({"systems": systems} if material.late else {})
    if request.topics:
        grown["topics"] = list(dict.fromkeys([*past.topics, *(each.topic for each in trials)]))
    plan, stored = _completed(material, corpus, dealt, past.settings | grown), dealt.stored
    check_size(sum(row.total for row in past.rows) + sum(len(s.visits) for s in plan.seats))

    at_work = [index for index, seat in enumerate(plan.seats) if seat.visits]
    returning = [dealt.returning[index] for index in at_work if index < len(dealt.returning)]
    plan = replace(plan, seats=[plan.seats[index] for index in at_work])
    require_within_limits(study, plan, wave_seats(study, returning, len(plan.seats)))
    heading = [past.waves[-1].fingerprint, [row.key for row in returning], list(stored)]
    wave = Wave(
        study=study,
        number=number,
        asked=request.asked(),
        seed=seed,
        fingerprint=digest_of(heading, plan),
        settings=past.waves[-1].settings | grown,
        campaign_revision=study.campaign.revision,
        late_systems=material.late,
    )
    return PlannedWave(past, wave, plan, returning, stored, changed, basis)


def _seed_of(study: Study, number: int) -> int:
    digest = hashlib.sha256(json.dumps([study.seed, number]).encode()).digest()
    return int.from_bytes(digest[:4]) % MOST_SEED


def _require_growing(study: Study, request: Request) -> None:
    if not request.for_goal:
        _require_taking_requests(study)
    if study.protocol_version != study.protocol_spec.version:
        cause = _("The protocol has changed since the study opened, so new screens could differ.")
        raise InputError(Problem(cause, _("Clone the study instead.")))


def _require_taking_requests(study: Study) -> None:
    require_opened(study)
    if study.simulated:
        cause = _("A dry run takes no further wave.")
        raise InputError(Problem(cause, _("Extend the study that it was made from.")))
    if has_goal(study):
        cause = _("A study with a goal adds its own waves. Any other would spoil its error rate.")
        raise InputError(Problem(cause, _("Clone the study instead.")))
    if not can_grow(study):
        cause = _("This study settles what another one left open, so it takes no further wave.")
        raise InputError(Problem(cause, _("Draft a new one for what is still open.")))


def _check_request(past: Past, request: Request) -> None:
    allocation = past.protocol.allocation
    if (request.documents or request.document_keys) and past.grows_by_topic:
        cause = _("A judge reads all of a topic’s texts together, so a topic cannot gain texts.")
        raise InputError(Problem(cause, _("Add further topics instead (--topics).")))
    if request.topics and not past.first.topic:
        raise InputError(Problem(_("The study has no topics."), _("Add documents instead.")))
    if request.systems and not past.protocol.compares_systems:
        raise InputError(_("This study compares no systems, so it cannot take a late one."))
    for name in request.only_systems:
        if name not in (*past.systems, *past.anchors):
            cause = _("The study has no system called “%(name)s”.") % {"name": name}
            raise InputError(Problem(cause, suggest(name, past.systems)))
    if isinstance(allocation, BalancedGroups):
        check_for_groups(past, request)
    elif request.systems and not isinstance(allocation, Panel):
        raise only_documents()
    if len(_earlier_systems(past, request)) < past.places:
        cause = _("A screen shows %(size)d outputs, but the study has only %(count)d systems.")
        about = {"size": past.places, "count": len(_earlier_systems(past, request))}
        raise InputError(Problem(cause % about, _("Keep more systems in the wave.")))


def _earlier_systems(past: Past, request: Request) -> list[str]:
    return [each for each in past.systems if each in (request.only_systems or past.systems)]


def _new_trials(material: Material, request: Request) -> tuple[Corpus, list[Trial], list[str]]:
    """The texts that the wave needs, its new trials, and the frozen texts that have changed."""
    past, study = material.past, material.study
    earlier = _earlier_systems(past, request)
    systems, keys = [*earlier, *material.late], list(dict.fromkeys(request.document_keys))
    if request.documents:
        keys = drawing.draw_documents(material, request.documents, systems)
    # A degraded copy of one of the study's own trials is shown among its neighbours.
    deals_again = request.judges_per_item or request.participants or request.for_goal
    may_copy = DEGRADED in study.controls and deals_again
    needed = {*keys, *past.documents} if material.late or may_copy else set(keys)
    corpus = material.corpus(None if request.topics else needed)
    trials: list[Trial] = []
    changed = changes.changed_earlier(material) if request.adds_material else []
    if material.late:
        late = late_trials(material, corpus, earlier)
        trials, differing = changes.without_changed(material, corpus, late)
        changed = list(dict.fromkeys([*differing, *changed]))
    if keys:
        drawing.check_named(material, corpus, keys)
        drawn = material.trials(corpus, systems, documents=keys)
        trials += drawn
        changed += changes.changed_outside(material, corpus, drawn)
    if request.topics:
        trials += drawing.trials_of_new_topics(material, corpus, request.topics, systems)
    if trials:
        _require_current(material, systems)
    return corpus, trials, changed


def _require_current(material: Material, systems: Sequence[str]) -> None:
    study, keys = material.study, {then: now for now, then in material.names.items()}
    if grades := study.protocol_spec.name_of(Data.GRADES, material.settings):
        require_current(study.campaign, grades)
    if systems:
        shown = [*systems, *material.past.anchors]
        require_current_outputs(study.campaign, {keys.get(name, name) for name in shown})


def _deal(material: Material, request: Request, trials: list[Trial]) -> Dealt:
    past, allocation = material.past, material.past.protocol.allocation
    if isinstance(allocation, Panel):
        return PanelDealer(past, request, allocation, material.seed).deal(trials, material.late)
    if isinstance(allocation, BalancedGroups):
        return deal_to_groups(past, request, allocation, trials, material.seed)
    return deal_as_before(past, request, trials, material.seed)


def _completed(material: Material, corpus: Corpus, dealt: Dealt, settings: dict[str, Any]) -> Plan:
    """The plan with its checks, and with all that stands round its texts."""
    past = material.past
    plan, examples = without_rendered(Plan(settings, dealt.trials, dealt.seats)), examples_of(past)
    if not plan.trials:
        raise nothing_to_add()
    if past.study.controls:
        plan = with_checks(plan, examples, past, len(dealt.returning), material.seed)
    as_frozen = {*dealt.stored, *range(len(dealt.trials), len(dealt.trials) + len(examples))}

    def is_new(index: int, trial: Trial) -> bool:
        is_repeat = trial.role == REPEAT and trial.secret["control"]["original"] - 1 in as_frozen
        return index not in as_frozen and not is_repeat

    if new := {index: trial for index, trial in enumerate(plan.trials) if is_new(index, trial)}:
        part = Plan(settings, list(new.values()), [])
        part = with_surroundings(part, corpus, past.protocol.settings_form, is_part=True)
        part = with_line_ends(with_fields(part, corpus), corpus)
        new = dict(zip(new, part.trials, strict=True))
        trials = [new.get(index, trial) for index, trial in enumerate(plan.trials)]
        plan = replace(plan, trials=trials, documents=part.documents)
    # Only examples that nobody meets are dropped, so a copy's original keeps its index.
    return narrowed(plan, plan.seats)[0]
