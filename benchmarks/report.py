"""The full report for a Task B of 21,600 answers, and for ten times as many: time and peak memory.

No peer writes such a report, so the yardstick is the same command without figures and page. The
larger study has ten times the judges. Peak memory needs Linux or macOS.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from support.server import MANAGE, Installation, corpus, scratch_installation

MOST_SECONDS, MOST_MEGABYTES, MOST_GROWTH = 10, 500, 12


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(installation: Installation, *arguments: object) -> Cost:
    started = time.perf_counter()
    command = [sys.executable, str(MANAGE), *map(str, arguments)]
    process = subprocess.Popen(command, env=installation.environment, stderr=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def costs(group_size: int) -> dict[str, Cost]:
    with scratch_installation() as installation, tempfile.TemporaryDirectory() as scratch:
        campaign, out, again = (Path(scratch, name) for name in ("cf-en", "out", "again"))
        shutil.copytree(corpus("cf-en"), campaign, copy_function=shutil.copyfile)
        settings = campaign / "campaign.toml"
        text = settings.read_text(encoding="utf-8")
        settings.write_text(text.replace("group_size = 3", f"group_size = {group_size}"), "utf-8")
        installation.run("import_campaign", campaign)
        installation.run("simulate", "cf-en/task-b")
        export = ["export_study", "cf-en/task-b-simulated", "--out", out]
        analyze = ["analyze", out / "answers.csv", "--protocol", "relevance", "--out", again]
        analyze += ["--scores", out / "scores.csv", "--study", out / "study.json"]
        found = {
            "export_study": measure(installation, *export),
            "export_study --tables-only": measure(installation, *export, "--tables-only"),
            "analyze": measure(installation, *analyze),
        }
        for path in again.rglob("*.*"):
            if path.read_bytes() != (out / path.relative_to(again)).read_bytes():
                sys.exit(f"analyze did not reproduce {path.name}")
        return found


def main() -> None:
    small, large = costs(3), costs(30)
    print(f"{'':27} {'21,600 answers':^21} {'216,000 answers':^21}")
    print(f"{'':27}" + f" {'seconds':>8} {'CPU':>6} {'MB':>5}" * 2 + f" {'growth':>7}")
    for name, cost in small.items():
        columns = "".join(" {:8.1f} {:6.1f} {:5.0f}".format(*each) for each in (cost, large[name]))
        print(f"{name:27}{columns} {large[name].seconds / cost.seconds:6.1f}×")
    print(f"{'target':27} {MOST_SECONDS:8} {'':6} {MOST_MEGABYTES:5} {'':21} {MOST_GROWTH:6}×")


if __name__ == "__main__":
    main()
