"""What holds for the protocols that compare systems."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.formats.writing import csv_bytes, write_csv
from metrics.human import analyze, read_answers

pytestmark = pytest.mark.filterwarnings("error")
TABLES = {"relevance": "task_b", "ranking": "tsc_ranking", "rating": "ratings"}


@pytest.fixture(params=TABLES)
def study(request):
    return request.getfixturevalue(TABLES[request.param]), request.param


def files(analysis):
    return {name: csv_bytes(table) for name, table in analysis.tables().items()}


@pytest.mark.slow
def test_a_saved_and_shuffled_table_gives_the_same_bytes(study, tmp_path):
    answers, protocol = study
    answers = answers.assign(parent=None, seconds=np.random.default_rng(0).random(len(answers)))
    write_csv(answers.sample(frac=1, random_state=0), tmp_path / "answers.csv")
    direct = analyze(answers, protocol)
    saved = analyze(read_answers(tmp_path / "answers.csv", protocol), protocol)
    assert files(saved) == files(direct)
    assert (saved.notes, saved.facts) == (direct.notes, direct.facts)


@pytest.mark.slow
def test_an_empty_table_gives_the_headers_and_says_so(study):
    answers, protocol = study
    headers = {name: list(table) for name, table in analyze(*study).tables().items()}
    for nothing in (answers.head(0), pd.DataFrame(), answers.assign(excluded=1)):
        analysis = analyze(nothing, protocol)
        assert {name: list(table) for name, table in analysis.tables().items()} == headers
        assert all(table.empty for table in analysis.tables().values())
        assert "There are no answers to analyze, so the tables are empty." in analysis.notes


@pytest.mark.slow
def test_simulated_answers_are_marked_in_every_table(study):
    answers, protocol = study
    analysis = analyze(answers.assign(simulated=1), protocol)
    assert all(set(table.simulated) == {1} for table in analysis.tables().values())
    assert "simulated" in analysis.notes[0]
    assert set(analyze(answers, protocol).results.simulated) == {0}


@pytest.mark.slow
def test_only_the_latest_revision_counts(study):
    answers, protocol = study
    revised = pd.concat([answers.assign(revision=2), answers.head(4).assign(revision=1, value=1)])
    assert files(analyze(revised, protocol)) == files(analyze(answers, protocol))


@pytest.mark.slow
def test_the_callers_table_is_left_as_it_was(study):
    before = study[0].copy()
    analyze(*study)
    pd.testing.assert_frame_equal(study[0], before)


@pytest.mark.slow
def test_constant_answers_give_an_explained_blank(study):
    answers, protocol = study
    analysis = analyze(answers.assign(value=1), protocol)
    key = analysis.measures[0].key
    assert analysis.results[f"{key}_low"].isna().all()
    assert analysis.results[f"{key}_cluster"].isna().all()
    assert analysis.comparisons.query("measure == @key").p.isna().all()
    assert analysis.agreement.value.isna().all()
    assert any("do not vary" in note for note in analysis.notes)


def test_one_document_gives_an_explained_blank(study):
    answers, protocol = study
    unit = answers["topic" if protocol == "relevance" else "document"]
    analysis = analyze(answers[unit == unit[0]], protocol)
    assert analysis.comparisons.p.isna().all()
    assert set(analysis.results[f"{analysis.primary.key}_blank"]) == {"one_document"}
    assert analysis.facts["population"] == "these answers"
    assert any("single document" in note for note in analysis.notes)


@pytest.mark.slow
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 2**32 - 1))
def test_any_remnant_of_a_study_gets_numbers_or_reasons(study, seed):
    answers, protocol = study
    rng = np.random.default_rng(seed)
    for column in {"participant", "system", "topic", "trial", "document"}.intersection(answers):
        keys = answers[column].unique()
        mine = np.random.default_rng([seed, len(column)])
        answers = answers[answers[column].isin(mine.permutation(keys)[: mine.integers(1, 9)])]
    answers = answers.drop(columns="block_size", errors="ignore")
    for column, hole in (
        ("value", np.nan),
        ("seconds", np.nan),
        ("seconds", 0),
        ("length", np.nan),
    ):
        if column in answers:
            holes = rng.random(len(answers)) < rng.choice([0, 0, 0.05, 1])
            answers = answers.assign(**{column: answers[column].mask(holes, hole)})

    analysis = analyze(answers, protocol)
    results, pairs = analysis.results, analysis.comparisons
    for measure in analysis.measures:
        value, low, high = (results[measure.key + part] for part in ("", "_low", "_high"))
        explained = results[f"{measure.key}_blank"] != ""
        assert (((low <= value) & (value <= high)) != explained).all()
    assert (pairs.low.isna() == (pairs.blank != "")).all()
    assert (pairs.p.isna() | ((pairs.p <= pairs.p_adjusted) & (pairs.p_adjusted <= 1))).all()
    assert (analysis.agreement.value.isna() == (analysis.agreement.blank != "")).all()
    assert {*pairs.test, *pairs.population, *analysis.agreement.statistic} <= set(analysis.glossary)


def test_every_fault_is_named_at_once(task_b):
    answers = task_b.astype(object)
    answers.loc[0, "value"], answers.loc[1, "seconds"] = "maybe", -1
    answers.loc[2, "grade"], answers.loc[3, "system"] = "D", " "
    answers.loc[4, "length"], answers.loc[6] = 1e300, answers.loc[5]
    with pytest.raises(InputError) as raised:
        analyze(answers, "relevance")
    assert sorted((each.row, each.column) for each in raised.value.problems) == [
        *[(2, "value"), (3, "seconds"), (4, "grade"), (5, "system"), (6, "length"), (8, "")]
    ]


def test_a_missing_column_and_an_unknown_protocol_are_named(ratings):
    with pytest.raises(InputError, match="“trial” is missing"):
        analyze(ratings, "ranking")
    with pytest.raises(InputError, match="Did you mean “rating”"):
        analyze(ratings, "ratings")


def test_output_names_in_place_of_systems_are_refused(ratings):
    with pytest.raises(InputError, match="more than 300 systems"):
        analyze(pd.concat([ratings] * 3).assign(system=range(324)), "rating")


@pytest.mark.slow
def test_the_analysis_needs_no_django():
    code = "import sys, metrics.human.protocols.ranking; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
