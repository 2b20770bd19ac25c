"""A Hantei to work with: a server, or a data folder on this machine."""

import json
import os
import subprocess
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import pandas as pd

from hantei.campaigns import Campaign
from hantei.connection import Connection, ServerError, address, plain, warn_of
from hantei.files import Source, as_uploads
from hantei.people import People
from hantei.shadowing import PACKAGES_FOLDER
from hantei.studies import Study
from metrics.errors import InputError, Problem

_OPTIONS = ("encoding", "wide", "a_from", "topics_by", "task")


class Server:
    """Get one from `connect` or `local`."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self._name = connection, name
        self.people = People(connection)

    def __repr__(self) -> str:
        return f"<Hantei at {self._name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the server or folder. Its studies stay as they are."""
        self._connection.close()

    def campaigns(self) -> pd.DataFrame:
        return self._connection.table("/campaigns")

    def studies(self) -> pd.DataFrame:
        """Every study, with its progress."""
        return self._connection.table("/studies")

    def campaign(self, key: str) -> Campaign:
        found = self._connection.call("GET", address("campaigns", key))
        return Campaign(self._connection, found["key"])

    def study(self, name: str) -> Study:
        """By its full name, CAMPAIGN/STUDY."""
        campaign, _slash, key = name.rpartition("/")
        if not (campaign and key):
            raise InputError(f"A study's name is CAMPAIGN/STUDY, such as news/{name.strip('/')}.")
        return self.campaign(campaign).study(key)

    def import_campaign(
        self,
        key: str,
        *files: Source,
        columns: Mapping[str, str] | None = None,
        update: bool = False,
        **given: Any,
    ) -> Campaign:
        """Makes a campaign or adds to it, all or nothing. InputError names every faulty row.

        `files` are paths of files or folders. A DataFrame is passed under its table's name, as in
        `outputs=frame`, and its first row is row 1. The other arguments are the settings of
        campaign.toml, such as `language`, and the command's options. With `task=True` each language
        pair becomes a campaign, and the first of them is returned.
        """
        tables = {name: each for name, each in given.items() if isinstance(each, pd.DataFrame)}
        options = {name: given[name] for name in _OPTIONS if name in given}
        settings = {name: given[name] for name in given.keys() - tables.keys() - options.keys()}
        options |= {"settings": settings, "columns": dict(columns or {}), "update": update}
        job = self._connection.work(
            address("campaigns", key, "imports"),
            files=as_uploads(files, tables),
            data={"options": json.dumps(plain(options))},
        )
        warn_of(job["result"]["notes"])
        return Campaign(self._connection, min(job["result"]["campaigns"]))


def connect(url: str, token: str, *, language: str = "en") -> Server:
    """The server at `url`, as the organizer whose token it is. Messages are in `language`."""
    connection = Connection(url, token, language)
    try:
        # A wrong address is likelier here than a passing fault.
        connection.call("GET", "/jobs", params={"limit": 1}, retry=False)
    except BaseException:
        connection.close()
        raise
    return Server(connection, connection.url)


def local(folder: str | os.PathLike[str] | None = None, *, language: str = "en") -> Server:
    """The data in `folder`, which is made if it is new, or else where the commands keep theirs.

    Judges need `hantei serve` on the same folder, so that they do not depend on this script.
    """
    variables = os.environ | {"DJANGO_SETTINGS_MODULE": "evalsite.settings"}
    variables["PYTHONPATH"] = os.pathsep.join([str(PACKAGES_FOLDER), *filter(None, sys.path[1:])])
    if folder is not None:
        variables |= {"HANTEI_DATA": str(Path(folder).expanduser().resolve()), "DATABASE_URL": ""}
    # A process of its own keeps Django out of a notebook, and lets a script use several folders.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "judging.management.local_api"],
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Interrupting a cell must not end it. It ends when this process does.
        start_new_session=True,
    )
    ready = json.loads((child.stdout and child.stdout.readline()) or "{}")
    if "port" not in ready:
        child.communicate()
        if "problems" in ready:
            raise InputError(*(Problem(**each) for each in ready["problems"]))
        raise ServerError(f"Hantei did not start (exit status {child.returncode}).")
    connection = _LocalConnection(
        child, f"http://127.0.0.1:{ready['port']}", ready["token"], language
    )
    return Server(connection, variables.get("HANTEI_DATA") or "hantei-data")


class _LocalConnection(Connection):
    def __init__(
        self, child: "subprocess.Popen[bytes]", url: str, token: str, language: str
    ) -> None:
        super().__init__(url, token, language, is_local=True)
        self._stop = weakref.finalize(self, _stop, child)

    def close(self) -> None:
        super().close()
        self._stop()


def _stop(child: "subprocess.Popen[bytes]") -> None:
    """Closing its input is not enough, since a forked process may hold that open too."""
    child.kill()
    child.communicate()
