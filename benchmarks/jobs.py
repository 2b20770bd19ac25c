"""How much a background job slows the judges. The target: their p95 latency at most doubles.

The real server runs on loopback while the judges of cf-en's study answer at a steady pace. Spells
without a job alternate with each kind of job, whose page an organizer keeps open. The peer is the
idle server in the same run. It fails if a job misses the target or an answer goes missing. Run it
on a quiet machine: other programs' load would count against whichever spell it fell in.
"""

import argparse
import http.client
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from support.judges import Cycle, HttpJudge, judging, percentile
from support.server import corpus, scratch_installation

if TYPE_CHECKING:
    from judging.models import Job

STUDY = "cf-en/task-b"
TARGET = 2
IDLE = "idle"
IDLE_SECONDS = 4
LONGEST_JOB_SECONDS = 300

Spell = tuple[float, float]


def round_of_jobs(number: int) -> Iterator[Callable[[], "Job"]]:
    """For each kind of job, a function that starts one as its button does."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from judging.models import Organizer, Upload
    from judging.services.jobs import start_job
    from judging.services.studies.finding import find_study
    from judging.services.uploads.lifecycle import confirm_upload, start_upload

    organizer = Organizer.objects.get()
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in corpus("cf-en").iterdir()]

    def confirm() -> "Job":
        upload = Upload.objects.latest("pk")
        confirm_upload(upload)
        return upload.job

    yield lambda: start_job("simulate", organizer, study=find_study(STUDY))
    yield lambda: start_job("export", organizer, study=find_study(f"{STUDY}-simulated"))
    yield lambda: start_upload(organizer, None, files, {"key": f"copy-{number}"}).job
    yield confirm


def watch(job: "Job", port: int) -> Spell:
    """Fetches a job's page each second until the job ends, as a browser would."""
    from django.test import Client
    from django.urls import reverse

    client = Client()
    client.force_login(job.organizer)
    cookie = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}
    browser = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    for _second in range(LONGEST_JOB_SECONDS):
        time.sleep(1)
        browser.request("GET", reverse("admin:judging_job_change", args=[job.pk]), headers=cookie)
        with browser.getresponse() as page:
            page.read()
        job.refresh_from_db()
        if job.finished or page.status != 200:
            break
    if not (job.state == "done" and job.started_at and job.finished_at):
        sys.exit(f"{job.kind} is {job.state}; its page gave {page.status}. {job.failure}")
    return job.started_at.timestamp(), job.finished_at.timestamp()


def let_judges_catch_up(cycles: list[Cycle], interval: float) -> None:
    """A backlog that a job left would slow the next idle spell, and so flatter the job."""
    for _attempt in range(30):
        count = len(cycles)
        time.sleep(interval)
        if max((cycle.seconds for cycle in cycles[count:]), default=interval) < interval / 2:
            return
    sys.exit("The judges have run out of texts, or the server cannot keep up: raise --interval.")


def report(cycles: list[Cycle], spells: dict[str, list[Spell]]) -> bool:
    print("job            seconds  answers  p50 ms  p95 ms  p99 ms  max ms  p95 / idle p95")
    p95 = {}
    for name, own in spells.items():
        times = [1000 * c.seconds for c in cycles if any(a <= c.due <= b for a, b in own)]
        p95[name] = percentile(times, 0.95)
        length = sum(end - start for start, end in own) / len(own)
        figures = "".join(f"{percentile(times, share):8.1f}" for share in (0.5, 0.95, 0.99, 1))
        ratio = p95[name] / p95[IDLE]
        verdict = "" if name == IDLE else f"{ratio:8.2f}  {'met' if ratio <= TARGET else 'MISSED'}"
        print(f"{name:13} {length:8.1f} {len(times):8}{figures}{verdict}")
    return max(p95.values()) <= TARGET * p95[IDLE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, choices=range(1, 11), default=5, metavar="1…10")
    parser.add_argument("--interval", type=float, default=2, help="seconds between answers")
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database")
    options = parser.parse_args()

    with scratch_installation(options.database_url) as hantei:
        hantei.run("import_campaign", corpus("cf-en"))
        links = hantei.open_study(STUDY)
        hantei.run("simulate", STUDY)
        hantei.set_up_django()
        from judging.models import Answer

        spells: dict[str, list[Spell]] = defaultdict(list)
        with hantei.serve() as server:
            judges = [HttpJudge(server.port, link) for link in links]
            with judging(judges, options.interval) as cycles:
                # The server and its worker are still loading their modules.
                time.sleep(3 * IDLE_SECONDS)
                for number in range(options.rounds):
                    for start_job in round_of_jobs(number):
                        let_judges_catch_up(cycles, options.interval)
                        start = time.time()
                        time.sleep(IDLE_SECONDS)
                        spells[IDLE].append((start, time.time()))
                        job = start_job()
                        spells[job.kind].append(watch(job, server.port))
        stored = Answer.objects.filter(assignment__participant__study__simulated=False).count()

    print(f"{len(judges)} judges, each answering about every {options.interval:g} s")
    if hasattr(os, "getloadavg"):
        print(f"Load average {os.getloadavg()[1]:.1f}, on {os.cpu_count()} processors")
    met = report(cycles, spells)
    print(f"{len(cycles)} answers acknowledged, {stored} stored")
    sys.exit(0 if met and stored == len(cycles) else 1)


if __name__ == "__main__":
    main()
