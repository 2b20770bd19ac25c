"""A stranger at a crowd's public link."""

import hashlib
from datetime import timedelta

from django.test import Client
from django.urls import resolve
from django.utils import timezone

from judging.crowd.platforms import PLATFORMS
from judging.models import Participant
from judging.models.crowd import Arrival
from judging.services.crowd.links import public_path
from tests.factories import Judge, _HiddenFields

CODES = {"finished_code": "C0DEDONE", "failed_code": "C0DEFAIL", "declined_code": "C0DENOPE"}
PROLIFIC = {"platform": "prolific", **CODES}
# Prolific's links, as the settings of another platform, whose ids may be anything.
ANY_ID = {"crowd": True, **PLATFORMS["prolific"].settings, **CODES}
QUESTIONNAIRE = [
    {"question": "Your first language?", "required": True},
    {"question": "Do you translate?", "choices": ["Never", "For a living"]},
    {"question": "What do you read?", "type": "multiple", "choices": ["News", "Law", "Poems"]},
]
EVERYTHING = ANY_ID | {
    "consent": "We keep your **answers**.",
    "questionnaire": QUESTIONNAIRE,
    "feedback": ["Any comments?"],
}


def prolific_id(name):
    return hashlib.sha256(name.encode()).hexdigest()[:24]


class Visitor:
    """On Prolific, `platform_id` is a name from which an id of the right form is made."""

    def __init__(self, study, platform_id=None, client=None, **query):
        if platform_id and study.recruitment.get("platform") == "prolific":
            platform_id = prolific_id(platform_id)
        self.client = client or Client(enforce_csrf_checks=True)
        self.path = public_path(study)
        self.query = query | ({"PROLIFIC_PID": platform_id} if platform_id else {})
        self.look()

    def look(self):
        self.response = self.client.get(self.path, self.query)
        return self.read_form()

    def read_form(self):
        self.form = _HiddenFields(self.response.text).values
        return self

    def press(self, step, **typed):
        self.response = self.client.post(self.path, self.form | {"step": step} | typed)
        return self

    @property
    def html(self):
        return self.response.text

    @property
    def participant(self):
        """Whose link they have been sent on to."""
        assert self.response.status_code == 303, self.html
        return Participant.objects.get(token=resolve(self.response.url).kwargs["token"])

    def start(self, **typed):
        return Judge(self.press("agree", **typed).participant)


def idle(participant, minutes):
    """Makes it so long since they did anything."""
    then = timezone.now() - timedelta(minutes=minutes)
    Arrival.objects.filter(participant=participant).update(seen_at=then)
    Participant.objects.filter(pk=participant.pk, answered__gt=0).update(last_answer_at=then)


def fail(participant):
    Participant.objects.filter(pk=participant.pk).update(outcome="failed")
