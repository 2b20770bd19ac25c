"""The counts of a plan that show at once whether it can compare anything."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from judging.models import Assignment, Study
from judging.services.goals.course import Course, has_goal
from judging.services.remembering import remembered
from judging.services.studies.outlines import count_wholes, outline_of
from judging.services.waves.history import last_wave


class Counts(NamedTuple):
    """Of real trials."""

    systems: int
    # The most systems that any one judge sees.
    systems_for_a_judge: int
    # The segments of one parent count as one.
    whole_documents: int


def counts_of(study: Study) -> Counts:
    """Raises InputError for a draft that cannot work. An opened study's texts are not read."""
    if not study.is_draft:
        return _stored_counts(study, study.created_at, last_wave(study))
    outline = outline_of(study)
    most = max(sum(map(bool, load.showings)) for load in outline.loads)
    return Counts(len(outline.systems), most, outline.whole_documents)


@remembered(16)
def _stored_counts(study: Study, _created_at: datetime, _wave: int) -> Counts:
    assignments = Assignment.objects.filter(participant__study=study, trial__role="")
    seen: dict[int, set[str]] = defaultdict(set)
    for judge, systems in assignments.values_list("participant", "trial__systems").distinct():
        seen[judge].update(filter(None, systems))
    documents = study.trials.filter(role="").values_list("parent", "document").distinct()
    wholes = (
        Course.of(study).schedule["whole_documents"] if has_goal(study) else count_wholes(documents)
    )
    return Counts(len(set().union(*seen.values())), max(map(len, seen.values())), wholes)
