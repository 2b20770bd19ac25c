"""A button that is pressed twice does its work once."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from judging.admin import presses
from judging.admin.pages import admin_url
from judging.models import Job, Study, Upload
from judging.services.jobs import run_again
from tests.factories import make_campaign, make_draft, make_organizer, make_study
from tests.forms import Tab, forms_in
from tests.uploading import DOCUMENTS, attached


def button_of(client, study, route):
    """One of those in a study's heading."""
    address = admin_url(route, study.pk)
    forms = forms_in(client.get(admin_url("study_change", study.pk)).text)
    [form] = [each for each in forms if each.action == address]
    return lambda: client.post(address, form.data)


@pytest.mark.usefixtures("organizer")
class TestTwice:
    def test_new_study_and_clone(self, client, campaign):
        tab = Tab(client, admin_url("campaign_new_study", campaign.pk, "ranking"))
        assert tab.send().reply.url == tab.send().reply.url
        tab = Tab(client, admin_url("study_clone", Study.objects.get().pk))
        assert tab.send().reply.url == tab.send().reply.url
        assert Study.objects.count() == 2

    def test_upload(self, client):
        tab = Tab(client, admin_url("campaign_upload"))
        for _press in range(2):
            tab.send(files=attached({"documents.csv": DOCUMENTS}))
        assert Upload.objects.count() == 1
        tab.send(files=attached({"others.csv": DOCUMENTS}))
        assert Upload.objects.count() == 2

    def test_a_job_that_has_finished_in_between(self, client, campaign, run_jobs, monkeypatch):
        monkeypatch.setattr(presses, "REPEAT_SECONDS", 3600)
        draft = make_draft("ranking", campaign)
        press = button_of(client, draft, "study_dry_run")
        first = press().url
        run_jobs()
        assert press().url == first
        assert button_of(client, draft, "study_dry_run")().url != first
        run_jobs()
        assert Study.objects.filter(simulated=True).count() == 1

    def test_the_same_press_is_taken_anew_after_a_while(
        self, client, campaign, run_jobs, monkeypatch
    ):
        monkeypatch.setattr(presses, "REPEAT_SECONDS", 0)
        press = button_of(client, make_draft("ranking", campaign), "study_dry_run")
        first = press().url
        run_jobs()
        assert press().url != first

    def test_a_new_link_is_issued_once(self, client, campaign):
        study = make_study("ranking", campaign)
        tab = Tab(client, admin_url("study_reissue", study.pk, study.participants.first().pk))
        tab.send()
        token = study.participants.first().token
        assert tab.send().reply.status_code == 302
        assert study.participants.first().token == token

    def test_an_old_job_cannot_put_an_old_setting_back(self, client, campaign, run_jobs):
        for rate in ("40", "60"):
            Tab(client, admin_url("campaign_references", campaign.pk)).send(rate=rate)
            run_jobs()
        first, last = Job.objects.order_by("pk")
        assert "Run again" not in client.get(admin_url("job_change", last.pk)).text
        Job.objects.update(state=Job.State.FAILED)
        first, last = Job.objects.order_by("pk")
        assert run_again(first, None) == first
        assert run_again(last, None).arguments["rate"] == 0.6


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_of_forms_that_are_sent_at_once_only_one_is_saved():
    draft = make_draft("ranking", make_campaign())
    organizer, tabs = make_organizer("mine", draft.campaign), []
    for _tab in range(4):
        (client := Client()).force_login(organizer)
        tabs.append(Tab(client, admin_url("study_edit", draft.pk)))

    def send(number):
        try:
            return tabs[number].send(name=f"By {number}").reply.status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        codes = list(pool.map(send, range(4)))
    assert sorted(codes) == [200, 200, 200, 302]
    assert Study.objects.get().name == f"By {codes.index(302)}"
