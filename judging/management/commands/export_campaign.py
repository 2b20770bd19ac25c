from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import DatabaseCommand
from judging.services.campaign_files import export_campaign
from judging.services.studies import find_campaign


class Command(DatabaseCommand):
    help = "Writes a stored campaign as files that import_campaign reads back unchanged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", metavar="KEY", help="the campaign")
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FOLDER", help="a new folder, or NAME.zip"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        for path in export_campaign(find_campaign(options["key"]), options["out"]):
            self.say(_("Wrote %(path)s.") % {"path": path})
