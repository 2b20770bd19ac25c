"""Keeps frozen data and answers from being changed or deleted by accident.

The checks sit on the query set as well as the model, because `update()` and the admin's bulk
delete never call a model's methods.
"""

from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar

from django.db import models

_Row = TypeVar("_Row", bound="FrozenModel")


class FrozenError(RuntimeError):
    """Code tried to change what a study has frozen."""


class FrozenQuerySet(models.QuerySet[_Row]):
    def update(self, **values: Any) -> int:
        self.model.check_changes(values)
        return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        raise FrozenError(f"{self.model.__name__} rows are never deleted.")


class FrozenModel(models.Model):
    """A row that is written once. Only the fields in `changeable` change afterwards."""

    changeable: ClassVar[frozenset[str]] = frozenset()

    objects: ClassVar[models.Manager[Self]] = FrozenQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            self.check_changes(options.get("update_fields") or ["every field"])
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        raise FrozenError(f"{type(self).__name__} rows are never deleted.")

    @classmethod
    def check_changes(cls, fields: Iterable[str]) -> None:
        if frozen := set(fields) - cls.changeable:
            raise FrozenError(f"{cls.__name__} cannot change: {', '.join(sorted(frozen))}.")


def erase(rows: models.QuerySet[Any]) -> None:
    """Deletes frozen rows on purpose."""
    models.QuerySet.delete(rows)
