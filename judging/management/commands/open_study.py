from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StudyCommand
from judging.models import Study
from judging.services.studies.freezing import open_study
from judging.services.studies.participants import link_rows
from judging.services.studies.power import power_warning
from metrics.formats.writing import write_csv


class Command(StudyCommand):
    help = "Freezes and opens a study, or reopens a closed one, and prints its judges' links."

    def handle_study(self, study: Study, **options: Any) -> None:
        if study.state == Study.State.CLOSED and not study.simulated:
            self.say(_("The study was closed, and is being reopened."))
        opened = open_study(study)
        write_csv(link_rows(opened), self.stdout)
        self.warn(filter(None, [power_warning(opened)]))
