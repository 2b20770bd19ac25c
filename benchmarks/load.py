"""Judges at the real server: a whole Task B flat out, 300 at a human pace, and a lecture hall.

Each of Hantei's judges first opens the page as a browser does, with its static files, and keeps six
connections. A cycle is one answer saved and the next screen fetched. A machine's speed drifts, so
whatever is compared takes turns, a sixtieth of the study at a time. Every server is started here,
on loopback.

Pearmut needs Python 3.12 and an environment of its own:

    uv venv --python 3.12 pearmut-env && uv pip install --python pearmut-env pearmut
    uv run python benchmarks/load.py peer --pearmut pearmut-env
"""

import argparse
import contextlib
import math
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from support import pearmut
from support.browsers import Browser, browsers_at
from support.judges import HttpJudge, judging, percentile
from support.server import (
    Installation,
    Server,
    corpus,
    processor_seconds,
    resident_megabytes,
    scratch_installation,
)

TURNS, TENTH = 60, 6
# Each of the study's 36 judges has 600 screens.
ANSWERS_A_TURN = 10


class Study:
    """Judges at one server, and how long each of their turns took."""

    def __init__(self, judges: Sequence[Any], server: Server) -> None:
        self.judges, self.server = judges, server
        self.processor_seconds = 0.0
        self.seconds: list[float] = []

    def take_turn(self) -> None:
        def work(judge: Any) -> None:
            for _ in range(ANSWERS_A_TURN):
                assert judge.is_at_a_trial()
                judge.answer()

        with ThreadPoolExecutor(len(self.judges)) as pool:
            used, start = processor_seconds(self.server.process.pid), time.perf_counter()
            list(pool.map(work, self.judges))
            self.seconds.append(time.perf_counter() - start)
            self.processor_seconds += processor_seconds(self.server.process.pid) - used

    def cost(self) -> float:
        """The server's processor time for a cycle, in milliseconds."""
        cycles = len(self.judges) * ANSWERS_A_TURN * len(self.seconds)
        return 1000 * self.processor_seconds / cycles

    def rate(self, part: slice = slice(None)) -> float:
        turns = self.seconds[part]
        return len(self.judges) * ANSWERS_A_TURN * len(turns) / sum(turns)


def take_turns(count: int, *studies: Study) -> None:
    for _ in range(count):
        for study in studies:
            study.take_turn()


def new_study(key: str, **settings: int) -> Any:
    from judging.services.studies.drafts import clone_study
    from judging.services.studies.finding import find_study

    study = clone_study(find_study("cf-en/task-b"), key)
    study.settings |= settings
    study.save()
    return study


def check_stored(key: str, acknowledged: int) -> None:
    from judging.models import Answer

    stored = Answer.objects.filter(assignment__participant__study__key=key).count()
    if stored != acknowledged:
        sys.exit(f"{acknowledged} answers were acknowledged, and {stored} stored.")


def judges_in(browsers: Sequence[Browser]) -> list[HttpJudge]:
    if faults := [each.fault for each in browsers if each.fault]:
        sys.exit(f"{len(faults)} browsers never got the whole of their page: {faults[0]}")
    return [HttpJudge(each.port, each.path, each.connection()) for each in browsers]


@contextlib.contextmanager
def at_hantei(installation: Installation, paths: Sequence[str]) -> Iterator[Study]:
    with installation.serve() as server, browsers_at(server.port, paths) as browsers:
        yield Study(judges_in(browsers), server)


@contextlib.contextmanager
def at_pearmut(environment: Path) -> Iterator[Study]:
    from judging.services.studies.finding import find_study
    from judging.services.studies.plans import plan_of

    work: dict[str, list[tuple[str, str]]] = {}
    for seat, _visit, trial in plan_of(find_study("cf-en/task-b")).showings():
        screen = (trial.context["topic"]["title"], trial.items[0].text)
        work.setdefault(f"judge{seat}", []).append(screen)
    with pearmut.serve(environment, work) as server:
        yield Study([pearmut.PearmutJudge(server.port, name) for name in work], server)


def beside_pearmut(installation: Installation, environment: Path | None) -> None:
    paths = installation.open_study(str(new_study("beside")))
    with contextlib.ExitStack() as stack:
        studies = {"Hantei": stack.enter_context(at_hantei(installation, paths))}
        if environment:
            name = f"Pearmut {pearmut.version(environment)}"
            studies[name] = stack.enter_context(at_pearmut(environment))
        take_turns(TURNS, *studies.values())
    check_stored("beside", len(paths) * TURNS * ANSWERS_A_TURN)
    parts = (slice(TENTH), slice(-TENTH, None), slice(None))
    print("cycles a second   first tenth  last tenth       whole  processor ms a cycle")
    for name, study in studies.items():
        rates = "".join(f"{study.rate(part):12.0f}" for part in parts)
        print(f"{name:17}{rates}{study.cost():22.2f}")
    if environment:
        ours, theirs = studies.values()
        first, _last, whole = (ours.rate(part) / theirs.rate(part) for part in parts)
        print(f"{first:.1f}× Pearmut in the first tenth (target 2×), {whole:.1f}× in all (10×)")
        print(f"Pearmut takes {theirs.cost() / ours.cost():.1f}× the processor time in all")


def ageing(installation: Installation, stored: int) -> None:
    """The last tenth takes turns with the first, in a copy made before the study began."""
    from django.db import connection

    from judging.services.studies.dry_runs import simulate_study

    for number in range(stored):
        simulate_study(new_study(f"stored-{number}"))
    paths = installation.open_study(str(new_study(f"after-{stored}")))
    connection.close()
    with scratch_installation() as copy:
        shutil.copytree(installation.folder, copy.folder, dirs_exist_ok=True)
        with at_hantei(installation, paths) as old, at_hantei(copy, paths) as new:
            take_turns(TURNS - TENTH, old)
            take_turns(TENTH, old, new)
    first, last = new.rate(), old.rate(slice(-TENTH, None))
    print(
        f"With {stored} studies stored: {first:.0f} cycles a second in the first tenth and "
        f"{last:.0f} in the last, which costs {first / last:.2f}× as much (target 1.2×)"
    )


def human_pace(installation: Installation, seconds: float) -> None:
    paths = installation.open_study(str(new_study("crowded", group_size=25)))
    with installation.serve() as server, browsers_at(server.port, paths) as browsers:
        judges = judges_in(browsers)
        with judging(judges, interval=5) as cycles:
            time.sleep(seconds)
        memory = resident_megabytes(server.process.pid)
    check_stored("crowded", len(cycles))
    waits = [1000 * cycle.seconds for cycle in cycles]
    print(
        f"{len(judges)} judges, each answering every 5 s: {len(cycles)} answers, no errors, "
        f"p50 {percentile(waits, 0.5):.1f} ms, p95 {percentile(waits, 0.95):.1f} ms (target 100), "
        f"{memory:.0f} MB with the worker (target 300)"
    )


def lecture_hall(installation: Installation, size: int, within: float, seconds: float) -> None:
    """Everybody opens their link at about one time, and then judges with the page kept open."""
    paths = installation.open_task_b(texts=10, group_size=math.ceil(size / 3))[:size]
    with installation.serve() as server:
        pid = server.process.pid
        at_first = processor_seconds(pid)
        with browsers_at(server.port, paths, within=within) as browsers:
            cost = 1000 * (processor_seconds(pid) - at_first) / size
            waits = [1000 * browser.seconds for browser in browsers]
            print(
                f"{size} browsers within {within:.0f} s: the page and its "
                f"{len(browsers[0].fetched) - 1} files in p50 {percentile(waits, 0.5):.0f} ms, "
                f"p95 {percentile(waits, 0.95):.0f} ms (target 1000), "
                f"for {cost:.1f} ms of the server's processor time each",
                flush=True,
            )
            with judging(judges_in(browsers), interval=10) as cycles:
                time.sleep(seconds)
            memory = resident_megabytes(pid)
    check_stored("task-b", len(cycles))
    waits = [1000 * cycle.seconds for cycle in cycles]
    print(
        f"Then each answering every 10 s, for {seconds:.0f} s: {len(cycles)} answers, no errors, "
        f"p50 {percentile(waits, 0.5):.1f} ms, p95 {percentile(waits, 0.95):.1f} ms, "
        f"{memory:.0f} MB with the worker"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=["peer", "ageing", "pace", "hall"])
    parser.add_argument("--pearmut", type=Path, help="peer: its virtual environment")
    parser.add_argument("--stored", type=int, default=0, help="ageing: studies stored beforehand")
    parser.add_argument("--seconds", type=float, help="pace, hall: for how long (60, 150)")
    parser.add_argument("--browsers", type=int, default=1000, help="hall: how many")
    parser.add_argument("--within", type=float, default=10, help="hall: seconds for all to arrive")
    parser.add_argument(
        "--database-url", default="", help="an empty PostgreSQL one; not for ageing"
    )
    options = parser.parse_args()
    if options.part == "ageing" and options.database_url:
        parser.error("ageing copies the database's file, so it runs on SQLite alone")

    with scratch_installation(options.database_url) as installation:
        installation.set_up_django()
        if options.part == "hall":
            lecture_hall(installation, options.browsers, options.within, options.seconds or 150)
            return
        installation.run("import_campaign", corpus("cf-en"))
        if options.part == "peer":
            beside_pearmut(installation, options.pearmut and options.pearmut.resolve())
        elif options.part == "ageing":
            ageing(installation, options.stored)
        else:
            human_pace(installation, options.seconds or 60)


if __name__ == "__main__":
    main()
