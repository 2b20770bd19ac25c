import contextlib
from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def elsewhere(act):
    """Does it on another connection to the database, which sees only what is committed."""

    def run():
        with contextlib.closing(connection):
            return act()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result(timeout=20)
