"""What all of Hantei's commands share."""

import contextlib
import errno
from collections.abc import Iterable
from typing import Any

from django.core.management.base import BaseCommand, CommandError, OutputWrapper

from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
            output = super().execute(*args, **options)
            self.stdout.flush()
            return output
        except InputError as error:
            heading = ""
            if (count := len(error.problems)) > 1:
                heading = _("%(count)d problems:") % {"count": count} + "\n"
            raise CommandError(f"{heading}{error}") from error
        except BrokenPipeError:
            # The reader, such as `head`, has all that it wants.
            return None
        except OSError as error:
            if error.errno in _NO_ROOM:
                _discard(self.stdout)
                cause = _("The output is incomplete: %(reason)s.") % {"reason": error.strerror}
                raise CommandError(f"{cause} " + _("Make room, and try again.")) from error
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


def _discard(output: OutputWrapper) -> None:
    """Python would try again to write what is left as it ends, and complain again."""
    try:
        output.flush()
    except OSError:
        with contextlib.suppress(OSError):
            output._out.close()
