"""Kills, a full disk, and a database that goes away."""

import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from benchmarks.support.judges import HttpJudge, UnreachableError, acknowledged
from benchmarks.support.kills import kill_repeatedly
from tests.operations.states import contents, execute

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and prlimit")

SAMPLE = Path(__file__).parents[2] / "judging/samples/demo-en"


def kill_during(installation, pattern, *command):
    script = Path(__file__).with_name("dying.py")
    done = subprocess.run([sys.executable, script, pattern, *command], env=installation.environment)
    assert done.returncode == -signal.SIGKILL


def test_killed_under_load_it_keeps_each_acknowledged_answer_once(with_task_b, database):
    installation = with_task_b(database)
    found = kill_repeatedly(installation, installation.paths, rounds=3)
    assert (found.missing, found.surplus) == (0, 0)
    assert found.acknowledged > found.resent > 0


def test_a_kill_at_the_last_step_leaves_the_old_state(with_task_b, database, tmp_path):
    installation = with_task_b(database)
    before = contents(installation)
    kill_during(installation, 'INSERT INTO "judging_study"', "import_campaign", SAMPLE)
    assert contents(installation) == before

    installation.run("import_campaign", SAMPLE)
    before = contents(installation)
    kill_during(installation, 'INSERT INTO "judging_event"', "open_study", "demo-en/ranking")
    # The texts for scoring are stored beforehand, so that judges need not wait for them. Nothing
    # refers to them yet, and the next opening takes them up.
    after = contents(installation)
    parts = after["judging_scorepart"]
    assert after == before | {"judging_scorepart": parts}
    installation.run("open_study", "demo-en/ranking")
    assert contents(installation)["judging_scorepart"] == parts

    (tmp_path / "kept").mkdir()
    kill_during(installation, 'FROM "judging_trial"', "backup", tmp_path / "kept" / "new.zip")
    assert not (tmp_path / "kept" / "new.zip").exists()


def test_a_kill_between_two_migrations_leaves_the_old_schema(with_task_b, database):
    installation = with_task_b(database)
    installation.run("migrate", "axes", "0002")
    before = contents(installation)
    kill_during(installation, "INSERT.*django_migrations.*'0007", "close_study", "made-up/task-b")
    assert contents(installation) == before
    installation.run("close_study", "made-up/task-b")
    assert len(contents(installation)["django_migrations"]) > len(before["django_migrations"]) + 5


def health(server):
    try:
        reply = urlopen(f"http://127.0.0.1:{server.port}/health")
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.load(reply)["status"]


def answer_through(server, installation, fault, cure, status):
    judges = [HttpJudge(server.port, path) for path in installation.paths]
    for judge in judges:
        judge.is_at_a_trial()
        judge.answer()
    fault()
    for judge in judges:
        with pytest.raises(UnreachableError, match="not saved yet"):
            judge.answer()
    assert health(server) == (503, status)
    cure()
    for judge in judges:
        judge.answer()
        judge.answer()
    assert health(server) == (200, "ok")
    assert installation.stored_answers() == acknowledged(judges)
    assert len(acknowledged(judges)) == 18
    log = "".join(server.log)
    assert "The database failed on POST /judge/[hidden]/" in log
    assert not any(path.split("/")[2] in log for path in installation.paths)


def test_with_a_full_disk_an_answer_waits_and_is_then_saved(with_task_b):
    import resource

    installation = with_task_b()
    with installation.serve() as server:

        def let_files_grow_to(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, -1))

        fill, free = partial(let_files_grow_to, 0), partial(let_files_grow_to, -1)
        answer_through(server, installation, fill, free, "cannot-store")


def test_with_the_database_away_an_answer_waits_and_health_says_so(with_task_b, postgres):
    installation = with_task_b("postgres")
    name = urlsplit(installation.environment["DATABASE_URL"]).path[1:]

    def allow(connections):
        postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {connections}")
        if not connections:
            ending = (
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s"
            )
            postgres.execute(ending, [name])

    with installation.serve() as server:
        leave, come_back = partial(allow, False), partial(allow, True)
        answer_through(server, installation, leave, come_back, "database-away")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            "INSERT INTO django_migrations VALUES (999, 'judging', '0999_later', '2099-01-01')",
            "later version",
        ),
        ("UPDATE judging_study SET protocol_version = 99", "cannot run: relevance"),
    ],
)
def test_data_from_a_later_version_is_left_alone(with_task_b, change, message):
    installation = with_task_b()
    execute(installation, change)
    before = contents(installation)
    with pytest.raises(SystemExit, match=message):
        installation.run("close_study", "made-up/task-b")
    assert contents(installation) == before
