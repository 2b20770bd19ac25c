"""How far the work has come, from an assessment to the relevance study made of its grades.

A step is outdated when its input is no longer what it was made from. That is found by comparing
the two, so a change that was undone, or that made no difference, outdates nothing.
"""

from dataclasses import dataclass
from functools import cached_property

from judging.models import Campaign, GradeSet, Study
from judging.services.grades.reviews import review_is_outdated, reviews_of
from judging.services.grades.selecting import latest_selection, set_is_outdated
from judging.services.grades.sets import grades_in, recorded_sets, sets_made_from
from judging.services.grades.sources import (
    adjudication_is_outdated,
    adjudications_of,
    assessment_of,
)

PROTOCOLS = ("assessment", "adjudication", "duplicates")


@dataclass
class Chain:
    """The latest of each. Grades that were brought in have a `set_name` and nothing before it."""

    campaign: Campaign
    assessment: Study | None = None
    adjudication: Study | None = None
    set_name: str = ""
    review: Study | None = None
    selection: GradeSet | None = None
    task_b: Study | None = None

    @cached_property
    def outdated(self) -> set[str]:
        """The names of the steps that must be done again."""
        grades = bool(self.set_name) and set_is_outdated(self.campaign, self.set_name)
        selection = self.selection and set_is_outdated(self.campaign, self.selection.name)
        steps = {
            "adjudication": self.adjudication and adjudication_is_outdated(self.adjudication),
            "grades": grades,
            "review": self.review and review_is_outdated(self.review),
            "selection": selection,
            "task_b": self.task_b and (selection or _shows_other_grades(self.task_b)),
        }
        return {name for name, is_outdated in steps.items() if is_outdated}


def chain_of(study: Study) -> Chain:
    campaign, chain = study.campaign, Chain(study.campaign)
    source: Study | None = study
    if study.protocol == "duplicates":
        chain.set_name = study.settings["set"]
        made = recorded_sets(campaign, name=chain.set_name, study__isnull=False)
        source = made[0].study if made else None
    if source and (assessment := assessment_of(source)):
        chain.assessment, chain.adjudication = assessment, _adjudication(source, assessment)
        if not chain.set_name and (made := sets_made_from(chain.adjudication or assessment)):
            chain.set_name = made[-1].name
    if chain.set_name:
        chain.review = reviews_of(campaign, chain.set_name).last()
        chain.selection = latest_selection(campaign, chain.set_name)
    if chain.selection:
        studies = campaign.studies.filter(protocol="relevance", simulated=False).order_by("-pk")
        name = chain.selection.name
        chain.task_b = next((each for each in studies if each.settings.get("set") == name), None)
    return chain


def _adjudication(study: Study, assessment: Study) -> Study | None:
    if study.protocol == "adjudication" and not adjudication_is_outdated(study):
        return study
    latest = next(reversed(adjudications_of(assessment)), None)
    return latest or (study if study.protocol == "adjudication" else None)


def _shows_other_grades(task: Study) -> bool:
    """A draft reads its set when it opens. A study that has opened keeps what it read."""
    if task.is_draft:
        return False
    rows = task.trials.filter(role="").values_list("topic", "document", "secret__grade")
    shown = set(rows.iterator())
    topics = {topic for topic, _document, _grade in shown}
    grades = grades_in(task.campaign, task.settings["set"])
    current = {(topic, *text) for topic in topics for text in grades.get(topic, {}).items()}
    is_whole = not (task.settings.get("documents") or task.settings.get("sample"))
    return shown != current if is_whole else not shown <= current
