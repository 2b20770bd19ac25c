from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import translation

from metrics.correlation import read_scores
from metrics.errors import Problem
from metrics.formats.answers import format_names
from metrics.human import (
    analyze,
    protocol_names,
    read_answers,
    read_documents,
    read_people,
    with_fields,
    with_people,
)
from metrics.i18n import gettext as _
from metrics.management.base import HanteiCommand
from metrics.management.reporting import add_report_options
from metrics.report import check_study, read_study, write_report


class Command(HanteiCommand):
    help = "Writes the results and a report for tables of answers, Hantei's or anyone's."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, nargs="+", metavar="FILE", help="the answers, in one file or several"
        )
        parser.add_argument("--protocol", required=True, help=", ".join(protocol_names()))
        parser.add_argument(
            "--format", default="table", help=", ".join(format_names()) + " (default: table)"
        )
        parser.add_argument("--encoding", help="of the tables, such as cp932 (default: UTF-8)")
        parser.add_argument(
            "--scores", type=Path, metavar="FILE", help="automatic scores, as in scores.csv"
        )
        parser.add_argument(
            "--study", type=Path, metavar="FILE", help="an export's study.json, for the design"
        )
        parser.add_argument(
            "--seed", type=int, help="for random procedures (default: the study's, or else 0)"
        )
        add_report_options(parser)

    def handle(self, *args: Any, language: str, **options: Any) -> None:
        with translation.override(language):
            self._analyze(**options)

    def _analyze(
        self, file: list[Path], scores: Path | None, study: Path | None, out: Path, **options: Any
    ) -> None:
        warnings: list[Problem] = []
        protocol, encoding, seed = options["protocol"], options["encoding"], options["seed"]
        description = read_study(study) if study else None
        answers = read_answers(file, protocol, options["format"], encoding, warnings=warnings)
        if people := options["people"]:
            answers = with_people(answers, read_people(people, encoding))
        if documents := options["documents"]:
            answers = with_fields(answers, read_documents(documents, encoding), protocol)
        scored = read_scores(scores, encoding, warnings=warnings) if scores else None
        self.warn(warnings)
        if seed is None:
            seed = description["seed"] if description else 0
        by, convention = options["by"], options["convention"] or ""
        analysis = analyze(answers, protocol, seed=seed, by=by, convention=convention)
        if study and description:
            check_study(description, analysis, study.name)
        written = write_report(
            analysis,
            out,
            scores=scored,
            study=description,
            tables_only=options["tables_only"],
            keep=[path for path in (*file, scores, study, people, documents) if path],
        )

        for note in written.notes:
            self.say(note)
        if analysis.facts["population"]:
            self.say(analysis.population)
        names = dict.fromkeys("".join(name.partition("/")[:2]) for name in written.files)
        self.say(_("Wrote %(names)s to %(folder)s.") % {"names": ", ".join(names), "folder": out})
