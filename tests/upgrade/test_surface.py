import re
from pathlib import Path

import pytest

from tests.upgrade.surface import breaks, own_commands, surface

ROOT = Path(__file__).parents[2]
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_no_public_name_of_a_release_is_gone(release):
    released = (release / "surface.txt").read_text(encoding="utf-8").splitlines()
    assert "command score --language" in released
    assert breaks(released, surface()) == []


def test_a_lost_name_and_a_new_demand_are_breaks_and_an_addition_is_not():
    released = ["command a", "command a --x", "command a --y", "command a needs --y"]
    current = ["command a", "command a --y", "command a needs --z", "command b needs --z"]
    assert breaks(released, current) == ["gone: command a --x", "new: command a needs --z"]


def test_the_manual_lists_every_command_and_setting():
    page = (ROOT / "docs" / "interface.md").read_text(encoding="utf-8")
    settings = re.findall(r'env\.\w+\("(\w+)"', (ROOT / "evalsite" / "settings.py").read_text())
    assert "HANTEI_URL" in settings
    assert [name for name in [*own_commands(), *settings] if f"`{name}" not in page] == []
