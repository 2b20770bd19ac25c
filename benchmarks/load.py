"""Judges at the real server: a whole Task B flat out, beside Pearmut, and 300 at a human pace.

A cycle is one answer saved and the next screen fetched. Every server is started here, on loopback.
Pearmut needs Python 3.12 and an environment of its own:

    uv venv --python 3.12 pearmut-env && uv pip install --python pearmut-env pearmut
    uv run python benchmarks/load.py --pearmut pearmut-env
"""

import argparse
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from support import pearmut
from support.judges import HttpJudge, judging, percentile
from support.server import Installation, corpus, resident_megabytes, scratch_installation

ANSWERS = 21_600


class Run(NamedTuple):
    """When each cycle ended, in seconds from the start."""

    ends: list[float]

    def rate(self, first: int, last: int) -> float:
        return (last - first) / (self.ends[last - 1] - (self.ends[first - 1] if first else 0))

    def describe(self, name: str) -> str:
        done, tenth = len(self.ends), min(ANSWERS // 10, len(self.ends))
        rates = (self.rate(0, tenth), self.rate(done - tenth, done), self.rate(0, done))
        return f"{name:34}{done:8}" + "".join(f"{rate:13.0f}" for rate in rates)


def flat_out(judges: Sequence[Any], most_seconds: float) -> Run:
    ends: list[float] = []
    start = time.perf_counter()

    def work(judge: Any) -> None:
        while judge.is_at_a_trial() and time.perf_counter() - start < most_seconds:
            judge.answer()
            ends.append(time.perf_counter() - start)

    with ThreadPoolExecutor(len(judges)) as pool:
        list(pool.map(work, judges))
    return Run(sorted(ends))


def new_study(key: str, **settings: int) -> Any:
    from judging.services.studies import clone_study, find_study

    study = clone_study(find_study("cf-en/task-b"), key)
    study.settings |= settings
    study.save()
    return study


def stored_answers(key: str) -> int:
    from judging.models import Answer

    return Answer.objects.filter(assignment__participant__study__key=key).count()


def hantei_run(installation: Installation, key: str, most_seconds: float) -> Run:
    paths = installation.open_study(str(new_study(key)))
    with installation.serve() as server:
        run = flat_out([HttpJudge(server.port, path) for path in paths], most_seconds)
    if stored_answers(key) != len(run.ends):
        sys.exit(f"{len(run.ends)} answers were acknowledged, and {stored_answers(key)} stored.")
    return run


def pearmut_run(environment: Path, most_seconds: float) -> Run:
    from judging.services.plans import plan_of
    from judging.services.studies import find_study

    work: dict[str, list[tuple[str, str]]] = {}
    for seat, _visit, trial in plan_of(find_study("cf-en/task-b")).showings():
        screen = (trial.context["topic"]["title"], trial.items[0].text)
        work.setdefault(f"judge{seat}", []).append(screen)
    with pearmut.serve(environment, work) as port:
        return flat_out([pearmut.PearmutJudge(port, name) for name in work], most_seconds)


def compare(ours: Run, theirs: Run) -> None:
    tenth, done = min(ANSWERS // 10, len(ours.ends), len(theirs.ends)), len(theirs.ends)
    print(f"First tenth: {ours.rate(0, tenth) / theirs.rate(0, tenth):.1f}× Pearmut (target 2×)")
    whole = ours.rate(0, len(ours.ends)) / theirs.rate(0, done)
    # It only slows down, so the answers that it did not reach could only have lowered its rate.
    bound = "" if done == ANSWERS else f"at least (Pearmut was stopped after {done} answers) "
    print(f"Whole study: {bound}{whole:.1f}× Pearmut (target 10×)")


def ageing(run: Run, name: str) -> None:
    done = len(run.ends)
    ratio = run.rate(0, done // 10) / run.rate(done - done // 10, done)
    print(f"{name}: the last tenth costs {ratio:.2f}× the first (target 1.2×)")


def human_pace(installation: Installation, seconds: float) -> None:
    paths = installation.open_study(str(new_study("crowded", group_size=25)))
    with installation.serve() as server:
        judges = [HttpJudge(server.port, path) for path in paths]
        with judging(judges, interval=5) as cycles:
            time.sleep(seconds)
        memory = resident_megabytes(server.process.pid)
    waits = [1000 * cycle.seconds for cycle in cycles]
    lost = len(cycles) - stored_answers("crowded")
    print(
        f"{len(judges)} judges, each answering every 5 s: {len(cycles)} answers, {lost} lost, "
        f"p50 {percentile(waits, 0.5):.1f} ms, p95 {percentile(waits, 0.95):.1f} ms (target 100), "
        f"{memory:.0f} MB with the worker (target 300)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pearmut", type=Path, help="its virtual environment")
    parser.add_argument("--seconds", type=float, default=1800, help="the most for one run")
    parser.add_argument("--stored", type=int, default=10, help="studies stored before the second")
    parser.add_argument("--pace-seconds", type=float, default=60, help="for the 300 judges")
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database")
    options = parser.parse_args()

    with scratch_installation(options.database_url) as installation:
        installation.run("import_campaign", corpus("cf-en"))
        installation.set_up_django()
        from judging.services.simulating import simulate_study

        print(f"{'cycles a second':34} answers  first tenth   last tenth        whole")
        ours = hantei_run(installation, "first", options.seconds)
        print(ours.describe("Hantei"), flush=True)
        if options.pearmut:
            environment = options.pearmut.resolve()
            theirs = pearmut_run(environment, options.seconds)
            print(theirs.describe(f"Pearmut {pearmut.version(environment)}"), flush=True)
        if options.stored:
            for number in range(options.stored - 1):
                simulate_study(new_study(f"stored-{number}"))
            later = hantei_run(installation, "later", options.seconds)
            print(later.describe(f"Hantei, with {options.stored} studies stored"))
            ageing(later, f"With {options.stored} studies stored")
        ageing(ours, "On an empty database")
        if options.pearmut:
            compare(ours, theirs)
        if options.pace_seconds:
            human_pace(installation, options.pace_seconds)


if __name__ == "__main__":
    main()
