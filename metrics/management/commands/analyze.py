from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from metrics.errors import InputError, Problem
from metrics.formats.answers import format_names
from metrics.formats.writing import write_csv
from metrics.human import analyze, protocol_names, read_answers
from metrics.i18n import gettext as _
from metrics.management.base import HanteiCommand


class Command(HanteiCommand):
    help = "Writes results, comparisons and agreement for a table of answers, Hantei's or anyone's."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the answers")
        parser.add_argument("--protocol", required=True, help=", ".join(protocol_names()))
        parser.add_argument(
            "--format", default="table", help=", ".join(format_names()) + " (default: table)"
        )
        parser.add_argument("--encoding", help="of the file, such as cp932 (default: UTF-8)")
        parser.add_argument("--seed", type=int, default=0, help="for random procedures")
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FOLDER", help="where to write the tables"
        )

    def handle(self, *args: Any, file: Path, out: Path, **options: Any) -> None:
        warnings: list[Problem] = []
        protocol = options["protocol"]
        answers = read_answers(
            file, protocol, options["format"], options["encoding"], warnings=warnings
        )
        self.warn(warnings)
        analysis = analyze(answers, protocol, seed=options["seed"])
        tables = analysis.tables()
        if any((out / name).exists() and (out / name).samefile(file) for name in tables):
            cause = _("The results would overwrite this file.")
            raise InputError(Problem(cause, _("Choose another folder for --out."), str(file)))
        out.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            write_csv(table, out / name)

        for note in analysis.notes:
            self.say(note)
        if analysis.facts["population"]:
            self.say(analysis.population)
        self.say(_("Wrote %(names)s to %(folder)s.") % {"names": ", ".join(tables), "folder": out})
