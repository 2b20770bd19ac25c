from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import DatabaseCommand
from judging.services.campaigns.files import export_campaign
from judging.services.grades.selecting import set_is_outdated
from judging.services.studies.finding import find_campaign


class Command(DatabaseCommand):
    help = "Writes a stored campaign as files that import_campaign reads back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", metavar="KEY", help="the campaign")
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FOLDER", help="a new folder, or NAME.zip"
        )
        parser.add_argument(
            "--with-codes", action="store_true", help="include the studies' completion codes"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        campaign = find_campaign(options["key"])
        for path in export_campaign(campaign, options["out"], with_codes=options["with_codes"]):
            self.say(_("Wrote %(path)s.") % {"path": path})
        cause = _("The set “%(name)s” is out of date: what it was made from has changed.")
        names = campaign.grade_sets.values_list("name", flat=True)
        self.warn(cause % {"name": name} for name in names if set_is_outdated(campaign, name))
