"""The `hantei` command, which is also `manage.py`."""

import importlib
import io
import os
import sys
import textwrap

import django
from django.core import management
from django.core.exceptions import ImproperlyConfigured

from evalsite.catalogs import compile_catalogs
from evalsite.paths import IS_CHECKOUT
from metrics import __version__


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    try:
        importlib.import_module("evalsite.settings")
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    # Tables on standard output are UTF-8 everywhere, also where the console's code page is not.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    if IS_CHECKOUT:
        compile_catalogs(only_stale=True)

    if sys.argv[1:] in (["--version"], ["version"]):
        print(__version__)
    elif sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
    else:
        management.execute_from_command_line(["hantei", *sys.argv[1:]])


def _overview() -> str:
    """Hantei's own commands, which Django's list would bury among its forty."""
    django.setup()
    lines = ["usage: hantei COMMAND [options]", ""]
    for name, app in sorted(management.get_commands().items()):
        if app in ("judging", "metrics"):
            summary = management.load_command_class(app, name).help.split(". ")[0].rstrip(".")
            lines.append(textwrap.fill(f"  {name:17}{summary}.", 100, subsequent_indent=" " * 19))
    lines += ["", "Start with `hantei demo`. `hantei COMMAND --help` lists a command's options."]
    return "\n".join(lines)
