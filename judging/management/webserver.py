"""waitress, set up for many judges who each send little."""

import contextlib
import gc
import socket
import sys
import threading
from collections import deque
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connection
from waitress.task import ThreadedTaskDispatcher

from judging.management import organizers_process
from judging.management.event_loop import Channel, Server
from judging.management.relay import is_for_organizers, with_organizers_apart
from judging.management.static_files import StaticFiles

# On Windows, select() can watch only 512. Beyond this number, idle ones make room.
_MOST_CONNECTIONS = 500 if sys.platform == "win32" else 2000


class _Server(Server):
    """Chooses who serves each request: a judges' thread, an organizers' thread, or the loop."""

    def __init__(self, application: WSGIApplication, **options: Any) -> None:
        self._static_files = StaticFiles(with_organizers_apart(application))
        super().__init__(self._static_files, **options)
        self._organizers_threads = ThreadedTaskDispatcher()
        self._organizers_threads.set_thread_count(organizers_process.THREADS)
        self._wanting_files: deque[Channel] = deque()

    def add_task(self, task: Channel) -> None:
        request = task.requests[0]
        if request.error:
            super().add_task(task)
        elif self._static_files.has_reply(request.command, request.path, request.headers):
            self._wanting_files.append(task)
        elif is_for_organizers("/" + request.path.lstrip("/")):
            # They queue by themselves, so that no number of them holds up a judge.
            self._organizers_threads.add_task(task)
        else:
            super().add_task(task)

    def turn(self) -> None:
        """Handing a request for a kept file to a thread would cost more than answering it."""
        while self._wanting_files:
            channel = self._wanting_files.popleft()
            # Replies that pile up unread make their writer wait, which the loop must never do.
            if channel.total_outbufs_len or len(channel.requests) > 1:
                super().add_task(channel)
            else:
                channel.service()
        super().turn()

    def pull_trigger(self) -> None:
        if threading.current_thread() is not self.loop_thread:
            super().pull_trigger()


def _allowed_files(wanted: int) -> int:
    """Raises this process's limit on open files as far as it may. macOS starts it at 256."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    with contextlib.suppress(ValueError, OSError):
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def web_server(listener: socket.socket) -> Any:
    # A connection may have a static file or a large request open beside its socket, and a thread
    # has two files of the database. The shares below leave room for both.
    files = _allowed_files(4 * _MOST_CONNECTIONS)
    # On SQLite those who wait share one commit. On PostgreSQL each takes up a connection.
    threads = min(40 if connection.vendor == "sqlite" else 16, files // 12)
    # Not every tunnel says how it was reached, and HANTEI_URL does.
    proxy: dict[str, Any] = {"url_scheme": "https" if settings.SECURE_SSL_REDIRECT else "http"}
    if settings.HANTEI_PROXY:
        proxy["trusted_proxy"] = settings.HANTEI_PROXY
        proxy["trusted_proxy_headers"] = {"x-forwarded-for"}
    else:
        # Only the count of wrong passwords reads what a tunnel forwards, and it allows for lies.
        proxy["clear_untrusted_proxy_headers"] = False
    server = _Server(
        get_internal_wsgi_application(),
        _sock=listener,
        bind_socket=False,
        sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
        threads=threads,
        connection_limit=min(_MOST_CONNECTIONS, files // 3),
        ident="Hantei",
        # With room for the form around the files.
        max_request_body_size=settings.HANTEI_MAX_UPLOAD + (1 << 20),
        **proxy,
    )
    # A screen then leaves with its headers, in one write. waitress would send each by itself.
    server.adj.send_bytes = 32 << 10
    # A request's objects mostly go when it ends, so searching among them is wasted.
    gc.set_threshold(20_000, 10)
    # All that is loaded by now stays, and searching it for garbage would stall every judge.
    gc.freeze()
    return server
