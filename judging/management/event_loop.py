"""waitress with an event loop in which an idle connection costs nothing.

waitress's own loop asks every connection what it is waiting for, each time round, and a lecture
hall holds thousands that are waiting for nothing. This one leaves those to the operating system,
and looks only at the connections that have a request or a reply under way.
"""

import selectors
import socket
import threading
import time
from operator import attrgetter
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer

# A connection that was used more recently than this is about to bring another request.
_IDLE_SECONDS = 0.5
# A browser asks again if a used connection closes, but may give up if a new one does. So a first
# request has time to be lost on the way twice, and sent again.
_NEW_SECONDS = 5
# How often a full server looks for connections to close.
_SEARCH_SECONDS = 0.05


class Channel(HTTPChannel):
    """One connection."""

    server: "Server"
    _is_new = True

    def received(self, data: bytes) -> bool:
        self._is_new = False
        return super().received(data)

    def can_be_spared(self, now: float) -> bool:
        silence = now - self.last_activity
        is_silent = silence > (_NEW_SECONDS if self._is_new else _IDLE_SECONDS)
        return is_silent and self.is_idle() and not self.request

    def is_idle(self) -> bool:
        """Then nothing but its socket, or the loop itself, can give it something to do."""
        # A thread sets the others before it gives up the request, so that is read first.
        return not (self.requests or self.writable())

    def writable(self) -> bool:
        """Not while a thread is writing the reply, unless it has stopped for the buffer to drain.

        The loop would otherwise spin on a buffer that it cannot lock, and keep from that very
        thread the interpreter that it needs to finish.
        """
        is_being_written = self.requests and not self.will_close
        if is_being_written and self.total_outbufs_len < self.adj.outbuf_high_watermark:
            return False
        return super().writable()

    def handle_close(self) -> None:
        """Only the loop may close a socket, since it must first stop watching it."""
        if threading.current_thread() is self.server.loop_thread:
            self.server.watch(self, 0)
            super().handle_close()
        else:
            self.will_close = True


class Server(TcpWSGIServer):
    channel_class = Channel

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.loop_thread: threading.Thread | None = None
        self._selector = selectors.DefaultSelector()
        self._watched: dict[wasyncore.dispatcher, int] = {}
        self._busy: set[Channel] = set()
        self._next_search = 0.0

    def run(self) -> None:
        self.loop_thread = threading.current_thread()
        # A thread that has a reply for the loop to send wakes it through this.
        self.watch(self.trigger, selectors.EVENT_READ)
        try:
            while True:
                self.turn()
        except (SystemExit, KeyboardInterrupt):
            self.task_dispatcher.shutdown()

    def turn(self) -> None:
        """Sends what is ready, waits for something to happen, and takes in what has come."""
        for channel in list(self._busy):
            self._attend_to(channel)
        if self._is_full() and time.monotonic() >= self._next_search:
            self._make_room()
        self.watch(self, selectors.EVENT_READ if self.readable() else 0)
        # While it is full, no event says that a connection has now been idle long enough to go.
        seconds = _SEARCH_SECONDS if self._is_full() else self.adj.asyncore_loop_timeout
        for key, events in self._selector.select(seconds):
            if not isinstance(source := key.data, Channel):
                wasyncore.read(source)
                continue
            self._busy.add(source)
            if events & selectors.EVENT_READ and source.readable():
                wasyncore.read(source)
            else:
                # Until its reply has gone, this event would come again and again.
                self.watch(source, 0)

    def watch(self, source: wasyncore.dispatcher, events: int) -> None:
        if events == self._watched.get(source, 0):
            return
        if self._watched.pop(source, 0):
            self._selector.unregister(source.socket)
        if events:
            self._selector.register(source.socket, events, source)
            self._watched[source] = events

    def _attend_to(self, channel: Channel) -> None:
        if channel.socket and channel.writable():
            wasyncore.write(channel)
        if not channel.socket:
            self._busy.remove(channel)
        elif channel.is_idle():
            self.watch(channel, selectors.EVENT_READ)
            self._busy.remove(channel)
        elif channel.writable():
            self.watch(channel, selectors.EVENT_WRITE)
        elif self._watched.get(channel) == selectors.EVENT_WRITE:
            self.watch(channel, 0)

    def handle_accept(self) -> None:
        """Takes all that are waiting. waitress takes one at each turn."""
        while not self._is_full():
            before = len(self.active_channels)
            super().handle_accept()
            if len(self.active_channels) == before:
                return
            self.watch(next(reversed(self.active_channels.values())), selectors.EVENT_READ)

    def _make_room(self) -> None:
        """Closes the tenth of the connections that have been idle longest.

        A browser keeps several open for minutes, and opens another when it needs one.
        """
        now = time.time()
        idle = [each for each in self.active_channels.values() if each.can_be_spared(now)]
        idle.sort(key=attrgetter("last_activity"))
        for channel in idle[: self.adj.connection_limit // 10 + 1]:
            if not _has_unread_bytes(channel.socket):
                channel.handle_close()
        self._next_search = time.monotonic() + _SEARCH_SECONDS

    def maintenance(self, now: float) -> None:
        """Closes the connections that have been silent for two minutes."""
        super().maintenance(now)
        for channel in list(self.active_channels.values()):
            if channel.will_close and not channel.requests:
                channel.handle_close()

    def _is_full(self) -> bool:
        return len(self._map) >= self.adj.connection_limit


def _has_unread_bytes(opened: socket.socket) -> bool:
    try:
        return bool(opened.recv(1, socket.MSG_PEEK))
    except OSError:
        return False
