import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection
from django.utils.translation import gettext as _

from judging.management.base import StorageCommand, describe_contents
from judging.services.storage.backups.reading_only import readable_database
from judging.services.storage.backups.writing import back_up, campaign_marks
from judging.services.storage.database import open_database
from metrics.errors import InputError, Problem


class Command(StorageCommand):
    help = "Writes a consistent copy of everything into one file, also while serving."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a zip; only an earlier backup of this data is replaced")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file.endswith(("/", os.sep)) or Path(file).is_dir():
            cause = _("This is a folder.")
            raise InputError(Problem(cause, _("Name a new file."), file))
        # An empty backup, from the wrong folder, would pass for a good one until it is needed.
        is_missing = (
            connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()
        )
        with readable_database():
            if is_missing or not open_database().loader.applied_migrations or not campaign_marks():
                cause = _("There is no data here to back up.")
                raise InputError(Problem(cause, _("Check HANTEI_DATA and DATABASE_URL.")))
            contents = describe_contents(back_up(Path(file)))
        self.say(_("Wrote %(file)s. %(contents)s") % {"file": file, "contents": contents})
