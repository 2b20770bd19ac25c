import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from judging.models import Campaign
from judging.services.answering import group_commit

pytestmark = pytest.mark.django_db(transaction=True)


@group_commit.in_turn
def add(key, fault=None):
    Campaign.objects.create(key=key)
    if fault:
        raise fault
    return key


def together(*calls):
    """The outcome of each call, where on SQLite all are queued before the first can begin."""

    def call(arguments):
        try:
            return add(*arguments)
        except Exception as error:
            return type(error)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        group_commit._writing.acquire()
        futures = []
        for arguments in calls:
            futures.append(pool.submit(call, arguments))
            while len(group_commit._queue) < len(futures) and not futures[-1].done():
                threading.Event().wait(0.005)
        group_commit._let_others_write()
        return [future.result() for future in futures]


def stored():
    return list(Campaign.objects.values_list("key", flat=True))


def test_one_turns_fault_undoes_that_turn_alone():
    outcomes = together(["a"], ["b", KeyError()], ["a"], ["c"])
    assert outcomes == ["a", KeyError, IntegrityError, "c"]
    assert stored() == ["a", "c"]


def test_nobody_hears_of_success_unless_it_was_committed():
    outcomes = together(["a"], ["b", OperationalError("database or disk is full")], ["c"])
    assert outcomes[1] is OperationalError
    assert stored() == [each for each in outcomes if each is not OperationalError]
    assert add("d") == "d"


def test_within_a_transaction_it_is_part_of_that_one():
    with transaction.atomic():
        add("a")
        transaction.set_rollback(True)
    assert stored() == []
