"""Pearmut, in an environment of its own, with the same judges and texts as a study of Hantei's."""

import contextlib
import http.client
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .server import Server, free_port

CAMPAIGN = "benchmark"


def version(environment: Path) -> str:
    code = "from importlib.metadata import version; print(version('pearmut'))"
    return subprocess.check_output([environment / "bin" / "python", "-c", code], text=True).strip()


@contextlib.contextmanager
def serve(environment: Path, work: dict[str, list[tuple[str, str]]]) -> Iterator[Server]:
    """`work` has each judge's screens, as a topic and a text."""
    campaign = {
        "campaign_id": CAMPAIGN,
        "info": {"assignment": "task-based", "protocol": "DA", "users": list(work)},
        "data": [
            [
                [{"item_id": f"{judge}-{number}", "src": topic, "tgt": {"system": text}}]
                for number, (topic, text) in enumerate(screens)
            ]
            for judge, screens in work.items()
        ],
    }
    with tempfile.TemporaryDirectory(prefix="pearmut-") as folder:
        Path(folder, "campaign.json").write_text(json.dumps(campaign))
        add = [environment / "bin" / "pearmut", "add", "campaign.json"]
        subprocess.run(add, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        port = free_port()
        # Its own `run` would listen on every interface.
        command = [environment / "bin" / "uvicorn", "pearmut.app:app", "--host", "127.0.0.1"]
        options = ["--port", str(port), "--log-level", "warning", "--timeout-keep-alive", "120"]
        with subprocess.Popen([*command, *options], cwd=folder, text=True) as process:
            try:
                _wait_for(process, port)
                yield Server(process, port)
            finally:
                process.kill()


def _wait_for(process: "subprocess.Popen[str]", port: int) -> None:
    while process.poll() is None:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    sys.exit("Pearmut did not start.")


class PearmutJudge:
    """Sends what Pearmut's page sends: the answer, and then a request for the next item."""

    def __init__(self, port: int, name: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.identity = {"campaign_id": CAMPAIGN, "user_id": name}
        self.screen = self._post("/get-next-item")

    def is_at_a_trial(self) -> bool:
        return self.screen.get("status") == "ok"

    def answer(self) -> None:
        payload = {
            "item": self.screen["payload"],
            "annotation": [{"system": {"score": 50, "error_spans": []}}],
            "actions": [{"time": time.time(), "action": action} for action in ("load", "submit")],
        }
        self._post("/log-response", item_i=self.screen["info"]["item_i"], payload=payload)
        self.screen = self._post("/get-next-item")

    def _post(self, path: str, **data: object) -> dict:
        body = json.dumps(self.identity | data).encode()
        self.connection.request("POST", path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        reply = json.loads(response.read())
        if response.status != 200:
            raise RuntimeError(f"Pearmut replied {response.status}: {reply}")
        return reply
