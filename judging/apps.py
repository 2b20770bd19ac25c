from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_migrate
from django.utils.translation import gettext_lazy as _


class JudgingConfig(AppConfig):
    name = "judging"
    verbose_name = _("Evaluation")

    def ready(self) -> None:
        pre_migrate.connect(_back_up, sender=self)


def _back_up(**signal: Any) -> None:
    from judging.services.database import back_up_before_migrating

    back_up_before_migrating(**signal)
