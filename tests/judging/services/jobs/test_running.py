import errno
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone, translation
from django.utils.translation import gettext

from judging.models import Job, JobFile, JobFilePiece
from judging.services.jobs import add_output, running, start_job, worker
from judging.services.jobs.clearing import clear_away
from judging.services.jobs.files import workspace, workspaces
from judging.services.jobs.liveness import job_lock, mark_interrupted, worker_lock
from judging.services.jobs.running import run_job
from judging.services.jobs.starting import can_run_again
from metrics.errors import InputError, Problem
from tests.factories import make_campaign

pytestmark = pytest.mark.django_db


@pytest.fixture
def finish(job_kind, run_jobs):
    def finish(run, **options):
        job = start_job(job_kind(run), None, **options)
        run_jobs()
        return Job.objects.filter(pk=job.pk).first()

    return finish


def raising(error):
    def run(job, progress):
        raise error

    return run


def test_a_job_runs_in_the_language_that_it_was_started_in(job_kind, run_jobs):
    kind = job_kind(lambda job, progress: {"summary": gettext("Yes")})
    for language in ("ja", "zh-hans", "en"):
        with translation.override(language):
            start_job(kind, None)
    run_jobs()
    assert [job.result["summary"] for job in Job.objects.order_by("pk")] == ["はい", "是", "Yes"]


def test_jobs_run_in_the_order_asked_and_a_failure_does_not_stop_the_next(job_kind, run_jobs):
    kind = job_kind(lambda job, progress: {"inverse": 1 / job.arguments["n"]})
    jobs = [start_job(kind, None, arguments={"n": n}) for n in (2, 0, 4)]
    run_jobs()
    assert list(Job.objects.order_by("started_at")) == jobs
    ends = list(Job.objects.order_by("pk").values_list("state", "result"))
    assert ends == [("done", {"inverse": 0.5}), ("failed", {}), ("done", {"inverse": 0.25})]


def test_bad_input_keeps_every_problem_and_stays_out_of_the_log(finish, caplog):
    problems = [Problem("Unknown.", "Add it.", "a.csv", 3, "topic"), Problem("Empty.")]
    assert finish(raising(InputError(*problems))).problems == problems
    assert not caplog.records


def test_a_problem_that_quotes_any_characters_can_be_stored(finish):
    job = finish(raising(InputError("a\0b\ud800c")))
    assert job.problems == [Problem("a\ufffdb?c")]


def test_problems_past_a_thousand_are_counted(finish):
    problems = finish(raising(InputError(*map(str, range(1500))))).problems
    assert (problems[999].cause, len(problems)) == ("999", 1001)
    assert "500" in problems[-1].cause


def test_any_other_fault_gets_a_plain_message_and_the_log_gets_the_traceback(finish, caplog):
    job = finish(raising(KeyError("private detail")))
    assert job.state == "failed"
    assert f"job {job.pk} in the server’s log" in str(job.problems[0])
    assert "private detail" not in str(job.failure)
    for part in (f"Job {job.pk} (sample) failed", "Traceback", "private detail"):
        assert part in caplog.text


def test_a_full_disk_is_named(finish):
    job = finish(raising(OSError(errno.ENOSPC, "No space left on device")))
    assert "No space left on device" in job.problems[0].cause


@pytest.mark.parametrize("value", [object(), float("nan")])
def test_a_result_that_is_not_json_is_a_failure(finish, value):
    assert finish(lambda job, progress: {"value": value}).state == "failed"


def test_a_job_that_makes_a_campaign_joins_it(finish):
    def run(job, progress):
        job.campaign = make_campaign("new")

    assert finish(run).campaign.key == "new"


def test_progress_is_stored_for_each_stage_but_not_for_each_step(finish):
    def run(job, progress):
        seen = []
        for report in [("Reading", 0, 0), ("Counting", 1, 4), ("Counting", 2, 4)]:
            progress(*report)
            seen.append(Job.objects.values_list("stage", "percent").get())
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            progress("Storing", 0, 0)
        return {"seen": seen, "queries": len(queries)}

    seen = [["Reading", None], ["Counting", 25], ["Counting", 25]]
    assert finish(run).result == {"seen": seen, "queries": 0}


def test_a_job_that_is_deleted_stops_quietly_at_its_next_report(finish, caplog):
    reached = []

    def run(job, progress):
        Job.objects.all().delete()
        progress("Reading", 0, 0)
        reached.append("the end")

    assert finish(run) is None
    assert not reached
    assert not caplog.records


def test_a_job_with_a_live_worker_is_not_cut_off(finish):
    def run(job, progress):
        with workspace(job) as folder:
            mark_interrupted()
            clear_away()
            return {"state": Job.objects.get().state, "has_folder": folder.exists()}

    assert finish(run).result == {"state": "running", "has_folder": True}


def test_a_job_whose_worker_has_gone_is_cut_off_and_its_leavings_are_cleared(job_kind, run_jobs):
    job = start_job(job_kind(lambda job, progress: None), None)
    Job.objects.update(state="running")
    (workspaces() / str(job.pk)).mkdir(parents=True)
    mark_interrupted()
    clear_away()
    run_jobs()
    assert Job.objects.get().state == "interrupted"
    assert not any(workspaces().iterdir())


def test_a_job_that_another_worker_has_taken_is_passed_over_until_that_one_dies(
    job_kind, run_jobs, monkeypatch
):
    kind = job_kind(lambda job, progress: None)
    taken, _next = (start_job(kind, None, arguments={"n": n}) for n in (1, 2))
    states = Job.objects.order_by("pk").values_list("state", flat=True)
    held = SimpleNamespace(acquire=lambda: False)
    with monkeypatch.context() as patched:
        patched.setattr(running, "job_lock", lambda pk: held if pk == taken.pk else job_lock(pk))
        run_jobs()
    assert list(states.all()) == ["waiting", "done"]
    run_jobs()
    assert list(states.all()) == ["done", "done"]


def test_a_job_that_two_workers_saw_waiting_runs_once(job_kind):
    runs = []
    job = start_job(job_kind(lambda job, progress: runs.append(job.pk)), None)
    run_job(job.pk)
    run_job(job.pk)
    assert runs == [job.pk]


def test_a_waiting_job_of_a_kind_that_has_gone_fails_plainly(run_jobs, caplog):
    Job.objects.create(kind="remove_baseline", arguments={"system": "lead"}, language="en")
    run_jobs()
    job = Job.objects.get()
    assert job.state == "failed"
    assert "another version of Hantei" in job.problems[0].cause
    assert not can_run_again(job)
    assert not caplog.records


def test_old_jobs_and_files_without_a_job_are_cleared_away(finish):
    def run(job, progress):
        add_output(job, "out", b"1")

    old, recent, deleted, just_stored = (finish(run) for _ in range(4))
    waiting = start_job(old.kind, None, files={"in": b"1"})
    for job, days in ((old, 15), (recent, 13), (deleted, 1), (waiting, 15)):
        time = timezone.now() - timedelta(days=days)
        job.files.update(created_at=time)
        Job.objects.filter(pk=job.pk).exclude(state="waiting").update(finished_at=time)
    deleted.delete()
    just_stored.delete()

    clear_away()
    assert set(Job.objects.all()) == {recent, waiting}
    assert [file.job for file in JobFile.objects.all()] == [recent, None, waiting]
    assert JobFilePiece.objects.count() == 3


def test_with_nothing_to_do_the_worker_only_reads(finish, run_jobs):
    finish(lambda job, progress: add_output(job, "out", b"1"))
    with CaptureQueriesContext(connection) as queries:
        run_jobs()
        mark_interrupted()
        clear_away()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


@pytest.mark.django_db(transaction=True)
def test_the_worker_outlasts_a_fault_of_the_database(job_kind, run_jobs, monkeypatch, caplog):
    def sleep(seconds):
        if Job.objects.get().finished:
            raise SystemExit

    def fail():
        raise OperationalError("disk I/O error")

    presence = worker_lock()
    monkeypatch.setattr(worker, "worker_lock", lambda: presence)
    monkeypatch.setattr(worker, "clear_away", fail)
    monkeypatch.setattr(worker.time, "sleep", sleep)
    start_job(job_kind(lambda job, progress: None), None)
    with pytest.raises(SystemExit):
        worker.work()
    presence.release()
    assert Job.objects.get().state == "done"
    assert "will try again: disk I/O error" in caplog.text
