"""The `hantei` command, which is also `manage.py`."""

import ast
import gc
import importlib
import io
import os
import sys
import textwrap
from importlib import resources

from django.core.exceptions import ImproperlyConfigured

from evalsite.catalogs import compile_catalogs
from evalsite.paths import IS_CHECKOUT
from metrics import __version__


def main() -> None:
    # Modules and large plans are lasting objects, which the collector would go over and over.
    gc.set_threshold(200_000, 50)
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
        # Importing it takes as long as all of the above.
        from django.core import management

        management.execute_from_command_line(["hantei", *sys.argv[1:]])


def _overview() -> str:
    """Hantei's own commands, which Django's list would bury among its forty."""
    lines = ["usage: hantei COMMAND [options]", ""]
    texts = _help_texts()
    margin = max(map(len, texts)) + 4
    for name, text in sorted(texts.items()):
        summary = text.split(". ")[0].rstrip(".")
        line = f"  {name}".ljust(margin) + f"{summary}."
        lines.append(textwrap.fill(line, 100, subsequent_indent=" " * margin))
    lines += ["", "Start with `hantei demo`. `hantei COMMAND --help` lists a command's options."]
    return "\n".join(lines)


def _help_texts() -> dict[str, str]:
    """Each command's `help`, read from its source, since importing them all takes two seconds."""
    texts = {}
    # Where both have a command of one name, it is judging's that runs.
    for app in ("metrics", "judging"):
        for file in (resources.files(app) / "management" / "commands").iterdir():
            if file.name.endswith(".py") and not file.name.startswith("_"):
                texts[file.name.removesuffix(".py")] = _help_in(file.read_bytes())
    return texts


def _help_in(source: bytes) -> str:
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and node.name == "Command":
            for statement in node.body:
                match statement:
                    case ast.Assign([ast.Name("help")], ast.Constant(str(text))):
                        return text
    return ""
