"""waitress, set up for many judges who each send little."""

import gc
import os
import socket
from typing import Any

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connection
from waitress import create_server
from waitress.channel import HTTPChannel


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


def web_server(listener: socket.socket) -> Any:
    # Not every tunnel says how it was reached, and HANTEI_URL does.
    proxy: dict[str, Any] = {"url_scheme": "https" if settings.SECURE_SSL_REDIRECT else "http"}
    if settings.HANTEI_PROXY:
        proxy["trusted_proxy"] = settings.HANTEI_PROXY
        proxy["trusted_proxy_headers"] = {"x-forwarded-for"}
    server = create_server(
        get_internal_wsgi_application(),
        sockets=[listener],
        # On SQLite those who wait share one commit. On PostgreSQL each takes up a connection.
        threads=40 if connection.vendor == "sqlite" else 16,
        # Every judge's browser keeps connections open, and the default of 100 would leave the rest
        # of a large study waiting. poll() lifts select()'s limit on sockets.
        connection_limit=500 if os.name == "nt" else 900,
        asyncore_use_poll=True,
        ident="Hantei",
        # With room for the form around the files.
        max_request_body_size=settings.HANTEI_MAX_UPLOAD + (1 << 20),
        **proxy,
    )
    server.channel_class = _Channel
    # A screen then leaves with its headers, in one write. waitress would send each by itself.
    server.adj.send_bytes = 32 << 10
    # A request's objects mostly go when it ends, so searching among them is wasted.
    gc.set_threshold(20_000)
    # All that is loaded by now stays, and searching it for garbage would stall every judge.
    gc.freeze()
    return server
