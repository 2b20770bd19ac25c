import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from judging.models import Campaign, Job, Study
from judging.services.jobs import NextStep, add_output, start_job
from judging.services.jobs.liveness import worker_lock
from judging.services.studies.dry_runs import delete_study
from metrics.errors import InputError, Problem
from tests.factories import make_campaign, make_draft, make_organizer

pytestmark = pytest.mark.django_db

LIST = "/admin/judging/job/"


@pytest.fixture
def finished_job(job_kind, run_jobs, organizer):
    def finish(run, files=None, **parts):
        job = start_job(job_kind(run, **parts), organizer, files=files)
        run_jobs()
        return Job.objects.get(pk=job.pk)

    return finish


def page_of(job):
    return reverse("admin:judging_job_change", args=[job.pk])


def address_of(file):
    return reverse("admin:judging_job_file", args=[file.job_id, file.pk])


def write_report(job, progress):
    add_output(job, "report.html", b"<h1>Report</h1>")


def test_an_organizer_reaches_shared_jobs_and_their_own_that_have_no_campaign(
    client, campaign, organizer, job_kind, run_jobs
):
    other, theirs = make_organizer("other"), make_campaign("theirs")
    kind = job_kind(write_report)
    seen = [start_job(kind, other, campaign=campaign), start_job(kind, organizer)]
    unseen = [
        start_job(kind, other, campaign=theirs),
        start_job(kind, other),
        start_job(kind, organizer, campaign=theirs),
    ]
    run_jobs()

    listing = client.get(LIST)
    assert set(listing.context["cl"].result_list) == set(seen)
    assert "theirs" not in listing.text
    for jobs, status in ((seen, 200), (unseen, 404)):
        for job in jobs:
            assert client.get(page_of(job)).status_code == status
            assert client.get(address_of(job.files.get())).status_code == status
    for job in unseen:
        assert client.post(page_of(job)).status_code == 404
        borrowed = reverse("admin:judging_job_file", args=[seen[0].pk, job.files.get().pk])
        assert client.get(borrowed).status_code == 404
    assert Job.objects.count() == 5


def test_a_stranger_is_sent_to_sign_in(client, finished_job):
    job = finished_job(write_report)
    client.logout()
    for url in (LIST, page_of(job), address_of(job.files.get())):
        assert client.get(url).url.startswith("/admin/login/")


def test_a_waiting_job_says_whether_there_is_a_worker(client, organizer, job_kind):
    kind = job_kind(write_report)
    first, second = (start_job(kind, organizer, arguments={"n": n}) for n in (1, 2))
    assert "No worker is running" in client.get(page_of(first)).text
    presence = worker_lock()
    presence.acquire()
    try:
        assert "No worker is running" not in client.get(page_of(first)).text
        assert "Waiting for 1 earlier job<" in client.get(page_of(second)).text
    finally:
        presence.release()


def test_a_failure_lists_each_problem_as_text(client, finished_job):
    def run(job, progress):
        raise InputError(Problem("No <b>such</b> key.", "Add it.", "a.csv", 3, "topic"), "Empty.")

    html = client.get(page_of(finished_job(run))).text
    for part in ("a.csv, row 3, column topic", "No &lt;b&gt;such&lt;/b&gt; key.", "Add it."):
        assert part in html
    assert "Empty." in html


def test_what_a_failed_job_wrote_is_not_offered(client, finished_job):
    def run(job, progress):
        write_report(job, progress)
        raise InputError("Half way.")

    job = finished_job(run)
    assert "report.html" not in client.get(page_of(job)).text
    assert client.get(address_of(job.files.get())).status_code == 404


@pytest.mark.parametrize("visited", [lambda job: LIST, page_of])
def test_a_job_that_lost_its_worker_is_cut_off_at_first_sight(client, organizer, job_kind, visited):
    job = start_job(job_kind(write_report), organizer)
    Job.objects.update(state="running")
    assert ">Cut off</span>" in client.get(visited(job)).text


def test_running_again_twice_makes_one_new_job(client, finished_job):
    job = finished_job(write_report)
    first, second = (client.post(page_of(job)).url for _ in range(2))
    assert first == second == page_of(Job.objects.get(state="waiting"))


def test_only_a_waiting_job_can_be_cancelled(client, organizer, finished_job):
    done = finished_job(write_report)
    waiting = start_job(done.kind, organizer)
    assert client.post(page_of(waiting), {"cancel": ""}).url == LIST
    assert "already started" in client.post(page_of(done), {"cancel": ""}, follow=True).text
    assert list(Job.objects.all()) == [done]


def test_a_done_job_shows_its_summary_notes_and_next_step(client, finished_job):
    job = finished_job(
        lambda job, progress: {"summary": "Three <texts>.", "notes": ["One is empty."]},
        next_step=lambda job: NextStep("Go on", "/onward/"),
    )
    html = client.get(page_of(job)).text
    for part in ("Three &lt;texts&gt;.", "One is empty.", 'href="/onward/">Go on'):
        assert part in html


def test_a_report_opens_in_a_sandbox_and_everything_else_downloads(client, finished_job):
    def run(job, progress):
        write_report(job, progress)
        add_output(job, 'figures/図\r\n"1".svg', b"<svg/>")

    upload, report, figure = finished_job(run, {"upload.html": b"<p>"}).files.all()
    opened = client.get(address_of(report))
    assert opened.getvalue() == b"<h1>Report</h1>"
    assert opened["Content-Type"] == "text/html; charset=utf-8"
    assert opened["Content-Disposition"].startswith("inline")
    assert opened["Content-Security-Policy"].startswith("sandbox; default-src 'none';")
    for url in (address_of(report) + "?download", address_of(upload), address_of(figure)):
        reply = client.get(url)
        assert reply["Content-Disposition"].startswith("attachment")
        assert reply["Content-Type"] == "application/octet-stream"
        assert int(reply["Content-Length"]) == len(reply.getvalue())
    assert reply["Content-Disposition"].endswith("''%E5%9B%B3___1_.svg")


def test_a_job_of_a_kind_that_no_longer_exists_still_has_its_page(client, finished_job):
    job = finished_job(write_report)
    Job.objects.update(kind="retired")
    assert "retired" in client.get(LIST).text
    assert "Run again" not in client.get(page_of(job)).text
    assert client.post(page_of(job)).url == page_of(job)


def test_a_dry_run_leads_to_its_copy_for_as_long_as_that_exists(
    client, campaign, organizer, run_jobs
):
    job = start_job("simulate", organizer, study=make_draft(campaign=campaign))
    run_jobs()
    copy = Study.objects.get(simulated=True)
    link = f'href="/admin/judging/study/{copy.pk}/'
    assert link in client.get(page_of(job)).text
    delete_study(copy)
    assert "See the dry run" not in client.get(page_of(job)).text


@pytest.mark.parametrize("model", [Study, Campaign])
def test_jobs_do_not_stand_in_the_way_of_deleting(client, campaign, organizer, run_jobs, model):
    draft = make_draft(campaign=campaign)
    start_job("simulate", organizer, study=draft, files={"a.csv": b"a"})
    run_jobs()
    start_job("simulate", organizer, study=draft)
    pk = (draft if model is Study else campaign).pk
    client.post(reverse(f"admin:judging_{model._meta.model_name}_delete", args=[pk]))
    assert not model.objects.filter(pk=pk).exists()
    assert not Job.objects.exists()


def test_the_list_costs_the_same_however_many_jobs_it_shows(client, campaign, organizer):
    def count():
        with CaptureQueriesContext(connection) as queries:
            html = client.get(LIST).text
        return len(queries), len(re.findall('id="state-', html))

    start_job("simulate", organizer, study=make_draft(campaign=campaign))
    queries, rows = count()
    for key in "abc":
        start_job("simulate", organizer, study=make_draft(campaign=campaign, key=key))
    assert (rows, count()) == (1, (queries, 4))
