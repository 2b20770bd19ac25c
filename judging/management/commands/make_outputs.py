from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StudyCommand
from judging.models import Study
from judging.services.human_outputs import make_outputs
from metrics.formats.writing import write_csv


class Command(StudyCommand):
    help = (
        "Makes the campaign's outputs of an extraction or writing study's answers, and prints "
        "each system's count. Run again, it brings them up to date."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--name",
            default="",
            help="the system's key, at first the study's; with several judges for a document, "
            "NAME-1, NAME-2 and so on",
        )
        parser.add_argument(
            "--reference",
            action=BooleanOptionalAction,
            help="whether scores take them as references, as they do at first",
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        changes = make_outputs(study, options["name"], reference=options["reference"])
        write_csv([("system", "outputs", "planned"), *changes.systems], self.stdout)
        done = _("Outputs added: %(added)d. Changed: %(updated)d. Removed: %(removed)d.")
        self.say(done % changes.counts)
        self.warn(changes.warnings())
