"""Adding a wave in the admin, and by command."""

import csv
import io

import pytest
from django.core.management import CommandError

from judging.admin.pages import admin_url
from judging.models import Job, Output
from judging.services.studies import outlines
from tests.factories import SYSTEMS, make_campaign, make_organizer, make_study
from tests.forms import Tab
from tests.waves import LATE, arrive, grow, revise

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(client):
    study = make_study("rating", make_campaign(documents=30), sample=10, criteria=["fluency"])
    client.force_login(make_organizer("mine", study.campaign))
    return study


def preview(client, study, **asked):
    return Tab(client, admin_url("study_waves", study.pk, **asked))


@pytest.mark.slow
def test_a_previewed_wave_is_added_once_and_a_stale_tab_adds_none(client, study):
    arrive(study.campaign)
    tab, other = (preview(client, study, documents=10, systems=LATE) for _ in range(2))
    outline = tab.page.context["outline"]
    # Ten new documents of five systems, and two outputs of each earlier document.
    assert (outline.screens, outline.new_documents, study.waves.count()) == (70, 10, 0)
    before, after = (float(each.split()[0]) for each in outline.reach)
    assert 0.6 < after / before < 0.8
    assert tab.send().reply.url == tab.send().reply.url == admin_url("study_links", study.pk)
    assert other.send().changes["Waves"] == ("1", "2")
    [wave] = study.waves.all()
    assert wave.fingerprint == outline.found.wave.fingerprint
    assert study.events.last().organizer.username == "mine"
    for page in ("change", "design", "plan", "log", "waves", "answers"):
        assert client.get(admin_url(f"study_{page}", study.pk), follow=True).status_code == 200


def test_a_large_wave_is_a_job(client, study, run_jobs, monkeypatch):
    monkeypatch.setattr(outlines, "_QUICK_ANSWERS", 0)
    preview(client, study, judges_per_item=2).send()
    assert not study.waves.exists()
    run_jobs()
    assert (Job.objects.get().state, study.waves.get().asked) == ("done", {"judges_per_item": 2})


@pytest.mark.slow
def test_changed_texts_are_named_and_only_then_can_be_overruled(client, study):
    assert "despite_changes" not in preview(client, study, documents=1).page.text
    Output.objects.filter(system__key=SYSTEMS[0]).update(text="Better.", sentence_spans=[[0, 7]])
    revise(study.campaign)
    page = preview(client, study, documents=1).page.text
    assert 'name="despite_changes"' in page
    assert "--despite" not in page
    preview(client, study, documents=1, despite_changes="on").send()
    assert study.waves.count() == 1


@pytest.mark.slow
def test_the_command_prints_every_link_as_opening_does(study, hantei):
    before = hantei("open_study", study).out
    assert "Smallest difference" in hantei("extend_study", study, "--documents", 2, "--dry-run").out
    after = hantei("extend_study", study, "--documents", 2, "--participants", 4).out
    assert after.startswith(before)
    assert [row["participant"] for row in csv.DictReader(io.StringIO(after))][3:] == ["P04"]
    assert grow(study, documents=1).number == 3
    with pytest.raises(CommandError, match="would add nothing"):
        hantei("extend_study", study)
