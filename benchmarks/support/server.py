"""A scratch installation of Hantei, and its server."""

import contextlib
import csv
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def corpus(name: str) -> Path:
    if not (folder := os.environ.get("HANTEI_TEST_DATA")):
        sys.exit("Set HANTEI_TEST_DATA to the folder of real corpora (docs/development.md).")
    return Path(folder) / name


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int


class Installation:
    """Never the user's own data: SQLite in `folder`, or the empty database at `database_url`."""

    def __init__(self, folder: Path, database_url: str = "") -> None:
        self.environment = os.environ | {
            "HANTEI_DATA": str(folder),
            "DATABASE_URL": database_url,
            "HANTEI_URL": "",
            "DJANGO_SETTINGS_MODULE": "evalsite.settings",
        }

    def run(self, *arguments: object) -> str:
        """Runs a command, and gives its standard output."""
        command = [sys.executable, str(MANAGE), *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def open_study(self, name: str) -> list[str]:
        """Gives the path of each judge's link."""
        rows = csv.DictReader(self.run("open_study", name).splitlines())
        return [urlsplit(row["link"]).path for row in rows]

    def set_up_django(self) -> None:
        """Lets this process use the installation's models and services."""
        import django

        os.environ.update(self.environment)
        django.setup()

    @contextlib.contextmanager
    def serve(self) -> Iterator[Server]:
        """Runs `hantei serve` on a free port of loopback."""
        command = [sys.executable, str(MANAGE), "serve", "--port", "0"]
        with subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, encoding="utf-8"
        ) as process:
            try:
                assert process.stdout
                if not (address := re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())):
                    sys.exit("The server did not start.")
                yield Server(process, int(address[1]))
            finally:
                process.terminate()


@contextlib.contextmanager
def scratch_installation(database_url: str = "") -> Iterator[Installation]:
    with tempfile.TemporaryDirectory(prefix="hantei-", ignore_cleanup_errors=True) as folder:
        yield Installation(Path(folder), database_url)
