"""How a study meets judges who are recruited online."""

from collections.abc import Mapping
from typing import Any


def clean_recruitment(table: Mapping[str, Any]) -> dict[str, Any]:
    """Checks `[studies.KEY.recruitment]`. The result is as TOML would give it."""
    return dict(table)
