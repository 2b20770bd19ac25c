import pytest
from django.urls import reverse

from judging.services.studies.power import power_warning
from tests.factories import make_campaign, make_draft, make_organizer

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("protocol", ["spans", "revision", "keypoints", "questions"])
def test_a_protocol_without_a_forecast_warns_of_too_few_documents(protocol):
    campaign = make_campaign(documents=8)
    assert power_warning(make_draft(protocol, campaign)) == ""
    assert "too few documents (4)" in power_warning(make_draft(protocol, campaign, "few", sample=4))


@pytest.mark.parametrize("protocol", ["spans", "rating"])
def test_the_organizer_is_warned_where_each_judge_sees_one_system(protocol, client):
    study = make_draft(protocol, make_campaign(documents=8), participants=32)
    client.force_login(make_organizer("mine", study.campaign))
    page = client.get(reverse("admin:judging_study_design", args=[study.pk])).text
    assert "each judge sees one system" in page
