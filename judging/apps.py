from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.translation import gettext_lazy as _


class JudgingConfig(AppConfig):
    name = "judging"
    verbose_name = _("Evaluation")

    def ready(self) -> None:
        pre_migrate.connect(_back_up, sender=self)
        post_migrate.connect(_keep_score_inputs, sender=self)


def _back_up(**signal: Any) -> None:
    from judging.services.storage.database import back_up_before_migrating

    back_up_before_migrating(**signal)


def _keep_score_inputs(plan: list[Any] | None = None, **signal: Any) -> None:
    """In the upgrade's own transaction, so that no campaign can change before it is done."""
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from judging.models import Study

    if plan is None:
        return
    executor = MigrationExecutor(connection)
    is_current = not executor.migration_plan(executor.loader.graph.leaf_nodes())
    if is_current and Study.objects.exists():
        from judging.services.scores.pinning import keep_inputs_of_older_studies

        keep_inputs_of_older_studies()
