"""The rules that exclude a judge, which were frozen with the study."""

from collections.abc import Sequence

from judging.models import Event, Exclusion, Participant, Study
from judging.protocols.controls.marking import reaches
from judging.services.controls.records import Record, records_of
from metrics.exclusion import RULE_REASONS


def has_rules(study: Study) -> bool:
    return bool(study.controls.keys() & {"min_passed", "min_seconds"})


def breaches(study: Study, record: Record) -> tuple[bool, bool]:
    """Whether the judge has passed too few checks, and whether they have been too fast."""
    seconds = record.median_seconds
    return (
        not reaches(*record.hidden, study.controls.get("min_passed", 0)),
        seconds is not None and seconds < study.controls.get("min_seconds", 0),
    )


def apply_rules(study: Study, finished: Sequence[Participant]) -> None:
    """Writes only where the verdict has changed, and never overrules anyone else's decision."""
    if not has_rules(study):
        return
    for record in records_of(study, finished):
        judge, broken = record.participant, breaches(study, record)
        earlier = list(judge.exclusions.filter(block=None))
        is_excluded = bool(earlier) and earlier[-1].excluded
        if any(broken) != is_excluded and all(row.by_rule for row in earlier):
            _decide(judge, any(broken), RULE_REASONS[broken])
            if any(broken) and study.controls.get("dismiss"):
                judge.outcome = Participant.Outcome.FAILED
                judge.save(update_fields=["outcome"])


def _decide(judge: Participant, excluded: bool, reason: str) -> None:
    Exclusion.objects.create(participant=judge, excluded=excluded, reason=reason, by_rule=True)
    Event.objects.create(
        study_id=judge.study_id,
        action=Event.Action.EXCLUDED if excluded else Event.Action.READMITTED,
        details={"participant": judge.key, "block": None, "reason": reason, "by_rule": True},
    )
