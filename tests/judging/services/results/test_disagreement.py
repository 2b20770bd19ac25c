from itertools import combinations

import pytest

from judging.protocols.base import Observation
from judging.services.results import disagreement
from judging.services.results.browsing import find_trials
from judging.services.results.disagreement import disagreements
from judging.services.results.tables import answers_table
from judging.services.studies import participants
from judging.services.studies.dry_runs import simulate_study
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


def levels(study):
    documents = dict(study.trials.values_list("pk", "document"))
    return [(documents[pk], level) for pk, level in disagreements(study).levels.items()]


def prefer(participant, systems_by_document, position=""):
    judge = Judge(participant).show(position)
    while "assignment" in judge.fields:
        trial = judge.assignment.trial.planned()
        left = trial.arranged(judge.assignment.order)[0].system
        better = systems_by_document[trial.document]
        choice = "tie" if better == "=" else "left" if better == left else "right"
        judge.answer(**{"choice-0": choice})


@pytest.fixture
def study():
    campaign = make_campaign(documents=3, systems=["a", "b"])
    study = make_study(campaign=campaign, size=2, judges_per_item=3, criteria=["content"])
    for judge, (d2, d3) in zip(study.participants.all(), ["aa", "aa", "=b"], strict=True):
        prefer(judge, {"d1": "a", "d2": d2, "d3": d3})
    return study


def test_the_largest_disagreement_comes_first(study):
    # On d3 two of three pairs differ on both outputs; on d2, on one of them.
    assert levels(study) == [("d3", pytest.approx(2 / 3)), ("d2", pytest.approx(1 / 3)), ("d1", 0)]


def test_only_the_latest_revision_counts(study):
    levels(study)
    last = study.participants.last()
    position = last.assignments.get(trial__document="d3").position
    prefer(last, {"d1": "a", "d2": "=", "d3": "a"}, position)
    assert levels(study) == [("d2", pytest.approx(1 / 3)), ("d1", 0), ("d3", 0)]


def test_excluded_answers_do_not_count_but_can_be_found(study):
    first, second, third = study.participants.all()
    participants.exclude(third, "Noise", block=1)
    assert [level for _document, level in levels(study)] == [0, 0, 0]
    participants.exclude(second, "Noise")
    assert [level for _document, level in levels(study)] == [None] * 3
    participants.exclude(first, "Noise")
    assert levels(study) == []
    assert len(find_trials(study, [], judge=third)) == 3


def test_values_that_are_not_numbers_are_the_same_or_different(study, monkeypatch):
    def observations(payload, version):
        for place, rank in enumerate(payload["ranks"]["content"]):
            yield Observation(place, "spans", [{"severity": rank}])

    monkeypatch.setattr(study.protocol_spec, "observations", observations)
    assert levels(study)[0] == ("d3", pytest.approx(2 / 3))


@pytest.mark.parametrize("seed", [1, 2])
def test_levels_equal_a_recount_from_the_export(seed):
    study = simulate_study(make_draft(participants=5, judges_per_item=4, size=3, ties=True), seed)
    table = answers_table(study)
    gaps = table.groupby(["trial", "system", "criterion"])["value"].agg(
        lambda ranks: sum(abs(a - b) for a, b in combinations(ranks, 2)) / 6
    )
    expected = (gaps / 2).groupby("trial").mean().to_dict()
    numbers = dict(study.trials.values_list("pk", "number"))
    found = {numbers[pk]: level for pk, level in disagreements(study).levels.items()}
    assert found == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["001", "1", "true", "null", 'a "b"', "要約"])
def test_trials_are_found_by_any_systems_key(system):
    campaign = make_campaign(documents=1, systems=["001", "1", "true", "null", 'a "b"', "要約"])
    study = simulate_study(make_draft(campaign=campaign, size=2))
    expected = [each.pk for each in study.trials.all() if system in each.planned().systems]
    assert len(expected) == 1
    assert find_trials(study, disagreements(study).levels, system=system) == expected


def test_only_a_very_large_study_is_judged_by_some_of_each_group(monkeypatch):
    monkeypatch.setattr(disagreement, "JUDGES_A_GROUP", 2)
    monkeypatch.setattr(disagreement, "MOST_ANSWERS", 2)
    study = make_study("relevance", make_campaign(documents=1, topics=1, systems=["a"]))
    first, second, third = study.participants.all()
    Judge(first).finish(relevant=1)
    Judge(third).finish(relevant=0)
    assert (levels(study), disagreements(study).is_sampled) == ([("d1", 1)], False)
    Judge(second).finish(relevant=1)
    assert (levels(study), disagreements(study).is_sampled) == ([("d1", 0)], True)
