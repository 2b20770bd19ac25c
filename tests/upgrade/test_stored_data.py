"""Each release's stored data opens whole in this version. scripts/record_release.py adds one."""

import contextlib
import gzip
import io
import json
import re
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.support.server import Installation
from judging.protocols import all_protocols
from tests.operations.conftest import empty, new_database, postgres  # noqa: F401

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/database.sql.gz"))
# The columns that CHANGELOG.md says are no longer as a release wrote them.
CHANGED = {
    # The one study with checks is open, and an open study's export withholds their answers.
    ("0.1.0", "checks.csv"): r"expected|given|degraded_text",
    # Intervals and tests now allow for documents and judges.
    ("0.1.0", "results.csv"): r".*_(low|high|cluster|letters)|population",
}
PAIR = ["condition", "criterion", "measure", "system_a", "system_b"]


def table(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""])


def pairs(comparisons):
    return {(*row[:3], frozenset(row[3:])) for row in comparisons[PAIR].map(str).to_numpy()}


def assert_same_table(now, then, name, release):
    assert set(now.columns) >= set(then.columns), name
    changed = CHANGED.get((release.name, Path(name).name), "")
    kept = [column for column in then if not re.fullmatch(changed, column)]
    if name.endswith("results.csv") and "system" in then:
        # Systems are listed by their adjusted scores.
        order = ["condition", "criterion", "system"]
        now, then = (each.sort_values(order, ignore_index=True) for each in (now, then))
    pd.testing.assert_frame_equal(now[kept], then[kept], rtol=1e-7, obj=name)


def holds(now, then):
    """Whether `now` has all that `then` has. It may have more."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def screens_of(release):
    """As 0.1.0 stored them, with a copy of every text in each trial."""
    with zipfile.ZipFile(release / "backup.zip") as backup:
        columns = json.loads(backup.read("manifest.json"))["tables"]["judging_trial"]["columns"]
        lines = backup.read("tables/judging_trial.jsonl").splitlines()
    rows = (dict(zip(columns, json.loads(line), strict=True)) for line in lines)
    return {str(row["id"]): [row["items"], row["context"], row["secret"]] for row in rows}


def assert_opens_whole(installation: Installation, release, out):
    command = [sys.executable, "-m", "tests.upgrade.exporting", out]
    done = subprocess.run(
        command, cwd=HERE.parents[1], env=installation.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    if release.name == "0.1.0":
        assert json.loads((out / "screens.json").read_bytes()) == screens_of(release)
    protocols = set()
    with zipfile.ZipFile(release / "exports.zip") as expected:
        for name in expected.namelist():
            then, now = expected.read(name), (out / name).read_bytes()
            if release.name == "0.1.0" and name.endswith("comparisons.csv"):
                assert set(table(now).columns) >= set(table(then).columns), name
                assert pairs(table(now)) >= pairs(table(then)), name
            elif name.endswith(".csv"):
                assert_same_table(table(now), table(then), name, release)
            elif name.endswith(".jsonl"):
                assert holds(*(list(map(json.loads, each.splitlines())) for each in (now, then)))
            else:
                described = json.loads(then)
                protocols.add(described["protocol"])
                if (
                    release.name == "0.1.0"
                    and described["state"] == "open"
                    and described["controls"]
                ):
                    described["controls"].pop("practice")
                assert holds(json.loads(now), described), name
    assert set(done.stdout.splitlines()) == {f"{protocol} saved" for protocol in protocols}
    return protocols


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_database_opens(release, tmp_path):
    installation = Installation(tmp_path)
    with contextlib.closing(sqlite3.connect(tmp_path / "hantei.sqlite3")) as database:
        dump = gzip.decompress((release / "database.sql.gz").read_bytes())
        database.executescript(dump.decode())
    protocols = assert_opens_whole(installation, release, tmp_path / "out")
    assert protocols <= set(all_protocols())
    assert len(protocols) >= 13


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_backup_restores_into_postgresql(release, empty, tmp_path):  # noqa: F811
    installation = empty("postgres")
    installation.run("restore", release / "backup.zip")
    assert_opens_whole(installation, release, tmp_path / "out")
