import pytest

from judging.design import audit_groups, balanced_plan
from metrics.errors import InputError

RULES = {
    "groups",
    "topics_once",
    "systems_evenly",
    "pairs_once",
    "system_positions_near",
    "topic_positions_near",
}


def audit(text):
    """Audits a plan written as rows of cells, each a topic's digit and a system's letter."""
    rows = [[tuple(cell) for cell in row.split()] for row in text.split("/")]
    return {check.name: check for check in audit_groups(rows)}


def failing(text):
    return {name for name, check in audit(text).items() if not check.holds}


def test_a_graeco_latin_square_lacks_only_carry_over():
    assert failing("1a 2b 3c / 3b 1c 2a / 2c 3a 1b") == {"carry_over"}


def test_williams_square_has_carry_over():
    assert audit("1a 2b 3d 4c / 1b 2c 3a 4d / 1c 2d 3b 4a / 1d 2a 3c 4b")["carry_over"].holds


@pytest.mark.parametrize(
    ("name", "plan", "detail"),
    [
        ("groups", "1a 2b 3c / 3b 1c 2a", "Groups: 2. Systems: 3."),
        ("topics_once", "1a 1b / 2b 2a", "Counts run from 0 to 2."),
        ("topics_once", "1a 2b / 1b", "Counts run from 0 to 1."),
        ("systems_evenly", "1a 2a / 2b 1b", "Counts run from 0 to 2."),
        ("pairs_once", "1a 2b / 2b 1a", "Counts run from 0 to 2."),
        ("system_positions_near", "1a 2b 3c / 2a 3b 1c / 3a 1b 2c", "Counts run from 0 to 3."),
        ("topic_positions_near", "1a 2b 3c / 1b 2c 3a / 1c 2a 3b", "Counts run from 0 to 3."),
        ("system_positions", "1a 2b / 2a 1b", "Counts run from 0 to 2."),
        ("topic_positions", "1a 2b / 1b 2a", "Counts run from 0 to 2."),
        ("carry_over", "1a 2b / 2a 1b", "Counts run from 0 to 2."),
        ("carry_over", "1a 2a / 2b 1a", "Counts run from 0 to 1."),
        ("connected", "1a 2b / 2a 1b / 1c 2d / 2c 1d", "Separate sets of systems: 2."),
    ],
)
def test_each_check_can_fail(name, plan, detail):
    check = audit(plan)[name]
    assert (check.holds, check.detail) == (False, detail)


def test_a_topic_that_misses_a_position_is_uneven_though_none_is_over_its_share():
    plan = "1a 2b 3c / 1b 3c 2d / 2c 1d 3a / 2d 3a 1b"
    assert not audit(plan)["topic_positions"].holds
    assert audit(plan)["topic_positions_near"].holds


@pytest.mark.parametrize(
    ("topics", "systems", "also_required"),
    [
        (12, 12, {"system_positions", "topic_positions", "carry_over"}),
        (7, 7, {"system_positions", "topic_positions"}),
        (24, 24, {"system_positions", "topic_positions"}),
        (2, 2, {"system_positions"}),
        (22, 22, {"system_positions"}),
        (25, 25, set()),
        (24, 12, set()),
        (1, 5, set()),
        (5, 1, set()),
    ],
)
def test_what_is_required_depends_on_the_shape_and_holds(topics, systems, also_required):
    checks = audit_groups(balanced_plan(topics, systems, 1))
    assert {check.name for check in checks if check.required} == RULES | also_required
    assert all(check.holds for check in checks if check.required)


def test_notices_two_swapped_blocks_in_the_full_plan():
    plan = balanced_plan(12, 12, 1)
    plan[4][2], plan[4][7] = plan[4][7], plan[4][2]
    broken = {check.name for check in audit_groups(plan) if not check.holds}
    assert broken == {"system_positions", "topic_positions", "carry_over"}


@pytest.mark.parametrize("rows", [[], [[], []]])
def test_refuses_an_empty_plan(rows):
    with pytest.raises(InputError, match="empty"):
        audit_groups(rows)
