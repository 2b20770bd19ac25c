import pytest

from judging.services.results.completion import Completion, completion_of, is_complete
from judging.services.results.describing import describe_study
from judging.services.studies import participants
from metrics.report import study as described
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


def finished_study():
    """Two judges have each ranked both documents."""
    study = make_study("ranking", make_campaign(documents=2), participants=2, judges_per_item=2)
    for participant in study.participants.all():
        Judge(participant).finish()
    return study


def verdicts(study):
    description = describe_study(study)
    stored_by_0_1_0 = {key: value for key, value in description.items() if key != "complete"}
    return {is_complete(study), description["complete"], described.is_complete(stored_by_0_1_0)}


def test_an_exclusion_leaves_a_study_incomplete_until_it_is_undone_or_made_good():
    study = finished_study()
    judge = study.participants.first()
    assert verdicts(study) == {True}
    participants.exclude(judge, "Careless")
    assert completion_of(study) == Completion(rows=2, done=1, gaps=1, answered=2, total=4)
    assert verdicts(study) == {False}
    participants.readmit(judge, "A mistake")
    assert verdicts(study) == {True}
    newcomer = participants.replace(judge, "Careless after all")
    assert completion_of(study) == Completion(rows=2, done=1, gaps=0, answered=2, total=4)
    assert verdicts(study) == {False}
    Judge(newcomer).finish()
    assert verdicts(study) == {True}


def test_an_excluded_block_is_a_gap_that_readmitting_the_judge_does_not_fill():
    study = finished_study()
    judge = study.participants.first()
    participants.exclude(judge, "Interrupted", block=1)
    participants.exclude(judge, "Careless")
    participants.readmit(judge, "A mistake")
    assert (completion_of(study).gaps, verdicts(study)) == (1, {False})
    participants.readmit(judge, "It was brief", block=1)
    assert verdicts(study) == {True}


def test_a_revoked_link_is_a_gap_only_before_the_end():
    study = make_study("ranking", make_campaign(documents=2), participants=2, judges_per_item=2)
    first, second = study.participants.all()
    Judge(first).finish()
    for judge in (first, second):
        participants.revoke_link(judge)
    assert completion_of(study) == Completion(rows=2, done=1, gaps=1, answered=2, total=4)


def test_a_draft_is_not_complete():
    assert not is_complete(make_draft())
