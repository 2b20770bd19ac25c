"""The counts of a plan that show at once whether it can compare anything."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from judging.models import Assignment, Study
from judging.services.remembering import remembered
from judging.services.studies.freezing import plan_inputs
from judging.services.studies.plans import plan_of, real_work


class Counts(NamedTuple):
    """Of real trials."""

    systems: int
    # The most systems that any one judge sees.
    systems_for_a_judge: int
    # The segments of one parent count as one.
    whole_documents: int


def counts_of(study: Study) -> Counts:
    """Raises InputError for a draft that cannot work. An opened study's texts are not read."""
    return _counts(study, repr([study.created_at, plan_inputs(study)]))


@remembered(16)
def _counts(study: Study, _inputs: str) -> Counts:
    if study.is_draft:
        plan = real_work(plan_of(study))
        return _counted(
            ((seat, trial.systems) for seat, _visit, trial in plan.showings()),
            ((trial.parent, trial.document) for trial in plan.trials),
        )
    assignments = Assignment.objects.filter(participant__study=study, trial__role="")
    return _counted(
        assignments.values_list("participant", "trial__systems").distinct(),
        study.trials.filter(role="").values_list("parent", "document").distinct(),
    )


def _counted(
    sights: Iterable[tuple[int, Sequence[str]]], documents: Iterable[tuple[str, str]]
) -> Counts:
    seen: dict[int, set[str]] = defaultdict(set)
    for judge, systems in sights:
        seen[judge].update(filter(None, systems))
    wholes = {(parent, "" if parent else key) for parent, key in documents}
    return Counts(len(set().union(*seen.values())), max(map(len, seen.values())), len(wholes))
