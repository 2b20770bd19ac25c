"""A campaign: its texts and outputs, and the studies of them."""

from typing import Any

import pandas as pd

from hantei.connection import Connection, address
from hantei.results import Results
from hantei.studies import Study


class Campaign:
    def __init__(self, connection: Connection, key: str) -> None:
        self._connection, self.key = connection, key

    def __repr__(self) -> str:
        return f"<Campaign {self.key}>"

    def studies(self) -> pd.DataFrame:
        """Its studies, with their progress."""
        return self._connection.table("/studies", campaign=self.key)

    def study(self, key: str) -> Study:
        study = Study(self._connection, self.key, key)
        study.progress()
        return study

    def draft(self, key: str, *, protocol: str, update: bool = False, **settings: Any) -> Study:
        """Stores a study with the settings of its table in campaign.toml. It is safe to run again.

        Only `update` replaces edits that were made in the browser.
        """
        study = Study(self._connection, self.key, key)
        table = {"protocol": protocol, **settings}
        self._connection.call("PUT", study._at(), json=table, params={"update": update})
        return study

    def overview(self, *, task: bool = False) -> Results:
        """All its studies in one table or, with `task`, its shared task's systems by pair."""
        path = address("campaigns", self.key, "overview")
        return Results.of(self._connection.call("GET", path, params={"task": task}))
