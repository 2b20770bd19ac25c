"""What it costs to open, simulate and export large studies, and how long judges wait meanwhile.

Each command is a process of its own on SQLite, whose processor time and peak memory are reported.
Growth is the campaign's size in the database with the study, over its size without. Meanwhile the
real server runs, and three judges of another study each answer twice a second. The targets are for
the full size. Judges' waits are wall time, so run it on a quiet machine.
"""

import argparse
import contextlib
import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from support.judges import HttpJudge, judging
from support.large import write_long_documents, write_translations
from support.server import MANAGE, Installation, scratch_installation

LONGEST_WAIT = 0.5
# What `ru_maxrss` counts in a megabyte.
RSS_UNITS = 2**20 if sys.platform == "darwin" else 2**10


class Case(NamedTuple):
    """A command, with its targets. None is no target."""

    command: tuple[str, ...]
    seconds: float | None
    megabytes: float
    growth: float | None


CASES: dict[str, tuple[Callable[[Path, float], Path], list[Case]]] = {
    "translations": (
        write_translations,
        [
            Case(("open_study", "translations/esa"), 15, 500, 3),
            Case(("simulate", "translations/esa"), 40, 700, None),
            Case(("export_study", "translations/esa-simulated", "--out", "out"), 40, 700, None),
        ],
    ),
    "long": (
        write_long_documents,
        [
            Case(("open_study", "long/rating"), None, 300, 3),
            Case(("open_study", "long/pairs"), None, 500, None),
        ],
    ),
}


def stored_megabytes(hantei: Installation) -> float:
    with contextlib.closing(sqlite3.connect(hantei.folder / "hantei.sqlite3")) as database:
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size / 1e6


def cost_of(hantei: Installation, command: tuple[str, ...]) -> tuple[float, float]:
    """Processor seconds, and peak megabytes."""
    with subprocess.Popen(
        [sys.executable, MANAGE, *command],
        env=hantei.environment,
        cwd=hantei.folder,
        stdout=subprocess.DEVNULL,
    ) as process:
        _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / RSS_UNITS


def measure(name: str, share: float, only_opening: bool) -> bool:
    write, cases = CASES[name]
    cases = [case for case in cases if case.command[0] == "open_study" or not only_opening]
    all_met = True
    with scratch_installation() as hantei:
        paths = hantei.open_task_b(texts=1500, group_size=1)
        before = stored_megabytes(hantei)
        hantei.run("import_campaign", write(hantei.folder / name, share))
        campaign = stored_megabytes(hantei) - before
        with hantei.serve() as server:
            judges = [HttpJudge(server.port, path) for path in paths]
            for case in cases:
                before = stored_megabytes(hantei)
                with judging(judges, 0.5) as cycles:
                    seconds, megabytes = cost_of(hantei, case.command)
                growth = 1 + (stored_megabytes(hantei) - before) / campaign
                wait = max(cycle.seconds for cycle in cycles)
                figures = {
                    "time": (seconds, case.seconds),
                    "memory": (megabytes, case.megabytes),
                    "growth": (growth, case.growth),
                    "wait": (wait, LONGEST_WAIT),
                }
                missed = [key for key, (found, most) in figures.items() if most and found > most]
                all_met = all_met and not missed
                print(
                    f"{' '.join(case.command[:2]):40}{share:5g}{seconds:9.1f}{megabytes:7.0f}"
                    f"{campaign:13.1f}{growth:8.2f}{wait:8.2f}",
                    f" MISSED: {', '.join(missed)}" if missed else "",
                    flush=True,
                )
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 1], help="of full size")
    parser.add_argument("--campaigns", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--only-opening", action="store_true")
    options = parser.parse_args()
    print(f"{'command':40}share  seconds     MB  campaign MB  growth  wait s")
    met = [
        measure(name, share, options.only_opening)
        for share in options.shares
        for name in options.campaigns
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
