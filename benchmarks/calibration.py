"""Measures how often the analysis misleads, in simulated studies whose truth is known.

uv run python benchmarks/calibration.py [--studies 1000] [--only WORD] [--plain t|counts]

It prints the table in docs/statistics.md, and fails if a design misses its bounds.
"""

import argparse
import sys
from contextlib import ExitStack

from support.calibration import Result, calibrate, plain_recipe
from support.scenarios import SCENARIOS

HEADER = (
    *("Design", "Measure", "Holds for", "False winners", "Scores covered", "Differences covered"),
    *("Power", "Naive false winners"),
)


def row(name: str, result: Result) -> str:
    def coverage(share: float) -> str:
        return f"{share:.1%}" + (" †" if share > 0.97 else "")

    cells = (
        *(name, result.measure, result.population, f"{result.false_winners:.1%}"),
        *(coverage(result.scores_covered), coverage(result.differences_covered)),
        *(f"{result.power:.0%}", f"{result.naive_false_winners:.0%}"),
    )
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="null studies for each design")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", metavar="WORD", help="in the design's name")
    parser.add_argument(
        "--plain",
        choices=["t", "counts"],
        help="leave out the sign-flip test (t), or count every judge and document as one (counts)",
    )
    options = parser.parse_args()
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    missed = []
    with ExitStack() as stack:
        if options.plain:
            stack.enter_context(plain_recipe(options.plain))
        for scenario in (each for each in SCENARIOS if options.only in each.name):
            for result in calibrate(scenario, options.studies, options.seed):
                print(row(scenario.name, result), flush=True)
                if not result.holds:
                    missed.append(f"{scenario.name} ({result.measure})")
    for name in missed:
        print(f"Misses its bounds: {name}", file=sys.stderr)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
