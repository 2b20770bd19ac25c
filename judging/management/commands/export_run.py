from argparse import ArgumentParser
from typing import Any

from judging.management.base import DatabaseCommand
from judging.models import RunEntry
from judging.services.retrieval import stored_run
from judging.services.studies.finding import find_campaign
from metrics.formats.trec import run_text


class Command(DatabaseCommand):
    help = "Prints a stored run in TREC's format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("campaign", metavar="CAMPAIGN")
        add("--run", default=RunEntry.DEFAULT_RUN, help="its name (default: %(default)s)")

    def handle(self, *args: Any, campaign: str, run: str, **options: Any) -> None:
        self.stdout.write(run_text(stored_run(find_campaign(campaign), run), run))
