"""The manual's example of a protocol, exactly as it is printed."""

import re
import sys
from pathlib import Path

import pytest

from judging import protocols
from tests.judging.protocols import test_contract as contract

PAGE = Path(__file__).parents[3] / "docs" / "own-protocol.md"


@pytest.fixture
def faithful(tmp_path, monkeypatch, settings):
    files = re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
    for name, content in files:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path / "templates"]}]
    folders = [*protocols.__path__, str(tmp_path / "judging" / "protocols")]
    monkeypatch.setattr(protocols, "__path__", folders)
    protocols.all_protocols.cache_clear()
    yield "faithful"
    sys.modules.pop("judging.protocols.faithful", None)
    protocols.all_protocols.cache_clear()


@pytest.mark.django_db
@pytest.mark.parametrize(
    "promise",
    [
        contract.test_the_stored_plan_is_the_one_that_the_draft_showed,
        contract.test_an_invalid_answer_is_refused_and_can_be_corrected,
        contract.test_no_page_reveals_a_system_a_grade_or_a_key,
        contract.test_markup_in_any_text_stays_text,
    ],
)
def test_it_keeps_the_contract(faithful, promise):
    promise(faithful)


@pytest.mark.django_db
def test_it_is_exported_and_analyzed(faithful, tmp_path):
    contract.test_the_export_has_every_planned_output_answered(faithful, tmp_path / "out")
