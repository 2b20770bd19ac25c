"""The process that serves the organizers' pages, behind a real server on loopback."""

import io
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from wsgiref.util import setup_testing_defaults

import pytest

from benchmarks.support.judges import HttpJudge, acknowledged
from benchmarks.support.organizers import HttpOrganizer, organizers_process
from judging.management import relay

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and ps")


def test_judges_go_on_while_it_hangs_and_dies_and_it_ends_with_a_killed_server(with_task_b):
    installation = with_task_b()
    with installation.serve() as server, ThreadPoolExecutor(60) as browsers:
        judge = HttpJudge(server.port, installation.paths[0])
        assert organizers_process(server) is None
        organizer = HttpOrganizer(installation, server)
        first = organizers_process(server)
        own = os.getpriority(os.PRIO_PROCESS, server.process.pid)
        assert os.getpriority(os.PRIO_PROCESS, first) == min(own + 5, 19)

        # More requests hang than the server has threads for judges.
        os.kill(first, signal.SIGSTOP)
        try:
            asked = Request(f"{organizer.address}/admin/login/", headers={"Accept-Language": "en"})
            hanging = [browsers.submit(urlopen, asked, timeout=120) for _ in range(60)]
            time.sleep(1)
            for _ in range(3):
                assert judge.is_at_a_trial()
                judge.answer()
        finally:
            os.kill(first, signal.SIGKILL)
        failures = [each.exception() for each in hanging if each.exception()]
        assert failures
        for failure in failures:
            with failure:
                assert failure.code == 503
                assert "Judges are not affected" in failure.read().decode()

        assert "made-up" in organizer.get("/admin/")
        assert organizers_process(server) not in (None, first)
        # The block ends only when all that share the server's output have.
        server.process.kill()
    log = "".join(server.log)
    assert "stopped (exit status -9). Starting another." in log
    assert "Traceback" not in log
    assert installation.stored_answers() == acknowledged([judge])


def test_a_large_file_arrives_whole_and_a_forged_form_is_still_refused(with_task_b):
    installation = with_task_b()
    # As behind a tunnel, where the organizer may still sign in at the machine itself.
    installation.environment["HANTEI_URL"] = "http://judge.example.org"
    with installation.serve() as server:
        organizer = HttpOrganizer(installation, server)
        assert "http://judge.example.org/judge/" in organizer.get("/admin/judging/study/1/links/")
        with pytest.raises(HTTPError, match="403") as refused:
            organizer.post("/admin/judging/study/1/export/", origin="http://other.example.org")
        refused.value.close()

        lines = (f"d{n},{random.Random(n).randbytes(500).hex()}\n" for n in range(3000))
        table = ("document,text\n" + "".join(lines)).encode()
        organizer.post("/admin/judging/campaign/upload/", files={"documents.csv": table})
        # Only a job's files can be downloaded, so the upload's is given to one.
        organizer.post("/admin/judging/study/1/dry-run/")
        with (
            closing(sqlite3.connect(installation.folder / "hantei.sqlite3", timeout=60)) as data,
            data,
        ):
            data.execute("UPDATE judging_jobfile SET job_id = 1 WHERE id = 1")
        assert organizer.get("/admin/judging/job/1/files/1/").encode() == table


def test_a_process_that_cannot_start_gives_a_plain_page(monkeypatch, caplog):
    def start_child(module, variables, **options):
        return subprocess.Popen([sys.executable, "-c", "print('Hello'); exit(3)"], **options)

    monkeypatch.setattr(relay, "start_child", start_child)
    environ, statuses = {"PATH_INFO": "/admin/", "wsgi.input": io.BytesIO()}, []
    setup_testing_defaults(environ)
    application = relay.Relay()
    [page] = application(environ, lambda status, headers: statuses.append(status))
    application.stop()
    assert statuses == ["503 Service Unavailable"]
    assert "Reload this page to try again" in page.decode()
    assert "exit status 3" in caplog.text
