"""Taking a backup, while judges go on answering."""

import contextlib
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _

from judging.models import Campaign
from judging.services.storage.backups import archive
from judging.services.storage.snapshots import snapshot
from metrics import __version__
from metrics.errors import InputError, Problem

_BATCH_ROWS = 100


def back_up(path: Path) -> dict[str, int]:
    """Gives the number of rows in each table. Until it is whole, the file is not there."""
    if path.exists():
        _require_replaceable(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _replacing(path) as file:
            return _write(file)
    except OSError as error:
        cause = _("The backup cannot be written: %(reason)s.") % {"reason": error.strerror}
        remedy = _("Check the folder’s permissions and the disk’s free space.")
        raise InputError(Problem(cause, remedy, str(path))) from error


def campaign_marks() -> set[str]:
    """When each campaign was made, which tells it from another installation's of the same key."""
    return {str(time) for time in Campaign._base_manager.values_list("created_at", flat=True)}


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    # Only its owner can read such a file, which suits one that holds every judge's link.
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _write(file: IO[bytes]) -> dict[str, int]:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped, snapshot():
        loader = MigrationLoader(connection)
        migrations = sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())
        tables = {
            name: _write_table(zipped, name, model)
            for name, model in archive.tables_after(loader, migrations).items()
        }
        key = settings.HANTEI_DATA / archive.SECRET_KEY_FILE
        manifest = {
            "format": archive.FORMAT,
            "format_version": archive.FORMAT_VERSION,
            "hantei_version": __version__,
            "created_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": migrations,
            "tables": tables,
            "files": {key.name: key.read_text()} if key.exists() else {},
        }
        zipped.writestr(archive.MANIFEST, json.dumps(manifest, indent=1))
    return {name: table["rows"] for name, table in tables.items()}


def _write_table(zipped: zipfile.ZipFile, name: str, model: type[models.Model]) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH_ROWS)
    count = 0
    with zipped.open(archive.member_of(name), "w", force_zip64=True) as member:
        while batch := list(islice(rows, _BATCH_ROWS)):
            lines = "".join(archive.encode_row(row) + "\n" for row in batch)
            member.write(lines.encode(errors="surrogatepass"))
            count += len(batch)
    return {"columns": columns, "rows": count}


def _require_replaceable(path: Path) -> None:
    table = Campaign._meta.db_table
    try:
        with zipfile.ZipFile(path) as zipped:
            place = archive.read_manifest(zipped)["tables"][table]["columns"].index("created_at")
            with zipped.open(archive.member_of(table)) as rows:
                marks = {json.loads(row)[place] for row in rows}
    except (OSError, zipfile.BadZipFile, zlib.error, LookupError, ValueError) as error:
        cause = _("This is not a backup, so a backup will not replace it.")
        raise InputError(Problem(cause, _("Name a new file."), str(path))) from error
    if marks and not marks & campaign_marks():
        cause = _("None of this backup’s campaigns is in the database, so it is not replaced.")
        remedy = _("Check HANTEI_DATA and DATABASE_URL, or name a new file.")
        raise InputError(Problem(cause, remedy, str(path)))
