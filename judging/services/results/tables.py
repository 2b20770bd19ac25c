"""A study as long tables. Every result is a function of the answers table alone.

Practice and hidden checks are in none of them.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db.models import F

from judging.models import Answer, Assignment, Study
from judging.protocols.plan import Trial, slot_letter
from judging.protocols.withdrawn import came_too_late
from judging.services.campaigns.fields import field_headings, frozen_fields
from judging.services.studies.participants import current_exclusions
from metrics.exclusion import TEXT_WITHDRAWN
from metrics.text import length

if TYPE_CHECKING:
    import pandas as pd

PLAN_COLUMNS = (
    *("participant", "group", "block", "position", "trial"),
    *("topic", "document", "parent", "condition", "system", "slot"),
)
ANSWER_COLUMNS = (
    *("criterion", "value", "seconds", "server_seconds", "time_source", "time_flag"),
    *("answered_at", "revision", "excluded", "exclusion_reason", "simulated", "length"),
)
# The two clocks tick separately, and browsers round theirs.
_CLOCK_TOLERANCE = 0.05


class _Output(NamedTuple):
    system: str
    document: str
    length: int
    extra: tuple[Any, ...]
    # The cells of `_Layout.last_columns`.
    last: tuple[Any, ...]


class _Layout:
    """A study's participants and real trials, to describe its assignments."""

    def __init__(self, study: Study) -> None:
        self.participants = {each.pk: (each.key, each.group) for each in study.participants.all()}
        self.trials: dict[int, int] = {}
        self.outputs: dict[int, list[_Output]] = {}
        self.planned: dict[int, Trial] = {}
        rules, settings = study.rules, study.frozen["settings"]
        for stored in study.trials.filter(role="").iterator():
            self.planned[stored.pk] = stored.planned()
            self.trials[stored.pk] = stored.number
        self._study = str(study)
        self._fields = frozen_fields(trial.secret for trial in self.planned.values())
        self.last_columns = [
            "study",
            "source_length",
            *field_headings(self._fields, study).values(),
        ]
        for pk, trial in self.planned.items():
            self.outputs[pk] = [
                _Output(
                    item.system,
                    key,
                    length(item.text),
                    rules.columns(trial, item, settings),
                    self._last(trial, key),
                )
                for item, key in zip(trial.items, trial.documents, strict=True)
            ]

    def _last(self, trial: Trial, document: str) -> tuple[Any, ...]:
        about = trial.about(document)
        size, fields = about.get("length"), about.get("fields", {})
        if size is None and "text" in trial.context.get("source", {}):
            size = length(trial.context["source"]["text"])
        return (self._study, size, *(fields.get(name, "") for name in self._fields))

    def output(self, row: Any, place: int) -> _Output:
        return self.outputs[row.trial_id][row.order[place]]

    def plan_row(self, row: Any, place: int) -> tuple[Any, ...]:
        trial, output = self.planned[row.trial_id], self.output(row, place)
        return (
            *self.participants[row.participant_id],
            row.block,
            row.position,
            self.trials[row.trial_id],
            *(trial.topic, output.document, trial.parent, trial.condition, output.system),
            slot_letter(place),
        )


_PLACE_FIELDS = ("participant_id", "trial_id", "block", "position", "order")


def plan_table(study: Study) -> "pd.DataFrame":
    """A row for each output that a participant is shown."""
    import pandas as pd

    layout = _Layout(study)
    assignments = (
        Assignment.objects.filter(participant__in=layout.participants)
        .order_by("participant_id", "position")
        .values_list(*_PLACE_FIELDS, named=True)
    )
    rows = [
        (*layout.plan_row(row, place), int(study.simulated), *layout.output(row, place).last)
        for row in assignments.iterator()
        if row.trial_id in layout.trials
        for place in range(len(row.order))
    ]
    return pd.DataFrame(rows, columns=[*PLAN_COLUMNS, "simulated", *layout.last_columns])


def answers_table(study: Study) -> "pd.DataFrame":
    """A row for each observation in each assignment's latest answer, excluded ones too."""
    import pandas as pd

    layout, exclusions, rules = _Layout(study), current_exclusions(study), study.rules
    rows, settings = [], study.frozen["settings"]
    for _assignment, revisions in groupby(_submissions(layout), attrgetter("assignment_id")):
        submissions = list(revisions)
        latest = submissions[-1]
        exclusion = exclusions.get((latest.participant_id, None)) or exclusions.get(
            (latest.participant_id, latest.block)
        )
        trial = layout.planned[latest.trial_id]
        is_late = came_too_late(trial, latest.received_at)
        about = (
            *times_of(submissions),
            _timestamp(latest),
            latest.revision,
            int(exclusion is not None or is_late),
            exclusion.reason if exclusion else TEXT_WITHDRAWN * is_late,
            int(study.simulated),
        )
        for given in rules.observations(latest.payload, latest.payload_version):
            item = trial.items[latest.order[given.place]]
            place, criterion, value, details = rules.completed(given, trial, item, settings)
            output = layout.output(latest, place)
            placed = layout.plan_row(latest, place)
            own = (*output.extra, *details, *output.last)
            rows.append((*placed, criterion, value, *about, output.length, *own))
    names = [*rules.extra_columns, *rules.detail_columns, *layout.last_columns]
    return pd.DataFrame(rows, columns=[*PLAN_COLUMNS, *ANSWER_COLUMNS, *names])


def submission_records(study: Study) -> Iterator[dict[str, Any]]:
    """Every answer as it was stored, with those that a revision has superseded."""
    layout = _Layout(study)
    for row in _submissions(layout):
        yield {
            "participant": layout.participants[row.participant_id][0],
            "position": row.position,
            "trial": layout.trials[row.trial_id],
            "systems": [layout.output(row, place).system for place in range(len(row.order))],
            "revision": row.revision,
            "payload": row.payload,
            "payload_version": row.payload_version,
            "browser_seconds": row.browser_seconds,
            "server_seconds": row.server_seconds,
            "answered_at": _timestamp(row),
            "simulated": study.simulated,
        }


def _submissions(layout: _Layout) -> Iterator[Any]:
    rows = (
        Answer.objects.filter(assignment__participant__in=layout.participants)
        .annotate(**{name: F(f"assignment__{name}") for name in _PLACE_FIELDS})
        .order_by("assignment__participant_id", "assignment__position", "revision")
        .values_list(
            *_PLACE_FIELDS,
            *("assignment_id", "revision", "payload", "payload_version"),
            *("browser_seconds", "server_seconds", "received_at"),
            named=True,
        )
        .iterator()
    )
    return (row for row in rows if row.trial_id in layout.trials)


def times_of(submissions: list[Any]) -> tuple[float, float, str, int]:
    """Seconds, the server's seconds, whose clock it was, and whether the browser's is suspect."""
    server = sum(each.server_seconds for each in submissions)
    if any(each.browser_seconds is None for each in submissions):
        return server, server, "server", 0
    browser = sum(each.browser_seconds for each in submissions)
    return browser, server, "browser", int(browser > server + _CLOCK_TOLERANCE)


def _timestamp(row: Any) -> str:
    return row.received_at.isoformat(timespec="milliseconds")
