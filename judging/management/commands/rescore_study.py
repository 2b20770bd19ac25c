import sys
from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StudyCommand
from judging.models import Study
from judging.services.scores import rescore_study, study_scores
from judging.services.studies.freezing import require_opened
from metrics.automatic.progress import ProgressDisplay
from metrics.errors import Problem


class Command(StudyCommand):
    help = (
        "Scores a study anew, with its campaign's present references, background, metrics and "
        "imported scores. The study's log and methods say so."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reason", default="", help="for the log")

    def handle_study(self, study: Study, **options: Any) -> None:
        require_opened(study)
        if not rescore_study(study, reason=options["reason"]):
            self.say(_("Nothing that the study is scored with has changed in the campaign."))
            return
        warnings: list[Problem] = []
        with ProgressDisplay(sys.stderr) as progress:
            study_scores(study, warnings=warnings, progress=progress)
        self.warn(warnings)
        self.say(
            _("Scored “%(name)s” anew. Export it again to get the new numbers.") % {"name": study}
        )
