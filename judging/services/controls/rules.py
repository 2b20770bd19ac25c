"""The rules that exclude a judge, which were frozen with the study."""

import functools
from collections.abc import Hashable, Sequence

from django.db.models import F

from judging.controls.marking import reaches
from judging.models import Event, Exclusion, Participant, Study
from judging.services.controls.records import Record, records_of
from metrics.exclusion import RULE_REASONS


def has_rules(study: Study) -> bool:
    return bool(study.controls.keys() & {"min_passed", "min_seconds"})


def breaches(study: Study, record: Record) -> tuple[bool, bool]:
    """Whether the judge has passed too few checks, and whether they have been too fast.

    Someone who can still go on is in breach only once no answers to come could make up for it.
    """
    judge = record.participant
    tally, seconds = record.hidden, record.median_seconds
    if study.is_open and not (judge.finished or judge.revoked_at):
        tally, seconds = record.best_hidden, record.best_median_seconds
    return (
        not reaches(*tally, study.controls.get("min_passed", 0)),
        seconds is not None and seconds < study.controls.get("min_seconds", 0),
    )


def unfinished_exclusions(study: Study) -> list[Exclusion]:
    """The rules' verdicts on those who have not finished, which are worked out and never stored.

    To settle them as each answer came would slow the reply, and show which screen was a check.
    """
    if not has_rules(study):
        return []
    unfinished = study.participants.filter(answered__gt=0, answered__lt=F("total"))
    versions = {
        judge: (study.state, judge.answered, judge.last_answer_at, judge.revoked_at)
        for judge in unfinished.filter(replacement=None)
    }
    # The dashboard asks every few seconds, so only those who have moved are read again.
    known = _known_breaches(study.pk, study.created_at)
    found = {judge: known.get(judge.pk, (None, (False, False))) for judge in versions}
    for record in records_of(study, [each for each in found if found[each][0] != versions[each]]):
        judge = record.participant
        found[judge] = known[judge.pk] = versions[judge], breaches(study, record)
    return [
        Exclusion(participant=judge, reason=RULE_REASONS[broken], by_rule=True)
        for judge, (_version, broken) in found.items()
        if any(broken)
    ]


@functools.lru_cache(maxsize=16)
def _known_breaches(*_study: Hashable) -> dict[int, tuple[Hashable, tuple[bool, bool]]]:
    """By judge: what their breaches rested on, and the breaches."""
    return {}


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
