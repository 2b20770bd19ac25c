import csv
import os
import subprocess
import sys
from itertools import product

import pytest
from django.core.management import CommandError


def test_prints_the_plan_counting_from_one_and_the_audit_beside_it(hantei):
    result = hantei("design", "--topics", 12, "--systems", 12)
    header, *lines = csv.reader(result.out.splitlines())
    rows = [tuple(map(int, line)) for line in lines]
    every_pair = list(product(range(1, 13), repeat=2))
    assert header == ["group", "position", "topic", "system"]
    assert [row[:2] for row in rows] == every_pair
    assert sorted(row[2:] for row in rows) == every_pair
    assert [line.split(":")[0] for line in result.err.splitlines()] == ["Holds"] * 10


def test_topics_are_positions_and_systems_are_groups(hantei):
    lines = hantei("design", "--topics", 8, "--systems", 4).out.splitlines()
    assert len(lines) == 33
    assert lines[-1].startswith("4,8,")


def test_says_what_a_shape_cannot_have(hantei):
    remarks = hantei("design", "--topics", 6, "--systems", 6).err
    assert "Does not hold, and is not promised for this shape: Each topic is in each" in remarks
    assert "Fails" not in remarks


def test_the_seed_is_1_unless_given(hantei):
    shape = ("design", "--topics", 5, "--systems", 5)
    assert hantei(*shape).out == hantei(*shape, "--seed", 1).out != hantei(*shape, "--seed", 2).out


@pytest.mark.parametrize(
    ("topics", "systems", "message"),
    [(0, 0, "2 problems"), (10**9, 12, "the limit is"), ("many", 3, "invalid int value")],
)
def test_bad_numbers_get_a_plain_message(hantei, topics, systems, message):
    with pytest.raises(CommandError, match=message):
        hantei("design", "--topics", topics, "--systems", systems)


@pytest.mark.slow
def test_creates_no_database(pytestconfig, tmp_path):
    command = [pytestconfig.rootpath / "manage.py", "design", "--topics", "1", "--systems", "1"]
    printed = subprocess.check_output(
        [sys.executable, *command],
        cwd=tmp_path,
        env=os.environ | {"HANTEI_DATA": str(tmp_path / "data")},
    )
    assert printed == b"group,position,topic,system\n1,1,1,1\n"
    assert list(tmp_path.iterdir()) == []
