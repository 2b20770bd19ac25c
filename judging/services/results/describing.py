"""What a study was, as plain data: the export's study.json."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from judging.models import Study
from judging.protocols.plan import Plan
from judging.protocols.waves import merged, waves_in
from judging.services.controls.export import describe_controls
from judging.services.controls.records import Record, study_records
from judging.services.crowd.describing import describe_recruitment
from judging.services.goals.course import Course, has_goal
from judging.services.people.planning import with_limits_check
from judging.services.results.completion import is_complete
from judging.services.studies.instructions import describe_versions
from judging.services.studies.participants import current_exclusions
from judging.services.studies.plans import real_work, stored_plan
from judging.services.waves.history import describe_waves
from metrics import __version__


def describe_study(
    study: Study, records: Sequence[Record] | None = None, plan: Plan | None = None
) -> dict[str, Any]:
    """It holds no link, so it can be published with the answers. Its counts are of real trials."""
    # Counting and auditing look only at who is shown which system and document.
    plan, campaign = real_work(plan or stored_plan(study, contexts=False)), study.campaign
    records = study_records(study) if records is None else records
    waves = [(wave, wave.audit(study.protocol_spec.allocation)) for wave in waves_in(plan)]
    audit = with_limits_check(merged(each for _wave, own in waves for each in own), study, plan)
    return {
        "hantei_version": __version__,
        "campaign": {
            "key": campaign.key,
            "name": campaign.name,
            "description": campaign.description,
            "language": study.frozen["output_language"],
            "source_language": study.frozen["source_language"],
        },
        "study": study.key,
        "name": study.name,
        "protocol": study.protocol,
        "protocol_version": study.protocol_version,
        "timed": study.protocol_spec.timed,
        "simulated": study.simulated,
        "state": study.state,
        "complete": is_complete(study),
        "opened_at": study.opened_at and study.opened_at.isoformat(timespec="seconds"),
        "closed_at": study.closed_at and study.closed_at.isoformat(timespec="seconds"),
        "seed": study.seed,
        "fingerprint": study.fingerprint,
        "language": study.language,
        "instructions": study.frozen["instructions"],
        "instruction_versions": describe_versions(study) if study.corrections.exists() else [],
        "settings": plan.settings,
        "criteria": [
            each.described()
            for each in study.protocol_spec.criteria(study.frozen["settings"])
            if each.label
        ],
        "controls": describe_controls(study, records) if study.controls else None,
        "recruitment": describe_recruitment(study),
        "design": {
            "allocation": study.protocol_spec.allocation.name,
            "groups": len({seat.group for seat in plan.seats}),
            "participants": len(plan.seats),
            "systems": sorted({system for trial in plan.trials for system in trial.systems} - {""}),
            "topics": len({trial.topic for trial in plan.trials} - {""}),
            "documents": len({key for trial in plan.trials for key in trial.documents}),
            "trials": len(plan.trials),
            "assignments": sum(len(seat.visits) for seat in plan.seats),
            "audit": [asdict(check) for check in audit],
        },
        "waves": list(describe_waves(study, waves)),
        **({"goal": Course.of(study).described()} if has_goal(study) else {}),
        "participants": [_participant(record) for record in records],
        "exclusions": [
            {
                "participant": each.participant.key,
                "block": each.block,
                "reason": each.reason,
                "by_rule": each.by_rule,
            }
            for each in current_exclusions(study).values()
        ],
        "log": [
            {"at": each.created_at.isoformat(timespec="seconds"), "action": each.action}
            | each.details
            for each in study.events.all()
        ],
    }


def _participant(record: Record) -> dict[str, Any]:
    judge = record.participant
    return {
        "participant": judge.key,
        "group": judge.group,
        "answered": judge.answered
        - sum(judge.has_answered(each.position) for each in record.checks),
        "total": judge.total - len(record.checks),
        "replaces": judge.replaces and judge.replaces.key,
        "outcome": judge.outcome,
    }
