"""Caps on a process's memory and processor time."""

import gc
import multiprocessing
import os
import resource
from pathlib import Path

MEGABYTES, SECONDS = 500, 15


def cap(pid):
    """Allows a process so much more memory than it has now, and so much processor time."""
    in_use = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
    resource.prlimit(pid, resource.RLIMIT_AS, (in_use + (MEGABYTES << 20),) * 2)
    resource.prlimit(pid, resource.RLIMIT_CPU, (SECONDS,) * 2)


def _child(function, arguments, pipe):
    # Searching the whole test run's objects for garbage is not the function's cost.
    gc.freeze()
    cap(os.getpid())
    try:
        pipe.send(("returned", function(*arguments)))
    except BaseException as error:
        pipe.send((type(error).__name__, str(error)))


def capped(function, *arguments):
    """("returned", its result), or its error's class and words, or ("killed", the exit code)."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(function, arguments, theirs))
    child.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        child.join()
        return "killed", child.exitcode
    finally:
        child.join()
