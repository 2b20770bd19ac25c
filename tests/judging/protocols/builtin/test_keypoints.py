import pytest

from judging.models import KeyPoint
from judging.services.results.tables import answers_table
from judging.services.studies.drafts import draft_study
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.examples import keypoints
from tests.factories import Judge, make_campaign, make_study

pytestmark = pytest.mark.django_db


def test_marks_reach_the_table_in_the_order_of_the_tree_as_it_was_at_opening():
    study = make_study("keypoints")
    KeyPoint.objects.update(weight=9, text="Changed.")
    judge = Judge(study.participants.first())
    judge.answer(**{"point-1": "absent", "point-2": "partly", "point-3": "present"})
    columns = ["point", "level", "weight", "value", "sentences", "points"]
    assert answers_table(study)[columns].to_numpy().tolist() == [
        ["whole", 1, 3, 0, 2, 3],
        ["start", 2, 2, 0.5, 2, 3],
        ["end", 1, 1, 1, 2, 3],
    ]
    assert 'name="point-2" value="partly" data-shortcut="2" required checked' in judge.show(1).html


def test_a_study_takes_the_documents_that_have_points():
    campaign = make_campaign()

    def planned(**settings):
        return plan_of(draft_study(campaign, "points", {"protocol": "keypoints", **settings})[0])

    with pytest.raises(InputError, match="Import a keypoints table"):
        planned()
    keypoints.prepare(campaign)
    KeyPoint.objects.filter(document__key__in=["d1", "d3"]).delete()
    trials = planned(sample=2).trials
    assert {trial.document for trial in trials} == {"d2", "d4"}
    assert "source" not in trials[0].context
    with pytest.raises(InputError, match="no key points: d3"):
        planned(documents=["d2", "d3"])
