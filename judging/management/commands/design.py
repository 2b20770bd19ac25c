from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from judging.design import Check, audit_groups, balanced_plan
from metrics.formats.writing import write_csv
from metrics.management.base import HanteiCommand


class Command(HanteiCommand):
    help = "Prints a balanced plan of groups as CSV, and its audit on standard error."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--topics", type=int, required=True, metavar="N", help="each group meets every topic"
        )
        parser.add_argument(
            "--systems", type=int, required=True, metavar="N", help="also the number of groups"
        )
        parser.add_argument(
            "--seed", type=int, default=1, metavar="N", help="permutes the labels (default: 1)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        plan = balanced_plan(options["topics"], options["systems"], options["seed"])
        rows = [
            (group, position, cell.topic + 1, cell.system + 1)
            for group, row in enumerate(plan, start=1)
            for position, cell in enumerate(row, start=1)
        ]
        write_csv([("group", "position", "topic", "system"), *rows], self.stdout)
        for check in audit_groups(plan):
            self.say(_verdict(check) % {"statement": check.statement, "detail": check.detail})


def _verdict(check: Check) -> str:
    if check.holds:
        return _("Holds: %(statement)s %(detail)s")
    if check.required:
        return _("Fails: %(statement)s %(detail)s")
    return _("Does not hold, and is not promised for this shape: %(statement)s %(detail)s")
