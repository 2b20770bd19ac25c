"""A transaction for each request of a judge's, and on SQLite one commit for all who are waiting.

SQLite has one writer at a time and keeps no queue: a writer who finds it locked sleeps for up to
100 ms and tries again. And a durable commit waits for the disk. So judges queue here, and whoever
is first does the work of everybody in the queue. Nobody hears back before the commit.
"""

import functools
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

from django.db import DatabaseError, IntegrityError, OperationalError, transaction

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Turn = tuple[Callable[[], Any], Future[Any]]

_queue: deque[_Turn] = deque()
_writing = threading.Lock()
_written = threading.Condition()


def in_turn(work: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Like `transaction.atomic`, but `work` may run in another thread."""

    @functools.wraps(work)
    def queued(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        database = transaction.get_connection()
        if database.vendor != "sqlite" or database.in_atomic_block:
            with transaction.atomic():
                return work(*args, **kwargs)
        future: Future[_Result] = Future()
        _queue.append((functools.partial(work, *args, **kwargs), future))
        if _is_next_to_write(future):
            try:
                _commit([_queue.popleft() for _ in range(len(_queue))])
            finally:
                _let_others_write()
        return future.result()

    return queued


def _is_next_to_write(future: Future[Any]) -> bool:
    """Waiting on the lock itself would keep those already served behind the next commit."""
    with _written:
        _written.wait_for(lambda: future.done() or not _writing.locked())
        return not future.done() and _writing.acquire()


def _let_others_write() -> None:
    with _written:
        _writing.release()
        _written.notify_all()


def _commit(turns: list[_Turn]) -> None:
    try:
        with transaction.atomic():
            replies = [_attempt(*turn) for turn in turns]
    except BaseException as error:
        replies = [functools.partial(future.set_exception, error) for _work, future in turns]
        # The others close their own connections, and it is this one that failed.
        transaction.get_connection().close()
    for reply in replies:
        reply()


def _attempt(work: Callable[[], Any], future: Future[Any]) -> Callable[[], None]:
    """One turn's fault is its own, unless SQLite may have undone the whole transaction."""
    try:
        with transaction.atomic():
            reply = functools.partial(future.set_result, work())
    except Exception as error:
        if isinstance(error, DatabaseError) and not isinstance(error, IntegrityError):
            raise
        reply = functools.partial(future.set_exception, error)
    if transaction.get_rollback():
        raise OperationalError("The transaction was lost.")
    return reply
