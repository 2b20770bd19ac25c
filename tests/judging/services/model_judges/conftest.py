import csv
import json
from types import SimpleNamespace

import pytest

from benchmarks.support.model_server import StandIn
from judging.model_judges import client
from tests.declared_files import assert_as_declared


@pytest.fixture
def server(monkeypatch):
    """The operator's one server, which wants its key."""
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
    with StandIn(key="sk-a-test-key-0123456789") as stand_in:
        monkeypatch.setenv("HANTEI_MODEL_URL", stand_in.url)
        monkeypatch.setenv("HANTEI_MODEL_KEY", stand_in.key)
        yield stand_in


@pytest.fixture
def exported(hantei, tmp_path):
    def export(study, *options, name="out"):
        folder = tmp_path / name
        said = hantei("export_study", study, "--out", folder, "--tables-only", *options).err
        assert_as_declared(folder)

        def rows(name):
            with (folder / f"{name}.csv").open(encoding="utf-8-sig") as file:
                return list(csv.DictReader(file))

        described = json.loads((folder / "study.json").read_text())
        return SimpleNamespace(folder=folder, rows=rows, said=said, study=described)

    return export
