from datetime import timedelta

import pytest
from django.utils import timezone

from judging.models.crowd import Uptime
from judging.services.crowd.uptime import beat, uptime_before
from judging.services.studies.freezing import close_study
from tests.crowd import PROLIFIC, Visitor, idle
from tests.factories import make_study

pytestmark = pytest.mark.django_db


def were_up(now, *spans):
    """Each span is in minutes before now."""
    for start, end in spans:
        Uptime.objects.create(
            started_at=now - timedelta(minutes=start), seen_at=now - timedelta(minutes=end)
        )


@pytest.mark.parametrize(
    ("spans", "minutes"),
    [
        ([], 60),
        ([(500, 0.1)], 60),
        # 10 minutes since the outage, and 50 before it.
        ([(500, 130), (10, 0)], 180),
        # The server has only just come back, and has not yet said so.
        ([(500, 130)], 190),
        ([(500, 300), (200, 170), (10, 0)], 320),
        # Two servers' time is not counted twice.
        ([(500, 130), (10, 0), (10, 5), (9, 0.1)], 180),
        ([(59, 0)], None),
    ],
)
def test_an_hour_of_uptime(spans, minutes):
    now = timezone.now()
    were_up(now, *spans)
    assert uptime_before(now, timedelta(hours=1)) == (minutes and now - timedelta(minutes=minutes))


@pytest.mark.parametrize(("idle_minutes", "is_kept"), [(179, True), (181, False)])
def test_an_outage_is_not_idleness_but_the_time_around_it_is(idle_minutes, is_kept):
    study = make_study(participants=1, recruitment=PROLIFIC)
    idle(Visitor(study, "ann").start().answer().participant, idle_minutes)
    were_up(timezone.now(), (500, 130), (10, 0))
    assert ("This study is full" in Visitor(study, "bo").html) == is_kept


def test_the_first_server_to_keep_the_record_starts_everyones_time_anew():
    study = make_study(participants=1, recruitment=PROLIFIC)
    idle(Visitor(study, "ann").start().answer().participant, 10_000)
    beat()
    assert "This study is full" in Visitor(study, "bo").html


def test_beats_extend_a_span_until_a_silence_and_only_while_a_crowd_is_open():
    study = make_study(recruitment=PROLIFIC)
    were_up(timezone.now(), (9, 1))
    beat()
    beat()
    before, since = Uptime.objects.order_by("pk")
    assert before.seen_at < since.started_at < since.seen_at
    close_study(study)
    make_study(campaign=study.campaign, key="personal")
    beat()
    assert Uptime.objects.latest("seen_at").seen_at == since.seen_at
