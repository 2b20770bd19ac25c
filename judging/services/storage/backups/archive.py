"""The backup file: a zip of `manifest.json` and, for each table, a JSON list on each line.

The manifest names the migrations that shaped the tables. So a later version can build those very
tables, fill them, and then upgrade them as it would any database.
"""

import base64
import datetime
import decimal
import json
import uuid
import zipfile
from collections.abc import Callable, Iterable
from typing import Any

from django.db import models
from django.db.migrations.loader import MigrationLoader

FORMAT = "hantei-backup"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# The one file of the data folder that is copied. The first password is not: it would let whoever
# holds a backup sign in to the running server.
SECRET_KEY_FILE = "secret-key"

Migration = tuple[str, str]

_MAX_MANIFEST_BYTES = 1_000_000
# Sessions would let whoever holds a backup sign in, and failed attempts matter for minutes.
_NOT_COPIED = ("django_session", "axes_")


def tables_after(
    loader: MigrationLoader, migrations: Iterable[Migration]
) -> dict[str, type[models.Model]]:
    """The models as these migrations left them, by the name of their table."""
    apps = loader.project_state(list(migrations)).apps
    found = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    return {name: found[name] for name in sorted(found) if not name.startswith(_NOT_COPIED)}


def member_of(table: str) -> str:
    return f"tables/{table}.jsonl"


def read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    """Raises KeyError or ValueError for a zip that is no backup."""
    with archive.open(MANIFEST) as member:
        manifest = json.loads(member.read(_MAX_MANIFEST_BYTES))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f"{MANIFEST} is not Hantei's")
    return manifest


def _plain(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date | uuid.UUID | decimal.Decimal):
        return str(value)
    raise TypeError(f"A backup cannot hold {type(value).__name__}.")


encode_row = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode


def reader_of(field: "models.Field[Any, Any]", database: Any) -> Callable[[Any], Any]:
    """From a value in the file to one for the database. Each field reads what `_plain` wrote."""
    if isinstance(field, models.CharField | models.TextField | models.IntegerField):
        return lambda value: value
    return lambda value: field.get_db_prep_save(field.to_python(value), database)
