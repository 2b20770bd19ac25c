from argparse import ArgumentParser
from typing import Any

from judging.management.base import DatabaseCommand
from judging.models import Qrel
from judging.services.grades.selecting import require_current
from judging.services.retrieval import stored_grades
from judging.services.studies.finding import find_campaign
from metrics.formats.trec import qrels_text


class Command(DatabaseCommand):
    help = "Prints a set of grades as TREC qrels, with A, B and C as 2, 1 and 0."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("campaign", metavar="CAMPAIGN")
        add("--set", default=Qrel.DEFAULT_SET, help="its name (default: %(default)s)")

    def handle(self, *args: Any, campaign: str, **options: Any) -> None:
        found = find_campaign(campaign)
        require_current(found, options["set"])
        self.stdout.write(qrels_text(stored_grades(found, options["set"])))
