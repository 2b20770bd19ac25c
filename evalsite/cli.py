"""The `hantei` command, which is also `manage.py`."""

import io
import os
import sys

from evalsite.catalogs import compile_catalogs
from evalsite.paths import IS_CHECKOUT


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    # Tables on standard output are UTF-8 everywhere, also where the console's code page is not.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    if IS_CHECKOUT:
        compile_catalogs(only_stale=True)

    from django.core.management import execute_from_command_line

    execute_from_command_line(["hantei", *sys.argv[1:]])
