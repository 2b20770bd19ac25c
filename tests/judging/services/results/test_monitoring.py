from datetime import timedelta

import pytest
from django.utils import timezone

from judging.models import Answer
from judging.services.results.monitoring import Flag, Status, study_progress
from judging.services.studies import participants
from judging.services.studies.freezing import close_study
from tests.factories import make_campaign, make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    """Four judges in two groups, each with 200 trials."""
    campaign = make_campaign(documents=100, systems=["a", "b"])
    return make_study("relevance", campaign, group_size=2)


def work(judge, seconds, answers="0110010", *, hours=1, idle_hours=0):
    """The judge gives an answer for each of `seconds`, going round `answers`."""
    now, assignments = timezone.now(), judge.assignments.order_by("position")
    Answer.objects.bulk_create(
        Answer(
            assignment=assignment,
            revision=1,
            payload={"relevant": int(answers[number % len(answers)])},
            payload_version=1,
            browser_seconds=taken,
            server_seconds=99,
            received_at=now,
        )
        for number, (assignment, taken) in enumerate(zip(assignments, seconds, strict=False))
    )
    judge.answered, judge.started_at = len(seconds), now - timedelta(hours=hours)
    judge.last_answer_at = now - timedelta(hours=idle_hours)
    judge.save(update_fields=["answered", "started_at", "last_answer_at"])


def flags(study):
    return {each.participant.key: each.flags for each in study_progress(study).judges if each.flags}


def test_progress_by_judge_and_group(study):
    first, second, third, _fourth = study.participants.all()
    work(first, [10] * 200)
    work(second, [20] * 50, hours=2)
    work(third, [30] * 100, hours=3, idle_hours=1)
    progress = study_progress(study)
    assert [each.status for each in progress.judges] == [
        "finished",
        "working",
        "working",
        "waiting",
    ]
    assert [(each.answered, each.total) for each in progress.groups.values()] == [
        (250, 400),
        (100, 400),
    ]
    assert (progress.tally.finished, progress.active, progress.waiting) == (1, 1, 1)
    assert (progress.pace, progress.judges[1].seconds_left) == (20, 150 * 20)
    # A quarter in two hours leaves six.
    hours_left = (progress.expected_finish - timezone.now()) / timedelta(hours=1)
    assert hours_left == pytest.approx(6, abs=0.01)


def test_the_pace_is_that_of_all_the_work_not_of_the_latest(study):
    work(study.participants.first(), [12] * 120 + [3] * 80)
    assert study_progress(study).judges[0].work.pace == 12


def test_a_replaced_judges_row_counts_once(study):
    first, second, third, _fourth = study.participants.all()
    work(first, [0.1] * 30, "1", idle_hours=99)
    participants.replace(first, "Left")
    participants.revoke_link(second)
    participants.exclude(third, "Noise")
    progress = study_progress(study)
    assert (progress.tally.answered, progress.tally.total, progress.tally.judges) == (0, 800, 4)
    assert (progress.judges[0].status, flags(study)) == (Status.REPLACED, {})
    assert [each.participant for each in progress.judges if each.leaves_a_gap] == [second, third]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seconds", "is_fast"),
    [
        ([3.9] * 5, True),
        ([4.1] * 5, False),
        ([0.1] * 4, False),
        ([12] * 150 + [0.5] * 11, True),
        ([12] * 150 + [2] * 20, False),
    ],
)
def test_implausibly_fast(study, seconds, is_fast):
    first, *others = study.participants.all()
    for other in others:
        work(other, [12] * 10)
    work(first, seconds)
    assert flags(study) == ({"P01": [Flag.FAST]} if is_fast else {})


def test_under_a_second_is_fast_even_if_everyone_is(study):
    for judge in study.participants.all():
        work(judge, [0.9] * 5)
    assert len(flags(study)) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("others", "count", "is_flagged"),
    # 0.5 ** 10 and 0.75 ** 25 are the first powers below 0.001; 0.75 is (29 + 1) / (38 + 2).
    [
        ("", 9, False),
        ("", 10, True),
        ("0" * 29 + "1" * 9, 24, False),
        ("0" * 29 + "1" * 9, 25, True),
    ],
)
def test_one_answer_counts_once_chance_cannot_explain_it(study, others, count, is_flagged):
    first, second = study.participants.all()[:2]
    work(first, [9] * count, "0")
    work(second, [9] * len(others), others)
    assert flags(study) == ({"P01": [Flag.ONE_ANSWER]} if is_flagged else {})


def test_judges_with_one_answer_do_not_excuse_each_other(study):
    for judge in study.participants.all():
        work(judge, [9] * 20, "1")
    assert list(flags(study).values()) == [[Flag.ONE_ANSWER]] * 4


def test_only_an_unfinished_judge_of_an_open_study_stalls(study):
    first, second, third, _fourth = study.participants.all()
    work(first, [9] * 7, hours=30, idle_hours=25)
    work(second, [9] * 7, hours=30, idle_hours=23)
    work(third, [9] * 200, hours=30, idle_hours=25)
    assert flags(study) == {"P01": [Flag.STALLED]}
    assert flags(close_study(study)) == {}
