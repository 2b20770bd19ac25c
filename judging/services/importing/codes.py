"""What an exported campaign leaves out of its studies, and an import puts in its place.

Whoever has a completion code can claim payment for work that they never did.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from judging.crowd.settings import ENDINGS

WITHHELD = "(left out)"
_CODES = [f"{ending}_code" for ending in ENDINGS]


def without_secrets(recruitment: Mapping[str, Any]) -> dict[str, Any]:
    """A completion URL with no place for the code proves completion by itself."""
    names = [*_CODES, *["completion_url"] * ("{code}" not in recruitment.get("completion_url", ""))]
    return {name: WITHHELD if name in names else value for name, value in recruitment.items()}


def with_secrets(
    recruitment: Mapping[str, Any], stored: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The table with the stored study's secrets, and the names of those that it does not have.

    A code that it does not have is drawn at random, so that no study opens with a known one.
    """
    withheld = [name for name in (*_CODES, "completion_url") if recruitment.get(name) == WITHHELD]
    table = {name: value for name, value in recruitment.items() if name not in withheld}
    table |= {name: secrets.token_hex(4).upper() for name in withheld if name in _CODES}
    table |= {name: stored[name] for name in withheld if name in stored}
    return table, [name for name in withheld if name not in stored]
