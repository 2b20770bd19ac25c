"""Requests to the API: retries, errors, pages and jobs."""

import contextlib
import hashlib
import json
import re
import time
import uuid
import warnings
from collections.abc import Mapping, Set
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
import pandas as pd

from hantei.results import as_frame
from metrics.errors import InputError, Problem

_PAUSES = (0.5, 2, 5, 10)
# From 520 on they are Cloudflare's, for a server that is slow or a tunnel that is down.
_PASSING = (429, 502, 503, 504, 520, 522, 524, 530)
_PAGE = 20_000
_SECONDS_FOR_A_WORKER = 30


class ServerError(RuntimeError):
    """The server cannot be reached, does not take the token, or has failed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def address(*parts: object) -> str:
    """A path of these parts, each of which may be any key."""
    keys = list(map(str, parts))
    for key in keys:
        if not key or "/" in key:
            raise InputError(f"“{key}” is not a key. A key is a short name with no slash in it.")
    return "".join("/" + quote(key, safe="").replace(".", "%2E") for key in keys)


def plain(value: Any) -> Any:
    """As JSON can hold it, though it came from numpy or pandas. A Series gives its values."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {plain(name): plain(each) for name, each in value.items()}
    if isinstance(value, Set):
        # A set's own order changes from run to run, and the same cell must draft the same study.
        return sorted(map(plain, value), key=str)
    if isinstance(value, list | tuple | range):
        return list(map(plain, value))
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        cause = f"{value!r:.80} cannot be a setting."
        raise InputError(Problem(cause, "Give a text, a number, or a list of them.")) from None
    return value


def _site_of(url: str) -> str:
    """From the address of any of its pages. It may be a misplaced token, so no error quotes it."""
    with contextlib.suppress(ValueError, httpx2.InvalidURL):
        parts = urlsplit(str(url).strip())
        site = f"{parts.scheme}://{parts.netloc}"
        if parts.scheme in ("http", "https") and "@" not in site and httpx2.URL(site).host:
            return site + re.sub(r"/(admin|api|judge|tour)(/.*)?$", "", parts.path).rstrip("/")
    raise ServerError("The first argument is the server's address, as in http://127.0.0.1:8000.")


class Connection:
    def __init__(self, url: str, token: str, language: str, *, is_local: bool = False) -> None:
        self.url = _site_of(url)
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token.strip())):
            raise ServerError("The token is missing, or holds a character that no token has.")
        self._client = httpx2.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {token.strip()}", "Accept-Language": language},
            # Results may take minutes to work out.
            timeout=httpx2.Timeout(600, connect=10),
            trust_env=not is_local,
        )

    def close(self) -> None:
        self._client.close()

    def send(
        self, method: str, path: str, *, retry: bool = True, **content: Any
    ) -> httpx2.Response:
        """Tries again after a passing fault. Its key keeps the server from acting twice."""
        if self._client.is_closed:
            raise ServerError(
                "This connection is closed. Call hantei.connect or hantei.local again."
            )
        content |= {name: plain(content[name]) for name in ("json", "params") if name in content}
        headers = {"Idempotency-Key": uuid.uuid4().hex} if method != "GET" else {}
        for pause in (*_PAUSES, None) if retry else (None,):
            try:
                reply = self._client.request(method, path, headers=headers, **content)
            except httpx2.TransportError as error:
                if pause is None:
                    raise ServerError(f"Hantei cannot be reached at {self.url}: {error}") from None
            else:
                if pause is None or reply.status_code not in _PASSING:
                    break
            time.sleep(pause)
        if not reply.is_success:
            raise self._error(reply)
        return reply

    def call(self, method: str, path: str, **content: Any) -> Any:
        reply = self.send(method, path, **content)
        try:
            return reply.json() if reply.content else None
        except ValueError:
            raise self._error(reply) from None

    def rows(self, path: str, **query: Any) -> dict[str, Any]:
        """The `columns` and `items` of a whole list."""
        try:
            return self._in_pages(path, query | {"limit": _PAGE})
        except ServerError as error:
            if error.status != 409:
                raise
        # The snapshot is gone, or another server of several has it. One page needs none.
        return self._in_pages(path, query | {"limit": 2**31 - 1})

    def table(self, path: str, **query: Any) -> pd.DataFrame:
        return as_frame(self.rows(path, **query))

    def _in_pages(self, path: str, query: dict[str, Any]) -> dict[str, Any]:
        whole = page = self.call("GET", path, params=query)
        query = query | {name: page[name] for name in ("snapshot",) if name in page}
        while page["next_offset"] is not None:
            page = self.call("GET", path, params=query | {"offset": page["next_offset"]})
            whole["items"] += page["items"]
        return whole

    def work(self, path: str, **content: Any) -> dict[str, Any]:
        """Starts a job, and gives it once it is done."""
        job, pause, since = self.call("POST", path, **content), 0.05, time.monotonic()
        while job["state"] in ("waiting", "running"):
            if not job["no_worker"]:
                since = time.monotonic()
            elif time.monotonic() - since > _SECONDS_FOR_A_WORKER:
                raise ServerError(f"Job {job['id']} is waiting, and the server runs no worker.")
            time.sleep(pause := min(1.3 * pause, 2))
            job = self.call("GET", address("jobs", job["id"]))
        if job["problems"]:
            raise InputError(*(Problem(**each) for each in job["problems"]))
        if job["state"] != "done":
            raise ServerError(f"Job {job['id']} was cut off, as by a restart. Call this again.")
        return job

    def download(self, job: dict[str, Any], file: dict[str, Any]) -> bytes:
        content = self.send("GET", address("jobs", job["id"], "files", file["id"])).content
        if hashlib.sha256(content).hexdigest() != file["sha256"]:
            raise ServerError(f"{file['name']} was damaged on its way. Call this again.")
        return content

    def _error(self, reply: httpx2.Response) -> Exception:
        with contextlib.suppress(ValueError, KeyError, TypeError):
            error = InputError(*(Problem(**each) for each in reply.json()["problems"]))
            is_input = reply.status_code in (400, 404, 413, 422)
            return error if is_input else ServerError(str(error), reply.status_code)
        if reply.status_code == 413:
            cause = f"That is more than the proxy or tunnel at {self.url} takes in one request."
            fix = "Zip the files, send a few at a time, or import them on the server itself."
            return InputError(Problem(cause, fix))
        # A redirect is not followed, since the token should go to no other address.
        moved = f" It points to {reply.headers['Location']}." if reply.has_redirect_location else ""
        return ServerError(
            f"{self.url} answered {reply.status_code} {reply.reason_phrase}, and not as Hantei's "
            f"API does.{moved}",
            reply.status_code,
        )


def warn_of(notes: list[str]) -> None:
    """As warnings of the line that called the caller."""
    for note in filter(None, notes):
        warnings.warn(note, stacklevel=3)
