"""The worker: waits for jobs by reading alone, and runs them one at a time."""

import logging
import time
import uuid
from typing import NoReturn

from django.db import Error, connection
from django_tasks import DEFAULT_TASK_BACKEND_ALIAS
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from judging.models import Job
from judging.services.jobs.clearing import clear_away
from judging.services.jobs.liveness import mark_interrupted, worker_lock
from judging.services.jobs.running import run_job

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_CLEARINGS = 60
_SECONDS_AFTER_A_FAULT = 5


def work() -> NoReturn:
    presence = worker_lock()
    clearing_due = 0.0
    while True:
        try:
            presence.acquire()
            if time.monotonic() >= clearing_due:
                clearing_due = time.monotonic() + _SECONDS_BETWEEN_CLEARINGS
                mark_interrupted()
                clear_away()
            run_waiting_jobs()
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        except Error as error:
            logger.warning("The worker cannot use the database, and will try again: %s", error)
            connection.close()
            time.sleep(_SECONDS_AFTER_A_FAULT)


def run_waiting_jobs() -> None:
    # The library's own loop would take SQLite's write lock each time that it looked.
    waiting = list(Job.objects.filter(state=Job.State.WAITING).values_list("pk", flat=True))
    if not waiting:
        return
    if not DBTaskResult.objects.ready().exists():
        # A worker took the task and died before it began the job.
        run_job.enqueue(job_id=min(waiting))
    Worker(
        queue_names=["*"],
        excluded_queue_names=[],
        backend_name=DEFAULT_TASK_BACKEND_ALIAS,
        worker_id=uuid.uuid4().hex,
        batch=True,
        interval=0,
        startup_delay=False,
        max_tasks=None,
    ).run()
