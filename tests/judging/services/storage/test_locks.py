from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from judging.services.storage.locks import named_lock

pytestmark = pytest.mark.django_db(transaction=True)


def elsewhere(act):
    """In another thread, and so on another connection."""

    def run():
        try:
            return act()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def test_a_lock_has_one_holder_whom_everyone_can_see():
    lock = named_lock("one")
    assert not lock.is_held()
    assert lock.acquire()
    assert lock.is_held()
    assert elsewhere(lambda: named_lock("one").is_held())
    assert not elsewhere(lambda: named_lock("one").acquire())
    assert not named_lock("another").is_held()
    lock.release()
    assert not elsewhere(lambda: named_lock("one").is_held())


def test_one_release_ends_a_lock_however_often_it_was_asked_for():
    lock = named_lock("one")
    assert lock.acquire()
    assert lock.acquire(wait=True)
    lock.release()
    assert not lock.is_held()


def test_asking_again_holds_the_lock_on_a_new_connection():
    lock = named_lock("one")
    lock.acquire()
    connection.close()
    assert lock.acquire(wait=True)
    assert elsewhere(lambda: named_lock("one").is_held())
    lock.release()
