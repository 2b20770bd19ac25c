"""A scratch installation of Hantei, and its server."""

import contextlib
import csv
import json
import math
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"
_MADE_UP = """
language = "en"
baselines = [
    {system = "lead", method = "lead", unit = "sentence", rate = 0.5},
    {system = "tf", method = "tf", unit = "sentence", rate = 0.5},
    {system = "full", method = "full"},
]
studies.task-b = {protocol = "relevance", group_size = %d}
"""


def corpus(name: str) -> Path:
    if not (folder := os.environ.get("HANTEI_TEST_DATA")):
        sys.exit("Set HANTEI_TEST_DATA to the folder of real corpora (docs/development.md).")
    return Path(folder) / name


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def resident_megabytes(pid: int) -> float:
    """Of a process and its children, as things stand."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [[int(cell) for cell in line.split()] for line in table.splitlines()]
    return sum(size for *family, size in rows if pid in family) / 1024


def processor_seconds(pid: int) -> float:
    """What a running process has used so far, without its children. Only Linux tells."""
    if sys.platform != "linux":
        return math.nan
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int
    log: list[str] = field(default_factory=list)


class Installation:
    """Never the user's own data: SQLite in `folder`, or the empty database at `database_url`."""

    def __init__(self, folder: Path, database_url: str = "") -> None:
        self.folder = folder
        self.environment = os.environ | {
            "HANTEI_DATA": str(folder),
            "DATABASE_URL": database_url,
            "HANTEI_URL": "",
            "DJANGO_SETTINGS_MODULE": "evalsite.settings",
        }
        # Playwright's tests set it for their own process.
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)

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

    def open_task_b(self, *, texts: int = 50, group_size: int = 3) -> list[str]:
        """Makes up the campaign `made-up`: 3 groups, whose judges each have 3 × `texts` screens."""
        with tempfile.TemporaryDirectory() as name:
            folder, numbers = Path(name), range(3 * texts)
            tables = {
                "documents": [
                    "document,text",
                    *(f"d{n},Text {n} begins. It ends." for n in numbers),
                ],
                "topics": ["topic,title", *(f"t{n},Topic {n}" for n in range(3))],
                "qrels": [
                    "topic,document,grade",
                    *(f"t{n % 3},d{n},{'AC'[n % 2]}" for n in numbers),
                ],
            }
            for table, lines in tables.items():
                (folder / f"{table}.csv").write_text("\n".join(lines))
            (folder / "campaign.toml").write_text(_MADE_UP % group_size)
            self.run("import_campaign", folder, "--key", "made-up")
        return self.open_study("made-up/task-b")

    def stored_answers(self) -> list[tuple[str, int, int]]:
        """Every submission to that study, as its participant, position and value."""
        with tempfile.TemporaryDirectory() as out:
            self.run("export_study", "made-up/task-b", "--tables-only", "--out", out)
            rows = map(json.loads, Path(out, "submissions.jsonl").read_text().splitlines())
        return [(row["participant"], row["position"], row["payload"]["relevant"]) for row in rows]

    def set_up_django(self) -> None:
        """Lets this process use the installation's models and services."""
        import django

        os.environ.update(self.environment)
        django.setup()

    @contextlib.contextmanager
    def serve(self, port: int = 0) -> Iterator[Server]:
        """Runs `hantei serve` on loopback. The block ends only once its worker has ended too."""
        port = port or free_port()
        command = [sys.executable, str(MANAGE), "serve", "--port", str(port)]
        with subprocess.Popen(
            command,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as process:
            server = Server(process, port)
            assert process.stdout
            for line in process.stdout:
                server.log.append(line)
                if line.startswith("Serving"):
                    break
            else:
                sys.exit("The server did not start: " + "".join(server.log))
            # The worker shares the server's output, which so ends only when both have.
            listener = threading.Thread(
                target=server.log.extend, args=[process.stdout], daemon=True
            )
            listener.start()
            try:
                yield server
            finally:
                process.terminate()
                listener.join(60)
                if listener.is_alive():
                    print("A worker outlived its server.", file=sys.stderr, flush=True)
                    os._exit(1)


@contextlib.contextmanager
def scratch_installation(database_url: str = "") -> Iterator[Installation]:
    with tempfile.TemporaryDirectory(prefix="hantei-", ignore_cleanup_errors=True) as folder:
        yield Installation(Path(folder), database_url)
