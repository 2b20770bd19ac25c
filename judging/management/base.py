"""Bases for the commands that work on stored data."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, InterfaceError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.utils.translation import gettext as _

from judging.models import Answer, Campaign, Participant, Study
from judging.services.storage.database import describe_database, prepare_database
from judging.services.studies.finding import find_judge, find_studies, find_study
from metrics.errors import Problem
from metrics.management.base import HanteiCommand


class StorageCommand(HanteiCommand):
    """A database that is away, closed to this user, full or damaged ends it plainly."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (DatabaseError, InterfaceError) as error:
            first = error.__context__ if isinstance(error, MigrationSchemaMissing) else error
            reason = str(first).strip().partition("\n")[0].rstrip(".")
            cause = _("The database cannot be used: %(reason)s.") % {"reason": reason}
            if connection.vendor == "sqlite":
                remedy = _(
                    "Check the folder’s permissions and the disk’s free space. "
                    "If the file is damaged, restore a backup into a new HANTEI_DATA."
                )
            else:
                remedy = _("Check DATABASE_URL, and that its user owns the database.")
            raise CommandError(str(Problem(cause, remedy, describe_database()))) from error


class DatabaseCommand(StorageCommand):
    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database()


class StudyCommand(DatabaseCommand):
    # Whether it takes TASK/STUDY too, and then works on each language pair's study in turn.
    takes_tasks = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="CAMPAIGN/STUDY")

    def handle(self, *args: Any, study: str, **options: Any) -> None:
        self.handle_studies(
            find_studies(study) if self.takes_tasks else [find_study(study)], **options
        )

    def handle_studies(self, studies: list[Study], **options: Any) -> None:
        for study in studies:
            self.handle_study(study, **options)

    def handle_study(self, study: Study, **options: Any) -> None:
        raise NotImplementedError


class JudgeCommand(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("key", metavar="JUDGE", help="such as P03")

    def handle_study(self, study: Study, **options: Any) -> None:
        self.handle_judge(find_judge(study, options["key"]), **options)

    def handle_judge(self, judge: Participant, **options: Any) -> None:
        raise NotImplementedError


def describe_contents(rows: dict[str, int]) -> str:
    """Of a backup, given the number of rows in each table."""
    models = {"campaigns": Campaign, "studies": Study, "answers": Answer}
    counts = {name: rows.get(model._meta.db_table, 0) for name, model in models.items()}
    return _("Campaigns: %(campaigns)d. Studies: %(studies)d. Answers: %(answers)d.") % counts
