import os
import subprocess
import sys

SCRIPT = """
import sys
from judging.design import *

print(balanced_plan(12, 12, 5), balanced_plan(7, 9, 5), balanced_plan(11, 5, 5))
trials = ranking_trials(6, 1, 7, 4, 5)
documents = [f"document {trial.unit}" for trial in trials]
lineups = [[f"system {output}" for output in trial.outputs] for trial in trials]
print(trials, assign_judges(documents, 5, 2, 5, lineups=lineups))
print(screen_places(lineups, 5, judges=documents))
assert not {"django", "numpy"} & set(sys.modules)
"""


def test_plans_are_the_same_in_every_process_and_need_no_django(pytestconfig):
    printed = [
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT],
            cwd=pytestconfig.rootpath,
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
        )
        for hash_seed in ("1", "2")
    ]
    assert printed[0].count(b"Cell") == 144 + 63 + 55
    assert printed[0] == printed[1]
