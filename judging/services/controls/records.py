"""How judges did on practice and hidden checks. It is worked out from their answers each time."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from statistics import median
from typing import Any, NamedTuple

from django.db.models import F

from judging.controls.marking import Mark, mark
from judging.controls.settings import DEGRADED, PRACTICE
from judging.models import Answer, Assignment, Participant, Study
from judging.protocols.cells import Values
from judging.protocols.plan import Trial
from judging.protocols.withdrawn import came_too_late
from judging.services.answering.times import times_of
from judging.services.studies.trials import TrialReader

# Judges whose rows are read together, which bounds the memory and the size of a query.
_BATCH = 200
_PLACE = ("participant_id", "trial_id", "position", "order")


class Tally(NamedTuple):
    passed: int
    marked: int

    @classmethod
    def of(cls, marks: Iterable[Mark | None]) -> "Tally":
        verdicts = [each.passed for each in marks if each and each.passed is not None]
        return cls(sum(verdicts), len(verdicts))


@dataclass
class Check:
    """One practice item or hidden check of one judge. It has no mark until it is answered."""

    position: int
    block: int
    number: int
    trial: Trial
    order: list[int]
    mark: Mark | None = None
    seconds: float | None = None
    answered_at: datetime | None = None
    # Where the judge met the trial that this one is a copy of.
    original_position: int | None = None

    @property
    def degraded_text(self) -> str:
        control = self.trial.secret["control"]
        return self.trial.items[control["damaged"]].text if "damaged" in control else ""


@dataclass
class Record:
    participant: Participant
    checks: list[Check] = field(default_factory=list)
    # Of each real trial that they have answered, as answers.csv has them.
    seconds: list[float] = field(default_factory=list)
    # They gave the worst value to every degraded copy, and to every output that it was made from.
    is_flat: bool = False

    @property
    def median_seconds(self) -> float | None:
        return median(self.seconds) if self.seconds else None

    @property
    def best_median_seconds(self) -> float | None:
        """Should they take their time over every trial that is left."""
        left = self.participant.total - len(self.checks) - len(self.seconds)
        return median(self.seconds + [math.inf] * left) if self.seconds else None

    @property
    def best_hidden(self) -> Tally:
        """Should they pass every check that is left."""
        hidden = [each for each in self.checks if each.trial.role != PRACTICE]
        left = [each.trial.role for each in hidden if each.mark is None]
        if self.is_flat and DEGRADED in left:
            hidden = [each for each in hidden if each.trial.role != DEGRADED]
        passed, marked = Tally.of(each.mark for each in hidden)
        return Tally(passed + len(left), marked + len(left))

    @property
    def practice(self) -> Tally:
        return Tally.of(each.mark for each in self.checks if each.trial.role == PRACTICE)

    @property
    def hidden(self) -> Tally:
        return Tally.of(each.mark for each in self.checks if each.trial.role != PRACTICE)


def study_records(study: Study) -> list[Record]:
    """Every participant's. They are empty, at no cost, in a study without practice or checks."""
    participants = list(study.participants.select_related("replaces"))
    return records_of(study, participants) if study.controls else list(map(Record, participants))


def records_of(study: Study, participants: Sequence[Participant]) -> list[Record]:
    return [
        record
        for start in range(0, len(participants), _BATCH)
        for record in _Reader(study, participants[start : start + _BATCH]).records()
    ]


class _Reader:
    def __init__(self, study: Study, participants: Sequence[Participant]) -> None:
        self.study, self.participants = study, participants
        self.assignments = list(
            Assignment.objects.filter(participant__in=participants)
            .exclude(trial__role="")
            .order_by("participant_id", "position")
            .values_list(*_PLACE, "block", named=True)
        )
        reader = TrialReader(study)
        stored = reader.by_id(row.trial_id for row in self.assignments)
        self.trials = {pk: (each.number, each.trial) for pk, each in stored.items()}
        numbers = sorted({_original(trial) or 0 for _number, trial in self.trials.values()})
        self.originals = {
            each.number: (each.pk, each.trial)
            for start in range(0, len(numbers), _BATCH)
            for each in reader.read(study.trials.filter(number__in=numbers[start : start + _BATCH]))
        }
        # By judge, then by trial: each revision in turn.
        self.answers: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for row in (
            Answer.objects.filter(assignment__participant__in=participants)
            .annotate(**{name: F(f"assignment__{name}") for name in _PLACE})
            .order_by("revision")
            .values_list(
                *(*_PLACE, "payload", "payload_version"),
                *("browser_seconds", "server_seconds", "received_at"),
                named=True,
            )
        ):
            self.answers[row.participant_id][row.trial_id].append(row)

    def records(self) -> list[Record]:
        records = {each.pk: Record(each) for each in self.participants}
        for row in self.assignments:
            records[row.participant_id].checks.append(self._check(row))
        for pk, record in records.items():
            answers = self.answers[pk]
            real = [rows for trial, rows in answers.items() if trial not in self.trials]
            record.seconds = [times_of(rows)[0] for rows in real]
            _fail_flat_liner(record)
        return list(records.values())

    def _check(self, row: Any) -> Check:
        number, trial = self.trials[row.trial_id]
        check = Check(row.position, row.block, number, trial, row.order)
        answers = self.answers[row.participant_id]
        if not (given := answers.get(row.trial_id)):
            return check
        # Whoever revises a practice answer has read the explanation.
        given = given[:1] if trial.role == PRACTICE else given
        original = None
        if source := _original(trial):
            pk, planned = self.originals[source]
            original = self._values(planned, answers[pk][-1]) if pk in answers else {}
            check.original_position = answers[pk][-1].position if pk in answers else None
        check.mark = mark(trial, self._values(trial, given[-1]), original)
        if came_too_late(trial, given[-1].received_at):
            check.mark = Mark(None, [])
        check.seconds, check.answered_at = times_of(given)[0], given[-1].received_at
        return check

    def _values(self, trial: Trial, answer: Any) -> Values:
        protocol, settings = self.study.protocol_spec, self.study.frozen["settings"]
        version = answer.payload_version
        return protocol.values(settings, trial, answer.order, answer.payload, version)


def _original(trial: Trial) -> int | None:
    return trial.secret["control"].get("original")


def _fail_flat_liner(record: Record) -> None:
    """A copy cannot do worse than the worst. But always giving the worst must not escape notice."""
    copies = [each for each in record.checks if each.trial.role == DEGRADED]
    marked = [(each, each.mark) for each in copies if each.mark and each.mark.points]
    if len(marked) > 1 and all(found.passed is None for _check, found in marked):
        record.is_flat = True
        for check, found in marked:
            check.mark = replace(found, passed=False)
