"""An installation as it comes, on a machine that other people use too."""

import contextlib
import http.client
import os
import re
import sys
from urllib.parse import urlencode

import pytest
from django.db import connection

from benchmarks.support import server as servers
from benchmarks.support.judges import HttpJudge, acknowledged

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


def open_to_others(folder):
    return [each.name for each in folder.iterdir() if each.stat().st_mode & 0o077]


def get(port, path, **headers):
    # The organizers’ process starts at a low priority, which is slow on a busy machine.
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    return connection, response


def test_a_folder_made_beforehand_shows_others_nothing(empty):
    installation = empty()
    installation.folder.mkdir(mode=0o755)
    (installation.folder / "secret-key").write_text("")
    usual = os.umask(0o022)
    try:
        with installation.serve() as server:
            connection, response = get(server.port, "/admin/login/")
            connection.close()
            assert response.status == 200
            get(server.port, "/health")[0].close()
            assert (installation.folder / "hantei.sqlite3-wal").exists()
            assert open_to_others(installation.folder) == []
    finally:
        os.umask(usual)
    assert len((installation.folder / "secret-key").read_text()) > 50

    # As an earlier release left it.
    (installation.folder / "hantei.sqlite3").chmod(0o644)
    installation.run("axes_reset")
    assert open_to_others(installation.folder) == []


def test_the_documented_tunnel_needs_no_further_setting(empty):
    installation = empty()
    installation.environment["HANTEI_URL"] = origin = "https://judge.example.org"

    def sign_in(address, password):
        connection, page = get(server.port, "/admin/login/")
        assert page.headers["Strict-Transport-Security"] == "max-age=604800"
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
        form = {"username": "organizer", "password": password, "csrfmiddlewaretoken": token}
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": page.headers["Set-Cookie"].partition(";")[0],
            "Origin": origin,
            "X-Forwarded-For": address,
        }
        with contextlib.closing(connection):
            connection.request("POST", "/admin/login/", urlencode(form), headers)
            return connection.getresponse().status

    with installation.serve() as server:
        right = (installation.folder / "first-password").read_text().strip()
        assert [sign_in("192.0.2.1", "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
        assert sign_in("192.0.2.1", right) == 429
        assert sign_in("192.0.2.2", right) == 302


@pytest.mark.parametrize("limits", ["256:256", "256:4096"])
def test_more_browsers_than_open_files_are_all_served(with_task_b, monkeypatch, limits):
    installation, start = with_task_b(), servers.subprocess.Popen

    def limited(command, **options):
        return start(["prlimit", f"--nofile={limits}", *command], **options)

    with monkeypatch.context() as patch:
        patch.setattr(servers.subprocess, "Popen", limited)
        with installation.serve() as server, contextlib.ExitStack() as kept_open:
            for number in range(300):
                path = installation.paths[0] if number % 2 else "/static/judging/icon.svg"
                connection, response = get(server.port, path)
                kept_open.callback(connection.close)
                assert response.status == 200, number
            judge = HttpJudge(server.port, installation.paths[0])
            assert judge.is_at_a_trial()
            judge.answer()
    assert installation.stored_answers() == acknowledged([judge])


@pytest.mark.django_db
def test_sqlite_asks_macos_for_the_disk_itself():
    if connection.vendor == "sqlite":
        assert connection.cursor().execute("PRAGMA fullfsync").fetchone() == (1,)
