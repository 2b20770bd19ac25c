"""How far the work has come, from an assessment to the relevance study made of its grades."""

from dataclasses import dataclass

from judging.models import Answer, Campaign, Event, GradeSet, Study
from judging.services.grading.selecting import latest_selection, reviews_of
from judging.services.grading.sets import recorded_sets
from judging.services.grading.sources import assessment_of

PROTOCOLS = ("assessment", "adjudication", "duplicates")


@dataclass
class Chain:
    """The latest of each. Grades that were brought in have a `set_name` and nothing before it."""

    assessment: Study | None = None
    adjudication: Study | None = None
    set_name: str = ""
    review: Study | None = None
    selection: GradeSet | None = None
    task_b: Study | None = None

    @property
    def is_outdated(self) -> bool:
        """Whether the assessors' grades have changed since the final judge's queue was frozen."""
        if not (self.assessment and self.adjudication and self.adjudication.opened_at):
            return False
        since = self.adjudication.opened_at
        answers = Answer.objects.filter(assignment__participant__study=self.assessment)
        changes = (Event.Action.EXCLUDED, Event.Action.READMITTED, Event.Action.REPLACED)
        return (
            answers.filter(received_at__gt=since).exists()
            or self.assessment.events.filter(action__in=changes, created_at__gt=since).exists()
        )


def chain_of(study: Study) -> Chain:
    campaign, chain = study.campaign, Chain()
    if study.protocol == "duplicates":
        chain.set_name, chain.review = study.settings["set"], study
        made = recorded_sets(campaign, name=chain.set_name, study__isnull=False)
        if made and made[0].study:
            chain.assessment = assessment_of(made[0].study)
            chain.adjudication = None if made[0].study == chain.assessment else made[0].study
    else:
        chain.assessment = assessment_of(study)
        is_final = study.protocol == "adjudication"
        chain.adjudication = study if is_final else _latest(campaign, "adjudication", study.key)
        if made := recorded_sets(campaign, study=chain.adjudication or study):
            chain.set_name = made[-1].name
            chain.review = reviews_of(campaign, chain.set_name).last()
    chain.selection = latest_selection(campaign, chain.set_name) if chain.set_name else None
    if chain.selection:
        chain.task_b = _latest(campaign, "relevance", chain.selection.name)
    return chain


def _latest(campaign: Campaign, protocol: str, made_from: str) -> Study | None:
    setting = "study" if protocol == "adjudication" else "set"
    studies = campaign.studies.filter(protocol=protocol, simulated=False).order_by("-pk")
    return next((each for each in studies if each.settings.get(setting) == made_from), None)
