"""A page's queries do not grow with the campaign, the judges or the answers."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.services.studies import participants
from tests.admin_routes import list_addresses, make_busy_campaign, object_addresses
from tests.factories import Judge, make_draft, make_organizer

QUERIES = {
    "home": 7,
    "campaign_change": 19,
    "study_change": 10,
    "study_links": 6,
    "study_answers": 16,
    "study_problems": 6,
    "study_log": 6,
    "study_judge": 13,
    "document": 9,
    "system": 9,
    "output": 21,
    "topic": 9,
    "qrel": 13,
    "limit": 12,
}


@pytest.mark.parametrize("size", [1, 3])
def test_query_counts(client, db, size):
    campaign, _draft, study = make_busy_campaign(documents=3 * size, topics=2 * size)
    organizer = make_organizer("mine", campaign)
    for number, judge in enumerate(study.participants.all()[2 : 2 + size]):
        Judge(judge).answer()
        judge.assignments.first().problem_reports.create(text="Odd.")
        participants.exclude(judge, "Noise", organizer, block=1)
        participants.replace(judge, "Left", organizer)
        make_draft(campaign=campaign, key=f"draft-{number}")
        campaign.documents.all()[number].limits.create(unit="character", limit=9)
    client.force_login(organizer)

    addresses = {"home": "/admin/"} | object_addresses(study) | list_addresses(campaign)
    counts = {}
    for name in QUERIES:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(addresses[name]).status_code == 200
        counts[name] = len(queries)
    assert counts == QUERIES
