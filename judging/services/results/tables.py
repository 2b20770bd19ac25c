"""A study as long tables. Every result is a function of the answers table alone.

Practice and hidden checks are in none of them.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from django.db.models import F

from judging.models import Answer, Assignment, Study
from judging.models.people import pseudonyms_in
from judging.models.study import MOST_SET_ASIDE
from judging.protocols.plan import About, Plan, Trial, slot_letter
from judging.protocols.rows import width_of
from judging.protocols.withdrawn import came_too_late
from judging.services.answering.times import times_of
from judging.services.campaigns.fields import field_headings, frozen_fields
from judging.services.goals.course import Course, has_goal
from judging.services.results.contents import ANSWERS, PLAN
from judging.services.studies.line_ends import FrozenLineEnds
from judging.services.studies.participants import current_exclusions
from judging.services.studies.plans import plan_with
from judging.services.studies.trials import StoredTrial, TrialReader
from metrics.exclusion import TEXT_WITHDRAWN
from metrics.text import length
from metrics.waves import EXPLORATORY, GOAL, SHARE, SHARES, WAVE

if TYPE_CHECKING:
    import pandas as pd

_AT_A_TIME = 2000
# Several judges share each trial, so a study of the usual size has each read only once.
_TRIALS_KEPT = 10_000
_Row = TypeVar("_Row")


class Layout:
    """Describes a study's assignments. It reads only the trials that it is asked about."""

    def __init__(self, study: Study, *, contexts: bool) -> None:
        self.participants = {
            pk: (key, group)
            for pk, key, group in study.participants.values_list("pk", "key", "group")
        }
        self._study, self._name, self._fields = study, str(study), frozen_fields(study)
        self.last_columns = [
            "study",
            "source_length",
            *field_headings(self._fields, study).values(),
        ]
        # A study that Hantei 0.1 opened has its sources' lengths only in its contexts.
        contexts = contexts or not study.documents.filter(wave=1).exists()
        self._reader = TrialReader(study, contexts=contexts, neighbours=False)
        self._trials: dict[int, StoredTrial] = {}
        self._has_all = False
        self._last: dict[str, tuple[Any, ...]] = {}
        self.line_ends = FrozenLineEnds()

    def read_plan(self) -> Plan:
        """Without neighbouring segments. The tables that follow then read no trial again."""
        trials = list(self._reader.all())
        self._trials, self._has_all = {each.pk: each for each in trials}, True
        keys = list(dict.fromkeys(key for each in trials for key in each.trial.documents))
        for start in range(0, len(keys), _AT_A_TIME):
            self._read_documents(set(keys[start : start + _AT_A_TIME]))
        return plan_with(self._study, trials)

    def with_trials(
        self, rows: Iterable[_Row], trial_id: Callable[[_Row], int] = attrgetter("trial_id")
    ) -> Iterator[tuple[_Row, int, Trial]]:
        """The rows of real trials, each with its trial's number and the trial."""
        rows = iter(rows)
        while batch := list(islice(rows, _AT_A_TIME)):
            if not self._has_all:
                self._read_trials(set(map(trial_id, batch)))
            for row in batch:
                _pk, number, trial = self._trials[trial_id(row)]
                if not trial.role:
                    yield row, number, trial

    def plan_row(self, row: Any, number: int, trial: Trial, place: int) -> tuple[Any, ...]:
        index = row.order[place]
        return (
            *self.participants[row.participant_id],
            *(row.wave, row.block, row.position, number, trial.topic, trial.documents[index]),
            *(trial.parent, trial.condition, trial.items[index].system),
            slot_letter(place % width_of(trial)),
        )

    def last_cells(self, trial: Trial, index: int) -> tuple[Any, ...]:
        """The cells of `last_columns` for one of a trial's items."""
        if cells := self._last[trial.documents[index]]:
            return cells
        source = trial.context.get("source", {})
        size = length(source["text"]) if "text" in source else None
        return (self._name, size, *[""] * len(self._fields))

    def _read_trials(self, ids: set[int]) -> None:
        if len(self._trials) > _TRIALS_KEPT:
            self._trials.clear()
        new = self._reader.by_id(ids.difference(self._trials))
        self._read_documents({key for each in new.values() for key in each.trial.documents})
        self._trials |= new

    def _read_documents(self, keys: set[str]) -> None:
        if missing := keys.difference(self._last):
            self._last |= dict.fromkeys(missing, ())
            documents = self._study.documents.filter(key__in=missing)
            for key, size, fields, line_ends in documents.values_list("key", *About._fields):
                self.line_ends.add(key, line_ends)
                self._last[key] = (self._name, size, *(fields.get(n, "") for n in self._fields))


_PLACE_FIELDS = ("participant_id", "trial_id", "wave", "block", "position", "order")


def plan_table(study: Study, layout: Layout | None = None) -> "pd.DataFrame":
    """A row for each output that a participant is shown."""
    import pandas as pd

    layout = layout or Layout(study, contexts=False)
    assignments = (
        Assignment.objects.filter(participant__in=layout.participants)
        .order_by("participant_id", "position")
        .values_list(*_PLACE_FIELDS, named=True)
    )
    rows = [
        (
            *layout.plan_row(row, number, trial, place),
            int(study.simulated),
            *layout.last_cells(trial, index),
        )
        for row, number, trial in layout.with_trials(assignments.iterator())
        for place, index in enumerate(row.order)
    ]
    table = pd.DataFrame(rows, columns=[*PLAN.header, "simulated", *layout.last_columns])
    return _with_persons(table, study)


def answers_table(study: Study, layout: Layout | None = None) -> "pd.DataFrame":
    """A row for each observation in each assignment's latest answer, excluded ones too."""
    import pandas as pd

    layout = layout or Layout(study, contexts=True)
    exclusions, protocol = current_exclusions(study), study.protocol_spec
    rows, settings = [], study.frozen["settings"]
    cells = protocol.criterion_cells(settings)
    revised = groupby(_submissions(study), attrgetter("assignment_id"))
    answered = (list(revisions) for _assignment, revisions in revised)
    for submissions, number, trial in layout.with_trials(answered, lambda each: each[0].trial_id):
        latest = submissions[-1]
        exclusion = exclusions.get((latest.participant_id, None)) or exclusions.get(
            (latest.participant_id, latest.block)
        )
        is_late = came_too_late(trial, latest.received_at)
        about = (
            *times_of(submissions),
            _timestamp(latest),
            latest.revision,
            int(exclusion is not None or is_late),
            exclusion.reason if exclusion else TEXT_WITHDRAWN * is_late,
            int(study.simulated),
        )
        for given in protocol.observations(latest.payload, latest.payload_version):
            item = trial.items[latest.order[given.place]]
            place, criterion, value, details = protocol.completed(given, trial, item, settings)
            index = latest.order[place]
            output = trial.items[index]
            if layout.line_ends and any(ends := layout.line_ends.at(trial, index)):
                details = protocol.in_given_texts(details, *ends)
            own = (*protocol.columns(trial, output, settings), *cells[criterion], *details)
            rows.append(
                (
                    *layout.plan_row(latest, number, trial, place),
                    *(criterion, value, *about, length(output.text)),
                    *(latest.instructions_version, *own),
                    *layout.last_cells(trial, index),
                )
            )
    declared = [*protocol.extra_columns, *protocol.criterion_columns, *protocol.detail_columns]
    names = [*PLAN.header, *ANSWERS.header, *declared, *layout.last_columns]
    table = pd.DataFrame(rows, columns=names)
    # Beside a blank, pandas would make 4.0 of 4, and NaN, which is not JSON, of the blank.
    for place, name in enumerate(names):
        if table[name].hasnans:
            table[name] = pd.Series([row[place] for row in rows], dtype=object)
    return _with_persons(_with_waves(table, study), study)


def _with_waves(table: "pd.DataFrame", study: Study) -> "pd.DataFrame":
    """With the columns by which an analysis keeps its error rate, in a study that needs any."""
    if after_verdict := list(
        study.waves.filter(after_verdict=True).values_list("number", flat=True)
    ):
        table[EXPLORATORY] = table[WAVE].isin(after_verdict).astype(int)
    if has_goal(study):
        course = Course.of(study)
        shares = dict(enumerate(SHARES[: len(course.decisions)], 1))
        goal, deciding = course.schedule["goal"], course.schedule["criterion"]
        table[SHARE] = [shares.get(wave, 0.0) for wave in table[WAVE]]
        table[GOAL] = [goal if deciding in ("", name) else "" for name in table["criterion"]]
    return table


def _with_persons(table: "pd.DataFrame", study: Study) -> "pd.DataFrame":
    """A study with named judges has their pseudonyms, by which an analysis counts each once."""
    if pseudonyms := pseudonyms_in(study):
        table["person"] = [pseudonyms.get(key, "") for key in table["participant"]]
    return table


def submission_records(study: Study, layout: Layout | None = None) -> Iterator[dict[str, Any]]:
    """Every answer as it was stored, with those that a revision has superseded."""
    layout = layout or Layout(study, contexts=False)
    for row, number, trial in layout.with_trials(_submissions(study)):
        yield {
            "participant": layout.participants[row.participant_id][0],
            "position": row.position,
            "trial": number,
            "systems": [trial.items[index].system for index in row.order],
            "revision": row.revision,
            "payload": row.payload,
            "payload_version": row.payload_version,
            "instructions_version": row.instructions_version,
            "browser_seconds": row.browser_seconds,
            "server_seconds": row.server_seconds,
            "answered_at": _timestamp(row),
            "simulated": study.simulated,
        }


def _submissions(study: Study) -> Iterator[Any]:
    # Trials are answered in order, but for a few set aside, so later assignments need no look.
    return (
        Answer.objects.filter(
            assignment__participant__study=study,
            assignment__position__lte=F("assignment__participant__answered") + MOST_SET_ASIDE,
        )
        .annotate(**{name: F(f"assignment__{name}") for name in _PLACE_FIELDS})
        .order_by("assignment__participant_id", "assignment__position", "revision")
        .values_list(
            *_PLACE_FIELDS,
            *("assignment_id", "revision", "payload", "payload_version", "instructions_version"),
            *("browser_seconds", "server_seconds", "received_at"),
            named=True,
        )
        .iterator()
    )


def _timestamp(row: Any) -> str:
    return row.received_at.isoformat(timespec="milliseconds")
