"""The process that serves the organizers' pages. `relay` starts it, and hands it each request.

A request has a loopback connection of its own, on which each side first proves that it knows the
key. The request travels as its WSGI variables and then its body, and the reply as its status and
headers and then its body. A body is any number of pieces and then an empty one.
"""

import contextlib
import gc
import json
import logging
import os
import socket
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from typing import Any, NoReturn
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from judging.services.child_processes import end_with_server

logger = logging.getLogger("hantei.organizers")

# The variable that holds the key, and the settings that `serve` has fitted to its address.
HANDOVER = "HANTEI_HANDOVER"
# What the process prints, before its port, once it can take requests.
READY = "port "
# On PostgreSQL each takes up a connection.
THREADS = 8
_BYTES_IN_MEMORY = 1 << 20


def connection_over(opened: socket.socket) -> Connection:
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Connection(opened.detach())


def send_body(connection: Connection, pieces: Iterable[bytes]) -> None:
    for piece in filter(None, pieces):
        connection.send_bytes(piece)
    connection.send_bytes(b"")


def received_body(connection: Connection) -> Iterator[bytes]:
    """Raises EOFError or OSError if it is cut off, so that a part never passes for the whole."""
    return iter(connection.recv_bytes, b"")


def main() -> NoReturn:
    end_with_server()
    handover = json.loads(os.environ.pop(HANDOVER))
    for name, value in handover["settings"].items():
        setattr(settings, name, value)
    application = get_wsgi_application()
    # A plan is a million small objects, among which a frequent search for garbage finds none.
    gc.set_threshold(20_000)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"\n{READY}{listener.getsockname()[1]}", flush=True)
    # The server reads no further, so anything printed later goes to the log.
    os.dup2(2, 1)
    threads = ThreadPoolExecutor(THREADS)
    while True:
        with contextlib.suppress(ConnectionError):
            threads.submit(_serve, listener.accept()[0], handover["key"].encode(), application)


def _serve(opened: socket.socket, key: bytes, application: WSGIApplication) -> None:
    try:
        with connection_over(opened) as connection:
            deliver_challenge(connection, key)
            answer_challenge(connection, key)
            _answer(connection, application)
    except (EOFError, ConnectionError, AuthenticationError):
        logger.info("A request was broken off.")
    except Exception:
        logger.exception("A request could not be answered.")


def _answer(connection: Connection, application: WSGIApplication) -> None:
    def start_response(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
        connection.send((status, headers))

    variables = connection.recv()
    with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as body:
        for piece in received_body(connection):
            body.write(piece)
        body.seek(0)
        streams = {"wsgi.input": body, "wsgi.errors": sys.stderr}
        response: Any = application(variables | streams, start_response)
        with contextlib.closing(response):
            send_body(connection, response)


if __name__ == "__main__":
    main()
