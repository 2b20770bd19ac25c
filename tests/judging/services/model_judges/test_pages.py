import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judging.admin.pages import admin_url
from judging.models import Job
from judging.models.model_judges import ModelRun
from judging.services.campaigns import demo
from judging.services.importing import import_campaign
from judging.services.jobs import read_file, start_job
from judging.services.jobs.kinds import model_judge
from judging.services.model_judges import asking, runs
from judging.services.model_judges.simulating import simulate_model
from judging.services.studies.dry_runs import simulate_study
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer, make_study
from tests.forms import Tab

pytestmark = pytest.mark.django_db
RATING = {"criteria": ["fluency"], "size": 1, "sample": 3}


@pytest.fixture
def study(client):
    """Three documents of four, and two systems: 6 screens, and 2 outside."""
    study = make_study("rating", make_campaign(systems=SYSTEMS[:2]), **RATING)
    client.force_login(make_organizer("organizer", study.campaign))
    return study


def start(tab, **typed):
    tab.send(**typed)
    return tab.send(**tab.form.buttons[-1])


@pytest.mark.slow
def test_from_trying_a_prompt_to_reading_the_replies(client, study, server, run_jobs):
    tab = Tab(client, admin_url("study_model_ask", study.pk))
    assert server.url in tab.page.text
    assert tab.send(model="m", server="http://127.0.0.1:1/v1").page.context["form"].errors
    server.faults.extend(["garbage"] * 3)
    address = tab.send(model="m", prompt="Be <b>strict</b>.", at_a_time=1, **{"try": ""}).reply.url
    run_jobs()
    page = client.get(address)
    assert len(page.context["replies"]) == 3
    assert "Be &lt;b&gt;strict" in page.text
    assert server.key not in page.text + tab.page.text
    [failure] = client.get(f"{address}?failed").context["replies"]
    assert "It is brief." in failure["asked"]

    run = ModelRun.objects.get()
    tab = Tab(client, admin_url("study_model_ask", study.pk, run=run.pk)).send()
    assert tab.page.context["estimate"][::3] == (3, 3)
    # What was counted is not what would now be started.
    tab.send(takes_all="on", **tab.form.buttons[-1])
    assert (tab.page.context["estimate"].calls, Job.objects.count()) == (5, 1)
    for _press in range(2):
        assert tab.send(**tab.form.buttons[-1]).reply.url == address
    assert Job.objects.count() == 2
    run_jobs()
    run.refresh_from_db()
    assert (run.ending, run.answered, run.failed, len(server.requests)) == ("done", 7, 1, 10)
    assert run.is_counted
    Tab(client, address).send(left_out="1")
    assert client.get(admin_url("study_results", study.pk)).context["models"] is None


@pytest.mark.slow
def test_a_run_stops_when_told_and_gives_way_to_other_jobs(
    client, study, server, run_jobs, job_kind, monkeypatch
):
    def again():
        return Tab(client, admin_url("study_model_ask", study.pk, run=ModelRun.objects.get().pk))

    tab = start(Tab(client, admin_url("study_model_ask", study.pk)), model="m", at_a_time=1)
    Tab(client, tab.reply.url).send(stop="")
    run_jobs()
    assert (ModelRun.objects.get().ending, server.requests) == ("stopped", [])

    seen, collect = [], asking._Session._collect
    other = job_kind(lambda job, progress: seen.append(len(server.requests)))
    meanwhile = [lambda: start_job(other, None), lambda: runs.stop(ModelRun.objects.get())]

    def collecting(session, seconds):
        collect(session, seconds)
        if session.unstored and meanwhile and not (session.is_pausing or session.is_stopped):
            meanwhile.pop()()

    monkeypatch.setattr(asking._Session, "_collect", collecting)
    monkeypatch.setattr(asking, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(model_judge, "LEAST_SECONDS", 0)
    for ending in ("stopped", "done"):
        start(again())
        run_jobs()
        assert ModelRun.objects.get().ending == ending
    assert seen[0] < len(server.requests) == 6


def test_with_no_server_the_tab_says_how_and_answers_can_be_imported(client, study, run_jobs):
    assert "HANTEI_MODEL_URL" in client.get(admin_url("study_models", study.pk)).text
    rows = f"system,document,value\n{SYSTEMS[0]},d1,4\n{SYSTEMS[1]},d1,\n".encode()
    for model in ("", "elsewhere"):
        data = {"file": SimpleUploadedFile("judge.csv", rows), "model": model}
        client.post(admin_url("study_model_import", study.pk), data)
    run_jobs()
    done, refused = Job.objects.all()
    assert "which model" in refused.problems[0].cause
    assert "--" not in refused.problems[0].remedy
    assert "elsewhere (1)" in done.result["summary"]


@pytest.mark.slow
def test_the_results_tab_labels_a_simulated_model_and_exports_with_a_choice(client, run_jobs):
    study = simulate_study(make_draft("rating", make_campaign(documents=6), **RATING))
    simulate_model(study)
    client.force_login(make_organizer("organizer", study.campaign))
    page = client.get(admin_url("study_results", study.pk))
    assert "All other results rest on people alone" in page.text
    assert "from people and models together" in page.text
    Tab(client, admin_url("study_models", study.pk)).send(epsilon="0.2")
    run_jobs()
    methods = b"".join(read_file(Job.objects.get().files.get(name="methods.txt"))).decode()
    assert "ε = 0.2" in methods
    assert "“simulated-model” is no model: its answers are simulated." in methods


@pytest.mark.slow
def test_the_demo_shows_a_simulated_model_with_no_server(client):
    campaign = import_campaign(demo.SAMPLES / "demo-en").campaign
    demo._make_ready(campaign.studies.get(key=demo.WITH_MODEL))
    client.force_login(make_organizer("demo", campaign))
    dry_run = campaign.studies.get(simulated=True)
    page = client.get(admin_url("study_results", dry_run.pk)).text
    for words in ("Each model against the people", "from people and models together", "Simulated"):
        assert words in page
