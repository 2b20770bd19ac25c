from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from judging.management.base import DatabaseCommand
from judging.management.printing import aligned, in_bold
from judging.services.results.overviews import overview_of
from judging.services.studies.finding import find_campaigns
from metrics.errors import InputError, Problem
from metrics.formats.folders import FileSet, write_folder
from metrics.human.wording import simulated_mark
from metrics.management.reporting import add_language


class Command(DatabaseCommand):
    help = "Prints one table of a campaign's studies, or of a shared task's language pairs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", metavar="CAMPAIGN", help="or the key of a shared task")
        parser.add_argument("--simulated", action="store_true", help="show the dry runs")
        parser.add_argument("--out", type=Path, metavar="FOLDER", help="also write CSV and LaTeX")
        add_language(parser)

    def handle(self, *args: Any, key: str, **options: Any) -> None:
        campaigns = find_campaigns(key)
        by_pair = campaigns[0].key != key
        with translation.override(options["language"]):
            overview = overview_of(campaigns, by_pair=by_pair, simulated=options["simulated"])
            if not overview.tables:
                cause = _("No study that compares systems has answers yet.")
                raise InputError(Problem(cause, _("Open one, or simulate it for a dry run.")))
            if overview.simulated:
                self.stdout.write(simulated_mark())
            for each in overview.tables:
                rows = [
                    [
                        in_bold(text, is_terminal=self.stdout.isatty()) if cell.bold else text
                        for cell, text in zip(cells, texts, strict=True)
                    ]
                    for cells, texts in zip(each.rows, each.texts, strict=True)
                ]
                printed = aligned(each.headings, rows, numbers=True)
                self.stdout.write(f"{each.title}\n{printed}{each.note}\n\n")
            if options["out"]:
                for remark in write_folder(options["out"], FileSet("overview", overview.files())):
                    self.say(remark)
