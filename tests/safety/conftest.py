import contextlib
import traceback

import pytest
from django.core.management import CommandError

from metrics.errors import InputError
from tests.world import undone


@pytest.fixture(scope="module")
def shared_rows(django_db_setup, django_db_blocker):
    """Builds rows once for a module whose tests all use `db`, and removes them at its end."""
    transaction = undone()
    with django_db_blocker.unblock():
        transaction.__enter__()

    def build(make, *arguments):
        with django_db_blocker.unblock():
            return make(*arguments)

    yield build
    with django_db_blocker.unblock():
        transaction.__exit__(None, None, None)


class Attempts:
    """`with attempts.at(given):` must end well or in a clear error. Other ends are gathered."""

    def __init__(self):
        self.crashes, self.results, self.refusals = {}, 0, 0

    @contextlib.contextmanager
    def at(self, given):
        try:
            try:
                yield
                self.results += 1
            except (InputError, CommandError) as error:
                self._refused(str(error))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [each for each in frames if "site-packages" not in each.filename]
            place = " < ".join(f"{each.filename}:{each.lineno}" for each in own[:-4:-1])
            self.crashes.setdefault(place, f"{error!r:.200} at {place} for {given!r:.600}")

    def _refused(self, message):
        # It must be fit to print, and to store as a job's failure.
        assert message.strip().encode()
        self.refusals += 1

    def check(self):
        assert not self.crashes, "\n".join(self.crashes.values())


@pytest.fixture
def attempts():
    return Attempts()
