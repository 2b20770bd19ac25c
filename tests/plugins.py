"""Packages with entry points, laid out as an installer leaves them."""

import shutil
import tomllib
from pathlib import Path

EXAMPLE = Path(__file__).parent / "plugin"


def install(site, name, version, entry_points, files=None):
    """`entry_points` is by group and then by name, and `files` by path. Gives `site`."""
    record = site / f"{name.replace('-', '_')}-{version}.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (record / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in entries.items())
            for group, entries in entry_points.items()
        )
    )
    for path, text in (files or {}).items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)
    return site


def install_example(site):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    shutil.copytree(EXAMPLE / "hantei_example", site / "hantei_example")
    return install(site, project["name"], project["version"], project["entry-points"])
