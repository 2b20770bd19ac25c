import gc
import io
import itertools
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from django.core.management import call_command
from django.utils import translation
from hypothesis import settings

# As the `hantei` command sets it.
gc.set_threshold(200_000, 50)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# Slow throughout. Elsewhere a test is slow if it is marked so, or reads the real corpora.
_SLOW_SUITES = ("browser", "operations", "safety", "upgrade", "test_installation.py")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the slow tests")


def _names_tests(config):
    return config.args_source is pytest.Config.ArgsSource.ARGS


def pytest_xdist_auto_num_workers(config):
    """A few named tests are over sooner than several processes would have started."""
    return 0 if _names_tests(config) else None


def _is_quick_run(config):
    return not (config.option.slow or _names_tests(config))


def pytest_ignore_collect(collection_path, config):
    """Even importing the slow suites takes a while."""
    is_slow = (
        collection_path.parent == Path(__file__).parent and collection_path.name in _SLOW_SUITES
    )
    return True if is_slow and _is_quick_run(config) else None


def pytest_collection_modifyitems(config, items):
    if not _is_quick_run(config):
        return
    is_slow = [
        item.get_closest_marker("slow") or "real_data" in item.fixturenames for item in items
    ]
    config.hook.pytest_deselected(items=list(itertools.compress(items, is_slow)))
    items[:] = [item for item, slow in zip(items, is_slow, strict=True) if not slow]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def django_db_setup(request):
    """The tables are made as a new installation's are. tests/upgrade runs the migrations."""
    from django.core.management.commands import migrate

    from judging.services.storage.database import create_tables

    def create_first(command, *arguments, migrating=migrate.Command.handle, **options):
        create_tables()
        migrating(command, *arguments, **options)

    with mock.patch.object(migrate.Command, "handle", create_first):
        request.getfixturevalue("django_db_setup")


@pytest.fixture(autouse=True)
def _in_english():
    """A request leaves its language active in the thread, which here goes on to the next test."""
    translation.deactivate()


@pytest.fixture(autouse=True)
def _nothing_to_wipe():
    """An erasure that a test rolled back leaves its mark, which the next worker would act on."""
    shutil.rmtree(Path(os.environ["HANTEI_DATA"], "to-wipe"), ignore_errors=True)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("HANTEI_TEST_DATA")
    if not folder:
        pytest.skip("set HANTEI_TEST_DATA to the folder of real corpora (docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture
def hantei():
    """Runs a command in this process. Bad input raises CommandError."""

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        call_command(*map(str, arguments), stdout=out, stderr=err)
        return SimpleNamespace(out=out.getvalue(), err=err.getvalue())

    return run


@pytest.fixture
def run_jobs():
    """Runs the queued jobs in this process, as the worker would. Reload a job to see its end."""
    from judging.services.jobs.worker import run_waiting_jobs

    return run_waiting_jobs


@pytest.fixture
def job_kind(monkeypatch, tmp_path):
    """Adds a kind of job for one test, from its `run` and any other parts, and gives its key."""
    from judging.services.jobs import kinds

    def add(run, key="sample", **parts):
        (tmp_path / "kinds").mkdir(exist_ok=True)
        (tmp_path / "kinds" / f"{key}.py").touch()
        monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(tmp_path / "kinds")])
        module = SimpleNamespace(label="Sample work", run=run, **parts)
        monkeypatch.setitem(sys.modules, f"{kinds.__name__}.{key}", module)
        return key

    return add
