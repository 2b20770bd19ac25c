import base64
import zipfile

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from judging.models import Job
from judging.services.jobs import NextStep, add_output, start_job
from judging.services.jobs.liveness import job_lock
from judging.services.studies.dry_runs import simulate_study
from metrics.errors import InputError, Problem
from tests.factories import make_draft, make_organizer

pytestmark = pytest.mark.django_db(transaction=True)

SQUARE = base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>')
REPORT = (
    b"""<!doctype html><title>Report</title><style>h1 { color: rgb(1, 2, 3) }</style>
<h1>Report</h1><img alt="" src="data:image/svg+xml;base64,%s">
<script>document.title = "Scripted"</script>"""
    % SQUARE
)


@pytest.fixture
def organizer():
    return make_organizer(superuser=True)


@pytest.fixture
def visit(page, client, organizer, live_server):
    client.force_login(organizer)
    session = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([session | {"url": live_server.url}])
    return lambda job: page.goto(reverse("admin:judging_job_change", args=[job.pk]))


def test_the_page_follows_a_job_until_it_is_cut_off_and_then_run_again(
    page, visit, organizer, run_jobs, assert_accessible
):
    job = start_job("export", organizer, study=simulate_study(make_draft()))
    visit(job)
    expect(page.get_by_role("status")).to_contain_text("No worker is running")
    assert_accessible(page)

    worker = job_lock(job.pk)
    worker.acquire()
    try:
        Job.objects.update(state="running", stage="Counting", percent=40)
        expect(page.get_by_role("status")).to_have_text("Counting")
        expect(page.get_by_role("progressbar")).to_have_attribute("value", "40")
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        page.context.set_offline(True)
        expect(page.get_by_role("alert")).to_contain_text("not answering")
    finally:
        worker.release()
    page.context.set_offline(False)
    expect(page.get_by_text("This job was cut off")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_text("Waiting", exact=True)).to_be_visible()
    run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download news-ranking-simulated.zip").click()
    assert download.value.suggested_filename == "news-ranking-simulated.zip"
    with zipfile.ZipFile(download.value.path()) as zipped:
        assert "results.csv" in zipped.namelist()
    assert_accessible(page)


def test_the_list_keeps_up_and_leads_to_a_failure(
    page, visit, organizer, job_kind, run_jobs, assert_accessible
):
    def run(job, progress):
        raise InputError(Problem("Unknown key.", "Add it.", "a" * 100 + ".csv", 3, "topic"))

    start_job(job_kind(run), organizer, files={"a.csv": b""})
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(reverse("admin:judging_job_changelist"))
    expect(page.get_by_role("cell", name="Waiting")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("cell", name="Failed")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Sample work").click()
    expect(page.get_by_text("row 3, column topic")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)


def test_a_kind_can_take_the_organizer_onward(page, visit, organizer, job_kind, run_jobs):
    onward = reverse("admin:password_change")
    step = NextStep("Go on", onward, automatic=True)
    kind = job_kind(lambda job, progress: None, next_step=lambda job: step)
    visit(start_job(kind, organizer))
    run_jobs()
    page.wait_for_url(f"**{onward}")

    # Unless they are on their way to a page that is slow to come.
    visit(start_job(kind, organizer))
    held = []
    page.route("**/slow", lambda route: held.append(route))
    with page.expect_request("**/slow"):
        page.evaluate("setTimeout(() => location.assign('/slow'))")
    run_jobs()
    page.wait_for_timeout(2000)
    held[0].fulfill(body="Arrived", content_type="text/html")
    page.wait_for_url("**/slow", timeout=5000)


def test_a_report_keeps_its_styles_and_images_but_runs_no_script(
    page, visit, organizer, job_kind, run_jobs
):
    kind = job_kind(lambda job, progress: add_output(job, "report.html", REPORT))
    job = start_job(kind, organizer)
    run_jobs()
    visit(job)
    page.get_by_role("link", name="Open report.html").click()
    expect(page.get_by_role("heading")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("img")).to_have_js_property("naturalWidth", 7)
    assert (page.title(), page.evaluate("window.origin")) == ("Report", "null")
