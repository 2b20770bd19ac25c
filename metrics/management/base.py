"""What all of Hantei's commands share."""

from collections.abc import Iterable
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _


class HanteiCommand(BaseCommand):
    """Data goes to standard output, remarks to standard error, and bad input ends plainly."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare(options)
            return super().execute(*args, **options)
        except InputError as error:
            heading = ""
            if (count := len(error.problems)) > 1:
                heading = _("%(count)d problems:") % {"count": count} + "\n"
            raise CommandError(f"{heading}{error}") from error
        except BrokenPipeError:
            # The reader, such as `head`, has all that it wants.
            return None
        except OSError as error:
            if error.filename is None:
                raise
            remedy = _("Check the path and its permissions.")
            problem = Problem(f"{error.strerror}.", remedy, str(error.filename))
            raise CommandError(str(problem)) from error

    def prepare(self, options: dict[str, Any]) -> None:
        """Runs before `handle`, under the same handling of errors."""

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def warn(self, warnings: Iterable[Problem | str]) -> None:
        for warning in warnings:
            message = _("Warning: %(message)s") % {"message": warning}
            self.stderr.write(message, style_func=self.style.WARNING)
