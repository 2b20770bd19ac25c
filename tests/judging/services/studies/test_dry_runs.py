import json

import pandas as pd
import pytest

from judging.models import Answer, Output, Study
from judging.protocols.builtin.relevance import Relevance
from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table
from judging.services.studies.dry_runs import delete_study, simulate_study
from judging.services.studies.freezing import open_study
from metrics.errors import InputError
from tests.factories import Judge, make_draft, make_study

pytestmark = pytest.mark.django_db


def values(study):
    return answers_table(study)[["value", "seconds"]].to_numpy().tolist()


@pytest.mark.slow
def test_a_dry_run_leaves_the_study_alone_and_replaces_the_last_one():
    draft = make_draft("relevance")
    first, other, again = (values(simulate_study(draft, seed)) for seed in (1, 2, 1))
    assert first == again != other
    states = dict(Study.objects.values_list("key", "state"))
    assert states == {"relevance": "draft", "relevance-simulated": "closed"}
    assert Answer.objects.count() == 12 * 8


def test_a_dry_run_of_an_open_study_uses_its_frozen_texts():
    study = make_study()
    Output.objects.all().delete()
    assert simulate_study(study).fingerprint == study.fingerprint


def test_simulated_answers_are_validated(monkeypatch):
    monkeypatch.setattr(Relevance, "simulate", lambda *_: {"relevant": "maybe"})
    with pytest.raises(ValueError, match="invalid answer"):
        simulate_study(make_draft("relevance"))


@pytest.mark.slow
def test_a_dry_run_is_marked_everywhere(tmp_path):
    study = simulate_study(make_draft(judges_per_item=3))
    export_study(study, tmp_path, tables_only=True)
    for name in ("plan", "answers", "results", "comparisons", "agreement"):
        assert set(pd.read_csv(tmp_path / f"{name}.csv").simulated) == {1}
    assert json.loads((tmp_path / "study.json").read_text())["simulated"] is True
    judge = Judge(study.participants.first())
    assert "Simulated study" in judge.client.get(judge.url).text


def test_real_and_simulated_answers_never_mix():
    study = simulate_study(make_draft())
    with pytest.raises(InputError, match="takes no real answers"):
        open_study(study)
    with pytest.raises(InputError, match="dry run already"):
        simulate_study(study)


def test_a_study_that_has_opened_is_never_deleted():
    with pytest.raises(InputError, match="cannot be deleted"):
        delete_study(make_study())
