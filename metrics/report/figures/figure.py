"""A finished figure, as the report holds it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    # The slug of the section that it belongs to, if any, and whether it is about automatic scores.
    section: str
    automatic: bool
    title: str
    note: str
    # In points.
    width: float
    height: float
    svg: bytes
    pdf: bytes
