"""Gives its worker's process id as its stage, and goes on until a file appears."""

import os
import time
from pathlib import Path

from judging.services.jobs import add_output, workspace

label = "Hold"


def run(job, progress):
    with workspace(job) as folder:
        progress(str(os.getpid()), 0, 0)
        while not Path(job.arguments["until"]).exists():
            time.sleep(0.05)
        add_output(job, "copy.txt", folder / "given.txt")
