import gc
import signal
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StorageCommand
from judging.services.child_processes import end_with_server
from judging.services.jobs.worker import work
from judging.services.storage.database import prepare_database


class Command(StorageCommand):
    help = "Runs background jobs. serve has a worker of its own; use this for a further one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--attached", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, attached: bool, **options: Any) -> None:
        # A job can be cut off at any point, so Ctrl+C ends the worker at once.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if attached:
            end_with_server()
        else:
            prepare_database()
            self.say(_("Waiting for jobs. Press Ctrl+C to stop."))
        # A large plan is millions of lasting objects, which the collector would go over and over.
        gc.set_threshold(20_000, 10)
        work()
