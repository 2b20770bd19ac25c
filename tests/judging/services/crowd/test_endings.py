"""What a judge is told, and what the organizer and the methods say, when work ends early."""

from datetime import timedelta

import pytest
from django.utils import timezone

from judging.models import Study
from judging.services.crowd.erasing import erase_participant
from judging.services.crowd.people import people_of
from judging.services.results.describing import describe_study
from judging.services.results.monitoring import study_progress
from judging.services.studies import participants
from judging.services.studies.freezing import close_study
from metrics.errors import InputError
from metrics.report.study import replacements
from tests.crowd import PROLIFIC, Visitor, idle, prolific_id
from tests.factories import Judge, make_study

pytestmark = pytest.mark.django_db


def crowd(seats=1, **settings):
    return make_study(participants=seats, recruitment=PROLIFIC | {"consent": "Agree?"}, **settings)


def states(study):
    """In the payment table, and on the dashboard."""
    return people_of(study)[0].outcome, study_progress(study).judges[0].status


def test_a_replaced_judge_is_not_told_that_they_were_away():
    study = crowd()
    judge = Visitor(study, "ann").start().answer()
    free = participants.replace(judge.participant, "Careless")
    assert "The organizer has decided this" in judge.show().html
    assert "long time away" not in judge.html
    assert states(study) == ("replaced", "replaced")
    with pytest.raises(InputError, match="Nobody has taken"):
        participants.replace(free, "By mistake")


def test_a_revoked_judge_is_told_and_is_not_idle():
    study = crowd()
    ann = Visitor(study, "ann")
    judge = ann.start().answer()
    participants.revoke_link(judge.participant)
    idle(judge.participant, 61)
    assert "withdrawn your link" in judge.show().html
    assert states(study) == ("revoked", "revoked")
    assert "This study is full" in Visitor(study, "bo").html
    participants.reissue_link(judge.participant)
    assert states(study) == ("working", "working")
    assert judge.show().outcome == "unknown"
    assert Judge(ann.look().participant).answer().outcome == "saved"


def test_those_whom_closing_cuts_off_are_told_what_to_do_and_never_become_idle():
    study = crowd(2)
    busy, gone = (Visitor(study, name).start().answer() for name in ("ann", "bo"))
    close_study(study)
    Study.objects.update(closed_at=timezone.now() - timedelta(minutes=100))
    study.refresh_from_db()
    idle(busy.participant, 101)
    idle(gone.participant, 161)
    assert "Message the organizer on the platform about payment" in busy.show().html
    assert states(study) == ("cut_off", "cut_off")
    assert people_of(study)[1].outcome == "abandoned"


def test_a_closed_study_offers_no_consent_but_still_a_way_to_an_earned_code():
    study = crowd(2)
    ann, waiting = Visitor(study, "ann"), Visitor(study)
    judge = ann.start().finish()
    close_study(study)
    back = Visitor(study, client=ann.client)
    for html in (back.html, waiting.press("agree").html, waiting.press("reconsider").html):
        assert ("This study is closed" in html, "Agree?" in html) == (True, False)
    assert "Nobody with this id" in back.press("resume", platform_id="typo").html
    assert back.press("resume", platform_id=prolific_id("ann")).participant == judge.participant


def test_a_dismissed_judge_cannot_revise_and_the_reason_outlasts_their_row():
    study = crowd(controls={"min_seconds": 5, "dismiss": True})
    hasty = Visitor(study, "ann").start().answer(seconds=1)
    stale_tab = Judge(hasty.participant).show(1).filled(seed=1, seconds=9)
    hasty.show().finish(seconds=1)
    assert hasty.post(**stale_tab).outcome == "stale"
    Visitor(study, "bo").start()
    described = describe_study(study)
    assert [(e["reason"], e["by_rule"]) for e in described["exclusions"]] == [
        ("Median time too short", True)
    ]
    assert described["log"][-1]["reason"] == "Median time too short"


def test_an_erasure_is_not_a_replacement_and_does_not_hide_one():
    study = make_study(participants=1)
    first = Judge(study.participants.get()).answer().participant
    erase_participant(first)
    second = Judge(study.participants.last()).answer().participant
    described = describe_study(study)
    assert (replacements(described), described["recruitment"]["erased"]) == (0, 1)

    third = participants.replace(second, "Fell ill")
    assert replacements(describe_study(study)) == 0
    erase_participant(Judge(third).answer().participant)
    Judge(study.participants.last()).answer()
    assert replacements(describe_study(study)) == 1
