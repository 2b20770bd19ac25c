from typing import Any

from judging.management.base import StudyCommand
from judging.models import Study
from judging.services.freezing import open_study
from judging.services.participants import link_rows
from metrics.formats.writing import write_csv


class Command(StudyCommand):
    help = "Freezes and opens a study, or reopens a closed one, and prints its judges' links."

    def handle_study(self, study: Study, **options: Any) -> None:
        write_csv(link_rows(open_study(study)), self.stdout)
