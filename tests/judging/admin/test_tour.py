"""The demo's tour, in a data folder that also holds real work."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from judging.admin.pages import admin_url
from judging.models import Campaign, Organizer, Study
from judging.services.campaigns import demo
from judging.services.importing import import_campaign
from judging.services.organizers import ensure_organizer
from judging.services.studies.dry_runs import delete_study, simulate_study
from judging.services.studies.freezing import open_study
from tests.factories import make_campaign, make_draft, make_organizer, make_study

pytestmark = pytest.mark.django_db

KEY = "0123456789abcdef" * 2
TOUR = f"/tour/{KEY}/"


@pytest.fixture(autouse=True)
def _demo_runs(settings, tmp_path):
    settings.HANTEI_TOUR_KEY, settings.HANTEI_DATA = KEY, tmp_path


@pytest.fixture
def sample():
    return open_study(import_campaign(demo.SAMPLES / "demo-en").campaign.studies.get(key="ranking"))


def tokens_on_the_tour():
    return re.findall(r'href="/judge/(\w+)/"', Client().get(TOUR).text)


@pytest.mark.slow
def test_it_leads_to_the_samples_and_to_nothing_else(sample):
    real = make_study(campaign=make_campaign())
    beside = make_study(campaign=sample.campaign, key="mine")
    [token] = tokens_on_the_tour()
    assert sample.participants.filter(token=token).exists()
    for study in (sample, real, simulate_study(real), simulate_study(beside)):
        assert Client().get(f"{TOUR}report/{study.pk}/").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize("change", ["name", "documents"])
def test_a_users_campaign_under_a_samples_key_is_neither_shown_nor_opened(
    sample, change, monkeypatch
):
    if change == "name":
        Campaign.objects.update(name="Our pilot")
    else:
        sample.campaign.documents.filter(key="news-06").update(key="confidential-1")
    monkeypatch.setattr(demo, "import_campaign", lambda folder: None)
    demo.load_demo()
    assert list(Study.objects.exclude(state=Study.State.DRAFT)) == [sample]
    assert tokens_on_the_tour() == []


def test_another_key_and_a_plain_server_have_no_tour(settings):
    assert Client().get(f"/tour/{KEY[:-1]}/").url == reverse("admin:login")
    settings.HANTEI_TOUR_KEY = ""
    assert "That tour has ended" in Client().get(TOUR, follow=True).text
    (client := Client()).force_login(make_organizer("returning"))
    page = client.get(TOUR).text
    assert "That tour has ended" in page
    assert "may have been deleted" not in page


def test_it_signs_in_only_where_its_address_is_as_private_as_the_password(settings):
    def signs_in(**request):
        (client := Client()).post(TOUR, **request)
        return client.get(reverse("admin:index")).status_code == 200

    ensure_organizer()
    assert signs_in()
    assert not signs_in(REMOTE_ADDR="192.168.1.31")
    assert not signs_in(headers={"X-Forwarded-For": "192.0.2.7"})
    settings.HANTEI_URL = "http://192.168.1.20:8000"
    assert not signs_in()
    settings.HANTEI_URL, organizer = "", Organizer.objects.get()
    organizer.set_password("one of their own")
    organizer.save()
    assert not signs_in()


def test_only_a_superuser_is_shown_its_address(client):
    for is_superuser in (True, False):
        client.force_login(make_organizer(f"user-{is_superuser}", superuser=is_superuser))
        assert (KEY in client.get(reverse("admin:index")).text) == is_superuser


def test_real_work_comes_first_and_then_the_sample_in_the_organizers_language(client):
    for key in ("older", "demo-en", "demo-ja", "demo-zh", "newer"):
        Campaign.objects.create(key=key, name=key)
    client.force_login(make_organizer(superuser=True))
    page = client.get(reverse("admin:index"), headers={"Accept-Language": "ja"})
    keys = [campaign.key for campaign, _rows in page.context["campaigns"]]
    assert keys == ["newer", "older", "demo-ja", "demo-en", "demo-zh"]


def test_a_dry_run_is_shown_under_its_study_for_as_long_as_there_is_one(client):
    dry_run = simulate_study(draft := make_draft())
    client.force_login(make_organizer(superuser=True))
    address = admin_url("campaign_change", draft.campaign_id)
    assert [(row.study, row.dry_run) for row in client.get(address).context["rows"]] == [
        (draft, dry_run)
    ]
    assert admin_url("study_results", dry_run.pk) in client.get(reverse("admin:index")).text
    delete_study(draft)
    assert [row.study for row in client.get(address).context["rows"]] == [dry_run]
