"""An id says who someone claims to be. Only a session or a cookie shows it."""

import pytest

from judging.models.crowd import Arrival
from judging.services.crowd.describing import describe_recruitment
from judging.services.crowd.visitors import arrivals_with_id
from judging.services.studies import participants
from tests.crowd import ANY_ID, CODES, PROLIFIC, Visitor
from tests.factories import Judge, make_study

pytestmark = pytest.mark.django_db

MTURK = {"platform": "mturk", **CODES}
PID = "5f8d0d55b54764421b7156c3"


def crowd(recruitment=PROLIFIC, **more):
    return make_study("ranking", participants=2, recruitment=recruitment | more)


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim", [{}, {"STUDY_ID": "s1"}, {"SESSION_ID": "guess"}, {"SESSION_ID": ""}]
)
def test_an_id_alone_leads_to_no_link_code_or_parameter(claim):
    study = crowd(consent="Agree?")
    judge = Visitor(study, "ann", STUDY_ID="s1", SESSION_ID="her-session").start().finish()
    stranger, hers = Visitor(study, "bo"), Arrival.objects.values().get()
    stranger.start()
    posted = {f"parameter-{name}": value for name, value in claim.items()}
    replies = [Visitor(study, "ann", client=stranger.client, **claim).response] + [
        stranger.press(step, platform_id=hers["platform_id"], **posted).response
        for step in ("agree", "decline", "reconsider", "resume")
    ]
    for reply in replies:
        assert (reply.status_code, "message the organizer" in reply.text) == (403, True)
        assert not any(s in reply.text for s in (judge.participant.token, "C0DE", "her-session"))
    assert Arrival.objects.values().first() == hers


@pytest.mark.parametrize(
    ("recruitment", "query"),
    [
        (PROLIFIC, {"PROLIFIC_PID": PID, "SESSION_ID": "{{%SESSION_ID%}}"}),
        (MTURK, {"workerId": "A1B2C3", "assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}),
        (MTURK, {"workerId": "A1B2C3", "assignmentId": "${assignmentId}", "hitId": "3X"}),
    ],
)
def test_what_every_worker_is_sent_shows_nothing(recruitment, query):
    study = crowd(recruitment)
    Visitor(study, **query).start()
    assert Visitor(study, **query).response.status_code == 403


def test_a_session_resumes_anywhere_and_a_cookie_serves_two_people_in_one_browser():
    study = crowd(ANY_ID)
    ann = Visitor(study, "ann", STUDY_ID="s1", SESSION_ID="x1", other="ignored")
    first = ann.start().participant
    second = Visitor(study, "bo", client=ann.client).start().participant
    assert first != second
    assert Visitor(study, " ａｎｎ", SESSION_ID="x1").participant == first
    assert [Visitor(study, n, client=ann.client).participant for n in ("ann", "bo")] == [
        first,
        second,
    ]
    assert first.arrival.parameters == {"STUDY_ID": "s1", "SESSION_ID": "x1"}


def test_a_press_whose_reply_was_lost_can_be_made_again():
    ann = Visitor(crowd(), "ann")
    first = ann.start().participant
    ann.client.cookies.clear()
    assert ann.press("agree").participant == first
    assert ann.look().participant == first


def test_a_returning_workers_new_parameters_are_kept():
    study = crowd(ANY_ID, completion_url="https://platform.example/?c={code}&s={SESSION_ID}")
    ann = Visitor(study, "ann", STUDY_ID="s1", SESSION_ID="old")
    judge = ann.start()
    Visitor(study, "ann", client=ann.client, SESSION_ID="new")
    assert Arrival.objects.get().parameters == {"STUDY_ID": "s1", "SESSION_ID": "new"}
    assert "c=C0DEDONE&amp;s=new" in judge.finish().html


def test_a_refusal_under_an_id_neither_shows_its_session_nor_opens_its_later_work():
    study = crowd(consent="Agree?")
    Visitor(study, "ann", SESSION_ID="her-session").press("decline")
    stranger = Visitor(study, "ann")
    assert "her-session" not in stranger.html + stranger.press("decline").html

    forger = Visitor(study, "bo", SESSION_ID="forged").press("decline")
    Visitor(study, "bo").start()
    assert forger.press("agree").response.status_code == 403


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recruitment", "bad", "good"),
    [
        *((PROLIFIC, bad, PID) for bad in ("", "{{%PROLIFIC_PID%}}", "test", PID[1:], "z" * 24)),
        *((MTURK, bad, "A2QX7B0C9LM4ZT") for bad in ("W1", "A", "A1-2", "A" * 65)),
        *((ANY_ID, bad, "typed") for bad in ("x" * 101, "a\0b", "a\nb", "{id}")),
    ],
)
def test_an_id_of_the_wrong_form_takes_no_row_and_is_asked_for(recruitment, bad, good):
    visitor = Visitor(crowd(recruitment), PROLIFIC_PID=bad, workerId=bad)
    assert 'id="platform-id"' in visitor.html
    assert visitor.press("agree", platform_id=bad).response.status_code == 422
    assert not Arrival.objects.exists()
    assert visitor.start(platform_id=good).participant.arrival.platform_id == good


@pytest.mark.parametrize("name", ["W1", "Émile"])
def test_letter_case_makes_no_second_person(name):
    study = crowd(ANY_ID)
    first = Visitor(study, name)
    participant = first.start().participant
    assert Visitor(study, name.lower(), client=first.client).participant == participant
    assert Visitor(study, name.lower()).response.status_code == 403
    assert arrivals_with_id(study, name.lower()).get().platform_id == name


def test_those_stored_before_ids_were_checked_each_find_their_own_row():
    study = crowd()
    for judge, name in zip(study.participants.all(), ("W1", "w1"), strict=True):
        study.arrivals.create(participant=judge, platform_id=name, parameters={"SESSION_ID": name})
    back = [Visitor(study, PROLIFIC_PID=n, SESSION_ID=n).participant.key for n in ("w1", "W1")]
    assert back == ["P02", "P01"]
    for name in ("No", "no", "another"):
        study.arrivals.create(platform_id=name)
    assert describe_recruitment(study)["declined"] == 2


@pytest.mark.parametrize("is_replacement", [False, True])
def test_a_rows_link_is_made_when_it_is_taken(is_replacement):
    """So a backup holds no link that two people could be given."""
    study = make_study(participants=1, recruitment=PROLIFIC)
    row = study.participants.get()
    if is_replacement:
        row = participants.replace(Visitor(study, "ann").start().participant, "Careless")
    taken = Visitor(study, "bo").start().participant
    assert (taken, taken.token == row.token) == (row, False)
    assert Judge(row).show().outcome == "unknown"


def test_one_visitors_refusals_count_once_and_not_at_all_if_they_take_part():
    study = crowd({"crowd": True}, consent="Agree?")
    visitor = Visitor(study)
    other_tab = Visitor(study, client=visitor.client)
    visitor.press("decline").look().press("decline")
    other_tab.press("decline")
    assert describe_recruitment(study)["declined"] == 1
    judge = visitor.look().start()
    assert describe_recruitment(study)["declined"] == 0

    visitor.look().press("new").read_form().press("decline")
    assert judge.url in visitor.look().html
