import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import DatabaseCommand
from judging.models import Qrel
from judging.services.studies.finding import find_campaign
from metrics.automatic.progress import ProgressDisplay
from metrics.errors import Problem
from metrics.formats.folders import FileSet, write_folder
from metrics.formats.writing import write_csv
from metrics.retrieval import CUTOFF


class Command(DatabaseCommand):
    help = (
        "Searches each system's summaries in place of the texts, and prints precision, recall, "
        "MAP and nDCG beside those of the full texts."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("campaign", metavar="CAMPAIGN")
        add("--set", default=Qrel.DEFAULT_SET, help="the set of grades (default: %(default)s)")
        add("--condition", help="needed where the campaign has several")
        add(
            "--cutoff",
            type=int,
            default=CUTOFF,
            help="the ranks that precision, recall and nDCG look at (default: %(default)s)",
        )
        add("--system", action="append", help="compare only this one; may be repeated")
        add("--graded-only", action="store_true", help="search only each topic's graded texts")
        add(
            "--out",
            type=Path,
            metavar="FOLDER",
            help="also write the tests, each topic's scores, LaTeX tables and TREC files",
        )

    def handle(self, *args: Any, out: Path | None, **options: Any) -> None:
        from judging.services.retrieval.summaries import retrieve_from_summaries

        with ProgressDisplay(sys.stderr) as progress:
            found = retrieve_from_summaries(
                find_campaign(options["campaign"]),
                set_name=options["set"],
                condition=options["condition"],
                cutoff=options["cutoff"],
                systems=options["system"] or (),
                graded_only=options["graded_only"],
                progress=progress,
            )
        for note in found.notes:
            self.say(note)
        if out:
            warnings: list[Problem] = []
            files = found.files(warnings)
            marks = ("results.csv", "topics.csv", "notes.txt")
            warnings += map(Problem, write_folder(out, FileSet("retrieval", files, marks)))
            if set(out.glob("trec/*.txt")) - {out / name for name in files}:
                cause = _("The folder also holds TREC files that are not from this comparison.")
                warnings.append(Problem(cause, file=str(out / "trec")))
            self.warn(warnings)
            self.say(_("Wrote %(path)s.") % {"path": out})
        write_csv(found.comparison.results, self.stdout)
