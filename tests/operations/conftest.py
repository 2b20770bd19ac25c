"""Real installations, run as processes on loopback."""

import os
import shutil
import uuid
from urllib.parse import urlsplit

import pytest

from benchmarks.support.server import Installation


@pytest.fixture(scope="session")
def postgres():
    server = os.environ.get("HANTEI_TEST_POSTGRES")
    if not server:
        pytest.skip("set HANTEI_TEST_POSTGRES to a PostgreSQL server's URL (docs/development.md)")
    import psycopg

    with psycopg.connect(server, autocommit=True) as connection:
        yield connection


@pytest.fixture(scope="session")
def new_database(postgres):
    """Gives the URL of a new PostgreSQL database: empty, or a copy of the one at `like`."""
    names = []

    def make(like=""):
        names.append(f"hantei_{uuid.uuid4().hex}")
        template = f" TEMPLATE {urlsplit(like).path[1:]}" if like else ""
        postgres.execute(f"CREATE DATABASE {names[-1]}{template}")
        return urlsplit(os.environ["HANTEI_TEST_POSTGRES"])._replace(path=f"/{names[-1]}").geturl()

    yield make
    for name in names:
        postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def empty(request, tmp_path_factory):
    """Makes an installation that has never run, on "sqlite" or "postgres"."""

    def make(database="sqlite"):
        url = request.getfixturevalue("new_database")() if database == "postgres" else ""
        return Installation(tmp_path_factory.mktemp("empty") / "data", url)

    return make


@pytest.fixture(scope="session")
def originals():
    return {}


@pytest.fixture
def with_task_b(request, empty, originals, tmp_path_factory):
    """Makes an installation with an open study of 6 judges, whose links are its `paths`."""

    def make(database="sqlite"):
        if database not in originals:
            originals[database] = empty(database)
            originals[database].paths = originals[database].open_task_b(group_size=2)
        original, folder = originals[database], tmp_path_factory.mktemp("copy") / "data"
        shutil.copytree(original.folder, folder)
        url = original.environment["DATABASE_URL"]
        copy = Installation(folder, url and request.getfixturevalue("new_database")(like=url))
        copy.paths = original.paths
        return copy

    return make


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.param
