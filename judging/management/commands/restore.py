from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StorageCommand, describe_contents
from judging.services.backups.restoring import restore


class Command(StorageCommand):
    help = "Brings a backup back, into an empty data folder or database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="written by backup, on either database")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        contents = describe_contents(restore(file))
        self.say(_("Restored %(file)s. %(contents)s") % {"file": file, "contents": contents})
