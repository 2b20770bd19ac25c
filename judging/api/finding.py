"""What a request names, among the things that the caller may see. Anything else is not found."""

from typing import Any

from django.http import HttpRequest

from judging.admin.access import visible_campaigns, visible_studies
from judging.models import Campaign, Organizer, Participant, Person, Study
from judging.services.people.listing import find_people
from judging.services.studies.finding import find_campaign, find_judge, find_study
from judging.services.studies.freezing import require_opened

STUDY = "/campaigns/{campaign}/studies/{study}"


def caller(request: Any) -> Organizer:
    """The owner of the request's token."""
    return request.auth


def campaign_at(request: HttpRequest, campaign: str) -> Campaign:
    return find_campaign(campaign, visible_campaigns(caller(request)))


def study_at(request: HttpRequest, campaign: str, study: str) -> Study:
    studies = visible_studies(caller(request)).filter(campaign=campaign_at(request, campaign))
    return find_study(f"{campaign}/{study}", studies)


def opened_study_at(request: HttpRequest, campaign: str, study: str) -> Study:
    require_opened(found := study_at(request, campaign, study))
    return found


def judge_at(request: HttpRequest, campaign: str, study: str, judge: str) -> Participant:
    return find_judge(opened_study_at(request, campaign, study), judge)


def person_called(request: HttpRequest, name: str) -> Person:
    return find_people(caller(request), [name])[0]
