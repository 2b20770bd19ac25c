"""Creating and upgrading the database."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.translation import gettext as _

from metrics.errors import InputError, Problem


def prepare_database() -> None:
    settings.HANTEI_DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(
            Problem(
                _("The database cannot be opened: %(reason)s") % {"reason": str(error).strip()},
                _("Check HANTEI_DATA and DATABASE_URL."),
            )
        ) from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False)
