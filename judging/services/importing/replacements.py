"""What an import would put in the place of what is stored, for the organizer to see first."""

from typing import Any, NamedTuple


class Replacement(NamedTuple):
    # One of the tables, "settings" or "studies".
    table: str
    key: str
    column: str
    before: Any
    after: Any
