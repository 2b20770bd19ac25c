"""`kill -9` the server under load. Every acknowledged answer must be stored exactly once."""

import argparse
import sys

from support.kills import kill_repeatedly
from support.server import scratch_installation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database")
    options = parser.parse_args()
    with scratch_installation(options.database_url) as installation:
        paths = installation.open_task_b(texts=50 + 5 * options.rounds, group_size=12)
        found = kill_repeatedly(installation, paths, options.rounds)
    print(
        f"{options.rounds} kills and restarts: {found.acknowledged} answers acknowledged, "
        f"{found.resent} sent again, {found.missing} missing, {found.surplus} too many"
    )
    sys.exit(bool(found.missing or found.surplus))


if __name__ == "__main__":
    main()
