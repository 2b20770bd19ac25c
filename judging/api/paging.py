"""Lists, a page at a time."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args

from django.db.models import QuerySet
from ninja import Field, Schema

if TYPE_CHECKING:
    import pandas as pd

_Item = TypeVar("_Item")
Row = dict[str, Any]


class Input(Schema, extra="forbid"):
    """A request's body, in which a misspelt name is an error."""


class Window(Schema):
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(1000, ge=1, lt=2**31)

    def page(self, rows: Any, describe: Callable[[Any], Iterable[Any]] = list) -> dict[str, Any]:
        """`rows` is a list, a query or a DataFrame, and `describe` is given this page's part."""
        count = rows.count() if isinstance(rows, QuerySet) else len(rows)
        end = self.offset + self.limit
        items = list(describe(rows[self.offset : end]))
        return {"items": items, "count": count, "next_offset": end if end < count else None}


class Page(Schema, Generic[_Item]):
    columns: list[str] = Field(description="The names in each item, even if there is none.")
    items: list[_Item]
    count: int = Field(description="Of the items on all pages.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")

    @classmethod
    def declared_columns(cls) -> list[str]:
        """A page of plain rows declares none, and its view gives them."""
        [item] = get_args(cls.model_fields["items"].annotation)
        return list(getattr(item, "model_fields", ()))


class Table(Schema):
    columns: list[str]
    items: list[Row]


def records(frame: "pd.DataFrame") -> list[Row]:
    """With null for a blank, and for an infinity, which JSON cannot hold."""
    plain = frame.astype(object)
    return plain.where(frame.notna() & ~plain.isin([math.inf, -math.inf]), None).to_dict("records")


def table(frame: "pd.DataFrame") -> dict[str, Any]:
    return {"columns": list(frame.columns), "items": records(frame)}
