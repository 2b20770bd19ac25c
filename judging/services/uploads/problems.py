"""The importer's problems as an upload's findings keep them."""

from dataclasses import asdict
from typing import Any

from judging.services.browser_wording import field_for, for_browser
from metrics.errors import Problem


def as_finding(problem: Problem, field: str = "") -> dict[str, Any]:
    """The problem's fields, with `field` for the menu or box that mends it."""
    return asdict(for_browser(problem)) | {"field": field_for(problem) or field}


def storable(value: Any) -> Any:
    """Findings quote cells, and PostgreSQL stores neither a NUL nor half a character."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {name: storable(each) for name, each in value.items()}
    return [storable(each) for each in value] if isinstance(value, list) else value
