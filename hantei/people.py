"""An organizer's private list of named judges."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from hantei.connection import Connection, warn_of
from hantei.files import Source, as_uploads
from hantei.results import Links
from metrics.errors import InputError, Problem

NOT_WIPED = "The database is busy, and its files hold traces until the server wipes them."


class People:
    """Each has one link to all their work, and a pseudonym that stands for them in results."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __repr__(self) -> str:
        return "<Named judges: links() lists them>"

    def links(self) -> pd.DataFrame:
        """The list, with each person's limits, pseudonym and link."""
        return Links(self._connection.table("/people"))

    def add(
        self, table: pd.DataFrame | Source | Iterable[str], *, encoding: str = ""
    ) -> pd.DataFrame:
        """Adds or updates those in a DataFrame, a file or a list of names, and gives the list.

        A table has the column `name`, and may have `languages`, `fields`, `own_systems` and
        `page_language`. A name that is in the list already keeps its link and pseudonym.
        """
        if isinstance(table, str | os.PathLike):
            if not Path(table).expanduser().is_file():
                cause = f"There is no file “{table}”."
                raise InputError(Problem(cause, "Check the path, or put names in a list."))
            [(_field, file)] = as_uploads([table], {})
        else:
            frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame({"name": [*table]})
            [(_field, file)] = as_uploads([], {"judges": frame.map(_as_typed)})
        content = {"files": {"file": file}, "data": {"encoding": encoding}}
        warn_of(self._connection.call("POST", "/people/imports", **content)["notes"])
        return self.links()

    def rename(self, name: str, new_name: str) -> None:
        self._connection.call("POST", "/people/rename", json={"name": name, "new_name": new_name})

    def revoke(self, name: str) -> None:
        """Ends their link, and their links to studies. Their answers still count."""
        self._connection.call("POST", "/people/revoke", json={"name": name})

    def reissue(self, name: str) -> pd.DataFrame:
        """Ends the same links each time it is called, and gives the list with their new one."""
        self._connection.call("POST", "/people/reissue", json={"name": name})
        return self.links()

    def erase(self, name: str, *, answers: bool = False) -> None:
        """Deletes their name for good, and with `answers` all their answers too."""
        body = {"name": name, "answers": answers}
        if not self._connection.call("POST", "/people/erase", json=body)["wiped"]:
            warn_of([NOT_WIPED])


def _as_typed(cell: object) -> object:
    """A cell may hold a list, and for `fields` a dict of lists."""
    if isinstance(cell, dict):
        return "; ".join(f"{name} = {_as_typed(values)}" for name, values in cell.items())
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        return ", ".join(map(str, cell))
    return cell
