"""Keeping the replies for static files, which are most of a first page's requests."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

_LARGEST_BYTES = 256 << 10
# With one of these, the reply may be less than the whole file.
_CONDITIONS = frozenset({"HTTP_IF_MODIFIED_SINCE", "HTTP_IF_NONE_MATCH", "HTTP_RANGE"})


class _Reply(NamedTuple):
    headers: list[tuple[str, str]]
    body: bytes


class StaticFiles:
    """A WSGI application that asks the one inside it for each static file only once."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._prefix = settings.STATIC_URL
        self._kept: dict[str, _Reply] = {}

    def has_reply(self, method: str, path: str, headers: Iterable[str]) -> bool:
        """Whether this request would be answered from memory. Headers are named like `RANGE`."""
        return path in self._kept and _wants_whole(method, (f"HTTP_{name}" for name in headers))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if not (path.startswith(self._prefix) and _wants_whole(environ["REQUEST_METHOD"], environ)):
            return self._application(environ, start_response)
        if reply := self._kept.get(path):
            start_response("200 OK", reply.headers)
            return [reply.body]
        return self._ask_and_keep(environ, start_response)

    def _ask_and_keep(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        started: list[Any] = []
        path = environ["PATH_INFO"]
        response: Any = self._application(environ, lambda *given: started.extend(given))  # type: ignore[arg-type]
        try:
            body = b"".join(response)
        finally:
            response.close()
        status, headers = started
        # A file with a compressed copy beside it is not the same for every browser.
        if status == "200 OK" and len(body) <= _LARGEST_BYTES and "Vary" not in dict(headers):
            self._kept[path] = _Reply(headers, body)
        start_response(status, headers)
        return [body]


def _wants_whole(method: str, variables: Iterable[str]) -> bool:
    return method == "GET" and _CONDITIONS.isdisjoint(variables)
