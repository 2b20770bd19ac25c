"""What a study was, as plain data: the export's study.json."""

from dataclasses import asdict
from typing import Any

from judging.models import Study
from judging.services.participants import current_exclusions
from judging.services.plans import plan_of, real_work
from metrics import __version__


def describe_study(study: Study) -> dict[str, Any]:
    """It holds no link, so it can be published with the answers."""
    plan, campaign = real_work(plan_of(study)), study.campaign
    participants = list(study.participants.select_related("replaces"))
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
        "timed": study.rules.timed,
        "simulated": study.simulated,
        "state": study.state,
        "opened_at": study.opened_at and study.opened_at.isoformat(timespec="seconds"),
        "closed_at": study.closed_at and study.closed_at.isoformat(timespec="seconds"),
        "seed": study.seed,
        "fingerprint": study.fingerprint,
        "language": study.language,
        "instructions": study.frozen["instructions"],
        "settings": plan.settings,
        "design": {
            "allocation": study.rules.allocation.name,
            "groups": len({seat.group for seat in plan.seats}),
            "participants": len(plan.seats),
            "systems": sorted({system for trial in plan.trials for system in trial.systems} - {""}),
            "topics": len({trial.topic for trial in plan.trials} - {""}),
            "documents": len({trial.document for trial in plan.trials}),
            "trials": len(plan.trials),
            "assignments": sum(len(seat.visits) for seat in plan.seats),
            "audit": [asdict(check) for check in study.rules.allocation.audit(plan)],
        },
        "participants": [
            {
                "participant": each.key,
                "group": each.group,
                "answered": each.answered,
                "total": each.total,
                "replaces": each.replaces and each.replaces.key,
            }
            for each in participants
        ],
        "exclusions": [
            {"participant": each.participant.key, "block": each.block, "reason": each.reason}
            for each in current_exclusions(study).values()
        ],
        "log": [
            {"at": each.created_at.isoformat(timespec="seconds"), "action": each.action}
            | each.details
            for each in study.events.all()
        ],
    }
