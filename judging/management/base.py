"""Bases for the commands that work on stored data."""

from typing import Any

from judging.services.database import prepare_database
from metrics.management.base import HanteiCommand


class DatabaseCommand(HanteiCommand):
    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database()
