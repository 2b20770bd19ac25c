import ntpath
import posixpath
import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from judging.models import Campaign, Job, JobFile
from judging.services.jobs import read_file, run_again, start_job, workspace
from judging.services.jobs.files import PIECE_SIZE, check_input_name
from judging.services.studies.dry_runs import delete_study, simulate_study
from judging.services.studies.participants import exclude
from metrics.errors import InputError
from tests.factories import make_campaign, make_draft, make_organizer, make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def kind(job_kind):
    return job_kind(lambda job, progress: None)


def test_pressing_twice_queues_the_work_once(kind):
    organizer = make_organizer()
    first, second = (
        start_job(kind, organizer, arguments=arguments, files={"a.csv": b"1"})
        for arguments in ({"a": 1, "b": 2}, {"b": 2, "a": 1})
    )
    assert first == second
    assert (Job.objects.count(), JobFile.objects.count()) == (1, 1)


def test_pressing_while_it_runs_joins_the_job_and_afterwards_makes_another(job_kind, run_jobs):
    kind = job_kind(lambda job, progress: {"pressed": start_job(job.kind, None).pk})
    job = start_job(kind, None)
    run_jobs()
    job.refresh_from_db()
    assert job.result == {"pressed": job.pk}
    assert start_job(kind, None) != job


def test_a_job_that_was_cut_off_is_not_joined(kind):
    job = start_job(kind, None)
    Job.objects.update(state="running")
    assert start_job(kind, None) != job


def test_different_work_gets_a_job_of_its_own(kind):
    study = make_draft()
    jobs = [
        start_job(kind, None),
        start_job(kind, make_organizer()),
        start_job(kind, None, study=study),
        start_job(kind, None, campaign=study.campaign),
        start_job(kind, None, arguments={"seed": 2}),
        start_job(kind, None, files={"a.csv": b"1"}),
        start_job(kind, None, files={"a.csv": b"2"}),
        start_job(kind, None, files={"b.csv": b"2"}),
    ]
    with translation.override("ja"):
        jobs.append(start_job(kind, None))
    assert len(set(jobs)) == len(jobs)


def test_an_export_asked_for_after_an_exclusion_is_not_the_one_from_before():
    study = make_study()
    before = start_job("export", None, study=study)
    exclude(study.participants.first(), "Too fast.")
    assert start_job("export", None, study=study) != before


def test_work_on_a_campaign_that_has_changed_is_new_work(kind):
    campaign = make_campaign()
    before = start_job(kind, None, campaign=campaign)
    Campaign.objects.update(revision=F("revision") + 1)
    assert start_job(kind, None, campaign=campaign) != before


def test_an_unknown_kind_is_refused_at_once():
    with pytest.raises(ModuleNotFoundError):
        start_job("unheard_of", None)
    assert not Job.objects.exists()


@pytest.mark.parametrize("size", [0, 1, PIECE_SIZE, 2 * PIECE_SIZE + 1])
def test_files_reach_the_job_unchanged_however_they_were_given(kind, tmp_path, size):
    content = random.Random(size).randbytes(size)
    (tmp_path / "file").write_bytes(content)
    upload = SimpleUploadedFile("upload", content)
    upload.read(5)
    files = {"bytes": content, "systems/系统.txt": tmp_path / "file", "upload": upload}
    job = start_job(kind, None, files=files)
    with workspace(job) as folder:
        assert [(folder / name).read_bytes() for name in files] == [content] * 3
    assert not folder.exists()
    assert {file.size for file in job.files.all()} == {size}


@pytest.mark.parametrize(
    "name", ["", "../a", "/a", "a/../../b", "..\\a", "C:a", "a/C:/b", "a\0", "あ" * 86, "a/.. /b"]
)
def test_a_name_that_is_no_path_inside_the_folder_is_refused(kind, name):
    with pytest.raises(InputError, match="file’s name"):
        start_job(kind, None, files={"fine.csv": b"", name: b""})
    assert not JobFile.objects.exists()


@given(st.text("./\\: aC", max_size=8))
def test_an_accepted_name_stays_inside_the_folder_on_every_system(name):
    try:
        check_input_name(name)
    except InputError:
        return
    for paths, folder in ((posixpath, "/job/"), (ntpath, "D:\\job\\")):
        assert paths.normpath(paths.join(folder, name)).startswith(folder)


def test_running_again_takes_the_same_arguments_and_files(kind, run_jobs):
    study, organizer = make_draft(), make_organizer()
    job = start_job(kind, None, study=study, arguments={"seed": 3}, files={"a.csv": b"1"})
    assert run_again(job, organizer) == job
    run_jobs()
    again = run_again(Job.objects.get(), organizer)
    job.delete()
    assert (again.state, again.study, again.organizer) == ("waiting", study, organizer)
    assert again.arguments == {"seed": 3}
    assert [(f.name, b"".join(read_file(f))) for f in again.files.all()] == [("a.csv", b"1")]


def test_jobs_go_with_their_draft_their_dry_run_and_their_campaign(kind, run_jobs):
    draft = make_draft()
    campaign, dry_run = draft.campaign, simulate_study(draft)
    for subject in ({"study": dry_run}, {"study": draft}, {"campaign": campaign}):
        start_job(kind, None, files={"a.csv": b"1"}, **subject)
    delete_study(dry_run)
    assert Job.objects.count() == 2
    delete_study(draft)
    assert Job.objects.count() == 1
    campaign.delete()
    run_jobs()
    assert not Job.objects.exists()
