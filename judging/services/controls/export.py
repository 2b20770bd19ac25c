"""checks.csv, and what study.json tells of practice and checks."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from judging.controls.marking import reaches
from judging.controls.settings import (
    DEGRADED,
    KNOWN,
    PRACTICE,
    REPEAT,
    TOLERANCE,
    keeps_parents,
)
from judging.controls.wording import notation
from judging.models import Exclusion, Study
from judging.services.controls.records import Check, Record, Tally
from judging.services.controls.rules import breaches
from judging.services.results.contents import CHECKS
from judging.services.studies.participants import current_exclusions

if TYPE_CHECKING:
    import pandas as pd


def checks_table(study: Study, records: Sequence[Record]) -> "pd.DataFrame":
    """A row for each practice item and hidden check of each judge, answered or not."""
    import pandas as pd

    exclusions = current_exclusions(study)
    rows = [
        (
            *(record.participant.key, record.participant.group, *_row(check)),
            int(any((record.participant.pk, block) in exclusions for block in (None, check.block))),
            int(study.simulated),
        )
        for record in records
        for check in record.checks
    ]
    whole_numbers = dict.fromkeys(("item", "original_position", "passed"), "Int64")
    return pd.DataFrame(rows, columns=CHECKS.header).astype(whole_numbers)


def _row(check: Check) -> Iterator[Any]:
    trial, found = check.trial, check.mark
    control = trial.secret["control"]
    yield from (check.block, check.position, check.number, trial.role)
    yield from (control.get("number"), check.original_position)
    yield from (trial.topic, trial.document, trial.condition)
    yield "|".join(item.system for item in trial.arranged(check.order) if item.system)
    yield from notation(found, check.order) if found else ("", "")
    yield None if found is None or found.passed is None else int(found.passed)
    yield check.seconds
    yield check.answered_at.isoformat(timespec="milliseconds") if check.answered_at else ""
    yield check.degraded_text


def describe_controls(study: Study, records: Sequence[Record]) -> dict[str, Any]:
    """The settings as they were frozen, and under `outcome` what came of them."""
    controls, size = study.controls, len(study.controls.get(PRACTICE, ()))
    practised = [each for each in records if size and each.participant.answered >= size]
    by_kind = {
        kind: Tally.of(c.mark for each in records for c in each.checks if c.trial.role == kind)
        for kind in (PRACTICE, KNOWN, DEGRADED, REPEAT)
    }
    by_rule = Exclusion.objects.filter(participant__study=study, by_rule=True)
    verdicts = dict(by_rule.values_list("participant_id", "excluded"))
    exclusions = current_exclusions(study)
    replaced = {each.participant.replaces_id for each in records}
    # The rules leave no row for the unfinished, nor for those whom an organizer has ruled on.
    ruled_out = [
        each.participant
        for each in records
        if verdicts.get(each.participant.pk)
        or (each.participant.pk not in replaced and any(breaches(study, each)))
    ]
    return {
        **({"repeat_tolerance": TOLERANCE} if "repeats" in controls else {}),
        **{name: controls[name] for name in sorted(controls)},
        "whole_documents": keeps_parents(study.protocol_spec)
        and any(c.trial.parent for each in records for c in each.checks),
        "outcome": {
            "marks": {kind: tally._asdict() for kind, tally in by_kind.items() if tally.marked},
            "practised": len(practised),
            "under_pass_mark": sum(
                not reaches(*each.practice, controls.get("pass_mark", 0)) for each in practised
            ),
            "excluded_by_rule": len(ruled_out),
            "unfinished_by_rule": sum(not judge.finished for judge in ruled_out),
            "readmitted": sum((judge.pk, None) not in exclusions for judge in ruled_out),
        },
    }
