"""Bases for the commands that work on stored data."""

from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from judging.models import Answer, Campaign, Study
from judging.services.database import prepare_database
from judging.services.studies import find_study
from metrics.management.base import HanteiCommand


class DatabaseCommand(HanteiCommand):
    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database()


class StudyCommand(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="CAMPAIGN/STUDY")

    def handle(self, *args: Any, study: str, **options: Any) -> None:
        self.handle_study(find_study(study), **options)

    def handle_study(self, study: Study, **options: Any) -> None:
        raise NotImplementedError


def describe_contents(rows: dict[str, int]) -> str:
    """Of a backup, given the number of rows in each table."""
    models = {"campaigns": Campaign, "studies": Study, "answers": Answer}
    counts = {name: rows.get(model._meta.db_table, 0) for name, model in models.items()}
    return _("Campaigns: %(campaigns)d. Studies: %(studies)d. Answers: %(answers)d.") % counts
