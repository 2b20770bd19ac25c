"""Telling a job that is running from one that was cut off, and whether any worker is there."""

from django.utils import timezone

from judging.models import Job
from judging.services.storage.locks import Lock, named_lock


def job_lock(job_id: int) -> Lock:
    """A worker takes it before it marks the job as running, and keeps it until the job ends."""
    return named_lock(f"job-{job_id}")


def worker_lock() -> Lock:
    """Every idle worker keeps trying for it, so it is held for as long as there is one."""
    return named_lock("worker")


def any_worker() -> bool:
    return worker_lock().is_held() or Job.objects.filter(state=Job.State.RUNNING).exists()


def mark_interrupted() -> None:
    """Marks the jobs whose worker has gone. It writes only if there are some."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    for job_id in list(running.values_list("pk", flat=True)):
        lock = job_lock(job_id)
        if lock.is_held():
            continue
        now = timezone.now()
        if running.filter(pk=job_id).update(state=Job.State.INTERRUPTED, finished_at=now):
            lock.discard()
