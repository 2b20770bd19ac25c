from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StudyCommand
from judging.models import Study
from judging.services.studies.participants import link_rows
from judging.services.waves.adding import add_wave
from judging.services.waves.asking import Request
from judging.services.waves.outlines import WaveOutline
from judging.services.waves.planning import plan_wave
from metrics.formats.writing import write_csv


class Command(StudyCommand):
    help = "Adds a wave to a study that has opened, and prints its judges' links."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        for name, meaning in {
            "documents": "draw N documents that the study lacks",
            "topics": "draw N topics that the study lacks",
            "judges-per-item": "bring every item up to N judges",
            "participants": "bring the study up to N judges in all",
            "seed": "for this wave's draws; by default it follows from the study's",
        }.items():
            parser.add_argument(f"--{name}", type=int, metavar="N", help=meaning)
        parser.add_argument(
            "--system", action="append", default=[], metavar="S", help="add a late system"
        )
        parser.add_argument(
            "--despite-changes",
            action="store_true",
            help="go on although texts that the study has frozen have changed in the campaign",
        )
        parser.add_argument(
            "--dry-run",
            action="store_true",
            help="add nothing, but show the wave's size, its audit and what it could detect",
        )

    def handle_study(self, study: Study, **options: Any) -> None:
        as_given = ("judges_per_item", "participants", "despite_changes", "seed")
        request = Request(
            documents=options["documents"] or 0,
            topics=options["topics"] or 0,
            systems=options["system"],
            **{name: options[name] for name in as_given},
        )
        outline = WaveOutline(found := plan_wave(study, request))
        lines = [outline.summary(), outline.basis_of_hours, *outline.notes()]
        if options["dry_run"]:
            self.stdout.write("\n".join([*lines, *self._forecast(outline)]))
            return
        if add_wave(study, request, planned=found).after_verdict:
            self.warn([_("A verdict has been seen already, so the finding will be exploratory.")])
        self.say("\n".join(lines))
        write_csv(link_rows(study), self.stdout)

    def _forecast(self, outline: WaveOutline) -> list[str]:
        lines = []
        if outline.reach:
            sentence = _(
                "Smallest difference found 4 times in 5: %(before)s now, and %(after)s with it."
            )
            lines.append(sentence % outline.reach._asdict())
        for check in outline.checks:
            mark = (
                _("Holds") if check.holds else _("Fails") if check.required else _("Not promised")
            )
            lines.append(f"{mark}: {check.statement} {check.detail}")
        return lines
