"""waitress, set up for many judges who each send little."""

import contextlib
import gc
import socket
import sys
import time
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connection
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher

from judging.management import organizers_process
from judging.management.relay import is_for_organizers, with_organizers_apart

# Each one costs the loop a little time. On Windows, select() can watch only 512.
_MOST_CONNECTIONS = 500 if sys.platform == "win32" else 900
# A connection that was made or used more recently than this is about to bring a request.
_IDLE_SECONDS = 0.5


class _Channel(HTTPChannel):
    def writable(self) -> bool:
        """Not while a thread is writing the reply, unless it has stopped for the buffer to drain.

        waitress's loop would otherwise spin on a buffer that it cannot lock, and keep from that
        very thread the interpreter that it needs to finish. On a busy machine that cost most of
        the server's time.
        """
        is_being_written = self.requests and not self.will_close
        if is_being_written and self.total_outbufs_len < self.adj.outbuf_high_watermark:
            return False
        return super().writable()


class _Server(TcpWSGIServer):
    channel_class = _Channel

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._organizers_threads = ThreadedTaskDispatcher()
        self._organizers_threads.set_thread_count(organizers_process.THREADS)

    def add_task(self, task: HTTPChannel) -> None:
        """Organizers queue for threads of their own, so that no number of them holds up a judge."""
        request = task.requests[0]
        if not request.error and is_for_organizers("/" + request.path.lstrip("/")):
            self._organizers_threads.add_task(task)
        else:
            super().add_task(task)

    def readable(self) -> bool:
        """When it is full, the connections that have been idle longest make room.

        A browser keeps several open for minutes, and opens another when it needs one.
        """
        if len(self._map) >= self.adj.connection_limit:
            since = time.time() - _IDLE_SECONDS
            idle = [
                each
                for each in self.active_channels.values()
                if each.last_activity < since
                and not (each.request or each.requests or each.total_outbufs_len)
            ]
            idle.sort(key=attrgetter("last_activity"))
            for channel in idle[: self.adj.connection_limit // 10 + 1]:
                channel.will_close = True
        return super().readable()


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
        with_organizers_apart(get_internal_wsgi_application()),
        _sock=listener,
        bind_socket=False,
        sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
        threads=threads,
        connection_limit=min(_MOST_CONNECTIONS, files // 3),
        # poll() lifts select()'s limit on sockets.
        asyncore_use_poll=True,
        ident="Hantei",
        # With room for the form around the files.
        max_request_body_size=settings.HANTEI_MAX_UPLOAD + (1 << 20),
        **proxy,
    )
    # A screen then leaves with its headers, in one write. waitress would send each by itself.
    server.adj.send_bytes = 32 << 10
    # A request's objects mostly go when it ends, so searching among them is wasted.
    gc.set_threshold(20_000)
    # All that is loaded by now stays, and searching it for garbage would stall every judge.
    gc.freeze()
    return server
