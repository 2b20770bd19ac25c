"""Killing the server, again and again, while judges answer as fast as they can."""

import contextlib
import random
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .judges import HttpJudge, UnreachableError, acknowledged
from .server import Installation, free_port


class Survival(NamedTuple):
    acknowledged: int
    # Answers that were on their way at a kill, and were sent again.
    resent: int
    missing: int
    surplus: int


def kill_repeatedly(installation: Installation, paths: list[str], rounds: int) -> Survival:
    """`paths` are the links of the made-up Task B. A round takes up to about 200 answers."""
    port, chance, resent = free_port(), random.Random(1), 0
    judges: list[HttpJudge] = []
    for _round in range(rounds):
        with installation.serve(port) as server, ThreadPoolExecutor(len(paths)) as pool:
            judges = judges or [HttpJudge(port, path) for path in paths]
            enough = sum(len(judge.saved) for judge in judges) + chance.randint(20, 200)
            sittings = [pool.submit(_answer_until_cut_off, judge) for judge in judges]
            while sum(len(judge.saved) for judge in judges) < enough:
                if ended := [sitting for sitting in sittings if sitting.done()]:
                    server.process.kill()
                    raise RuntimeError("A judge stopped before the kill.") from ended[0].exception()
                time.sleep(chance.uniform(0, 0.005))
            server.process.kill()
        for sitting in sittings:
            sitting.result()
        resent += sum(bool(judge.unsent) for judge in judges)
    with installation.serve(port):
        for judge in judges:
            if judge.unsent:
                judge.answer()
    told, stored = acknowledged(judges), installation.stored_answers()
    missing = len(set(told) - set(stored))
    return Survival(len(told), resent, missing, len(stored) - (len(told) - missing))


def _answer_until_cut_off(judge: HttpJudge) -> None:
    with contextlib.suppress(UnreachableError):
        while judge.is_at_a_trial():
            judge.answer()
