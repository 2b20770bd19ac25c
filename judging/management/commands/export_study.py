from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StudyCommand
from judging.models import Study
from judging.services.exporting import export_study


class Command(StudyCommand):
    help = "Writes a study's plan, answers and results into a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")

    def handle_study(self, study: Study, **options: Any) -> None:
        for note in export_study(study, options["out"]).notes:
            self.say(str(note))
        self.say(
            _("Exported “%(name)s” to %(folder)s.") % {"name": study, "folder": options["out"]}
        )
