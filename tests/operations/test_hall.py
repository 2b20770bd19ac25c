"""The server among many connections: idle ones, slow ones, and ones that ask for too much."""

import contextlib
import http.client
import math
import selectors
import socket
import threading
import time
from collections import Counter

import pytest
from django.http import HttpResponse

from benchmarks.support.browsers import browsers_at
from benchmarks.support.judges import HttpJudge, acknowledged
from judging.management import event_loop, webserver

FILE = bytes(range(256)) * 800
LONG_REPLY = FILE * 150


class Site:
    """The real server around a small application, with a loop that can be stopped."""

    def __init__(self, closing, **options):
        self.closing, self.asked = closing, Counter()
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        address = (listener.family, listener.type, listener.proto, listener.getsockname())
        self.server = webserver._Server(
            self.answer, _sock=listener, bind_socket=False, sockinfo=address, **options
        )
        self.server.adj.send_bytes = 32 << 10
        self.loop = threading.Thread(target=self.server.run, daemon=True)
        self.loop.start()
        closing.callback(self.stop)

    def answer(self, environ, start_response):
        path = environ["PATH_INFO"]
        self.asked[path] += 1
        status, body = "200 OK", {"/long": LONG_REPLY, "/static/a.js": FILE}.get(path, b"page")
        if "HTTP_RANGE" in environ:
            status, body = "206 Partial Content", body[:2]
        elif "missing" in path:
            status = "404 Not Found"
        start_response(status, [("Content-Length", str(len(body)))])
        return HttpResponse(body)

    def stop(self):
        def interrupt():
            raise KeyboardInterrupt

        self.server.turn = interrupt
        self.server.pull_trigger()
        self.loop.join(20)
        self.server._organizers_threads.shutdown()
        for channel in list(self.server.active_channels.values()):
            channel.close()
        self.server.close()

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        self.closing.callback(connection.close)
        connection.connect()
        return connection

    def get(self, path, connection=None, **headers):
        connection = connection or self.connect()
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()

    def wait_until_it_holds(self, connections):
        deadline = time.monotonic() + 30
        while len(self.server.active_channels) != connections:
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.fixture(params=[selectors.DefaultSelector, selectors.SelectSelector])
def start(request, monkeypatch):
    """Windows has only the second way of waiting."""
    monkeypatch.setattr(selectors, "DefaultSelector", request.param)
    with contextlib.ExitStack() as closing:
        yield lambda **options: Site(closing, **options)


def test_a_request_looks_at_no_idle_connection(start, monkeypatch):
    site, looked_at, writable = start(), set(), event_loop.Channel.writable
    for _ in range(30):
        site.get("/")
    connection = site.connect()
    while len(site.server._busy) > 0:
        time.sleep(0.01)
    monkeypatch.setattr(
        event_loop.Channel, "writable", lambda self: looked_at.add(self) or writable(self)
    )
    assert site.get("/", connection) == (200, b"page")
    assert (len(looked_at), len(site.server.active_channels)) == (1, 31)


def test_a_full_server_closes_a_used_connection_before_a_new_one(start, monkeypatch):
    monkeypatch.setattr(event_loop, "_IDLE_SECONDS", 0.1)
    monkeypatch.setattr(event_loop, "_NEW_SECONDS", 60)
    # The listener and the loop's trigger count too.
    site = start(connection_limit=5)
    slow_to_ask, half_sent, used = site.connect(), site.connect(), site.connect()
    half_sent.sock.sendall(b"GET / HTTP/1.1\r\n")
    site.get("/", used)

    assert site.get("/") == (200, b"page")
    assert used.sock.recv(1) == b""
    assert site.get("/", slow_to_ask) == (200, b"page")
    half_sent.sock.sendall(b"\r\n")
    assert half_sent.sock.recv(12) == b"HTTP/1.1 200"


def test_silent_and_abandoned_connections_are_let_go(start):
    site = start(channel_timeout=1, cleanup_interval=0)
    silent, abandoned = site.connect(), site.connect()
    abandoned.request("GET", "/long")
    abandoned.close()
    assert silent.sock.recv(1) == b""
    site.wait_until_it_holds(0)


def test_replies_that_nobody_reads_yet_hold_up_nobody_and_arrive_whole(start):
    site = start()
    site.get("/static/a.js")
    slow, greedy = site.connect(), site.connect()
    slow.request("GET", "/long")
    greedy.sock.sendall(b"GET /static/a.js HTTP/1.1\r\n\r\n" * 150)
    time.sleep(0.2)
    assert site.get("/") == (200, b"page")

    assert slow.getresponse().read() == LONG_REPLY
    with greedy.sock.makefile("rb") as replies:
        for _ in range(150):
            assert replies.readline() == b"HTTP/1.1 200 OK\r\n"
            http.client.parse_headers(replies)
            assert replies.read(len(FILE)) == FILE
    assert site.get("/", greedy) == (200, b"page")


def test_only_whole_static_files_are_kept(start):
    site = start()
    for _ in range(3):
        assert site.get("/static/a.js", Range="bytes=0-1") == (206, FILE[:2])
        assert site.get("/static/a.js") == (200, FILE)
        assert site.get("/static/missing.js")[0] == 404
        assert site.get("/judge/") == (200, b"page")
    assert site.asked == {"/static/a.js": 3 + 1, "/static/missing.js": 3, "/judge/": 3}


def test_a_room_of_browsers_gets_its_pages_and_answers(with_task_b):
    installation = with_task_b()
    with (
        installation.serve() as server,
        browsers_at(server.port, installation.paths * 5) as browsers,
    ):
        assert not any(math.isinf(each.seconds) for each in browsers)
        assert {len(each.idle) for each in browsers} == {6}
        # Named by the page, imported by its script, and imported by that.
        files = {f"/static/judging/judge/{name}" for name in ("page.css", "lock.js", "clock.js")}
        assert files < browsers[-1].fetched
        judges = [HttpJudge(server.port, each.path, each.connection()) for each in browsers[:6]]
        for judge in judges:
            assert judge.is_at_a_trial()
            judge.answer()
    assert installation.stored_answers() == acknowledged(judges)
