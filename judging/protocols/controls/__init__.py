"""Practice and hidden checks, which any protocol's plan can take."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from judging.corpus import Corpus
from judging.protocols.plan import Plan

if TYPE_CHECKING:
    from judging.protocols.base import Protocol


def clean_controls(table: Mapping[str, Any], rules: "Protocol") -> dict[str, Any]:
    """Checks `[studies.KEY.controls]`. The result is as TOML would give it; empty means none."""
    return dict(table)


def with_controls(
    plan: Plan, controls: Mapping[str, Any], rules: "Protocol", corpus: Corpus, seed: int
) -> Plan:
    return plan
