from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection
from django.utils.translation import gettext as _

from judging.management.base import describe_contents
from judging.services.backups.writing import back_up
from judging.services.database import open_database
from metrics.errors import InputError, Problem
from metrics.management.base import HanteiCommand


class Command(HanteiCommand):
    help = "Writes a consistent copy of everything into one file, also while serving."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a zip; only an earlier backup is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        # An empty backup, from the wrong folder, must never replace a good one.
        is_missing = (
            connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()
        )
        if is_missing or not open_database().loader.applied_migrations:
            cause = _("There is no data here to back up.")
            raise InputError(Problem(cause, _("Check HANTEI_DATA and DATABASE_URL.")))
        contents = describe_contents(back_up(file))
        self.say(_("Wrote %(file)s. %(contents)s") % {"file": file, "contents": contents})
