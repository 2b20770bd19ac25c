"""A full Task B (21,600 answers) from import to results: each command's time and peak memory.

No peer plans, simulates or scores such a study, so the yardstick is the time of a command that only
starts up. Peak memory needs Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.server import MANAGE, Installation, corpus, scratch_installation


def measure(installation: Installation, *arguments: object) -> tuple[float, float]:
    """Seconds and megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, str(MANAGE), *map(str, arguments)],
        env=installation.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def main() -> None:
    with scratch_installation() as installation, tempfile.TemporaryDirectory() as out:
        start_up, _ = measure(installation, "design", "--topics", 1, "--systems", 1)
        steps = [
            (10, "import_campaign", corpus("cf-en")),
            (10, "open_study", "cf-en/task-b"),
            (60, "simulate", "cf-en/task-b"),
            (10, "export_study", "cf-en/task-b-simulated", "--out", out),
            (10, "analyze", Path(out, "answers.csv"), "--protocol", "relevance", "--out", out),
        ]
        print("command          seconds  target  × start-up  MB (target 500)")
        for target, *command in steps:
            seconds, peak = measure(installation, *command)
            print(f"{command[0]:16}{seconds:8.1f}{target:8}{seconds / start_up:12.1f}{peak:5.0f}")


if __name__ == "__main__":
    main()
