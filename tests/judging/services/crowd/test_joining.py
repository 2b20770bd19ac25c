import contextlib
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from judging.models import Answer, Assignment
from judging.models.crowd import Arrival
from judging.services.crowd.links import filling_order, reissue_public_link
from judging.services.results.tables import answers_table
from judging.services.studies import participants
from judging.services.studies.dry_runs import delete_study, simulate_study
from judging.services.studies.freezing import close_study, open_study
from judging.views.joining import join
from metrics.errors import InputError
from tests.crowd import ANY_ID, CODES, PROLIFIC, Visitor, idle, prolific_id
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


def crowd(seats=2, **recruitment):
    return make_study("ranking", participants=seats, recruitment=recruitment or PROLIFIC)


def row_of(participant):
    return list(participant.assignments.order_by("position").values_list("trial", "order"))


def test_fetching_the_link_takes_nothing():
    visitor = Visitor(crowd(), "ann")
    with CaptureQueriesContext(connection) as queries:
        response = visitor.look().response
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert not response.cookies
    assert "no-store" in response.headers["Cache-Control"]
    assert response.headers["Referrer-Policy"] == "no-referrer"
    assert "C0DE" not in response.text


def test_without_ids_a_cookie_offers_the_way_back_and_a_double_click_takes_one_row():
    study = crowd(3, crowd=True)
    ann = Visitor(study)
    judge = ann.start()
    assert ann.press("agree").participant == judge.participant
    reissue_public_link(study)
    assert ann.look().response.status_code == 404

    bo = Visitor(study, client=ann.client)
    assert f'href="{judge.url}"' in bo.html
    bo.press("new").read_form()
    assert bo.start().participant != judge.participant
    judge.client = bo.client
    judge.answer()
    assert Answer.objects.get().assignment.participant == judge.participant
    assert Arrival.objects.count() == 2


def test_declining_takes_no_row():
    study = crowd(1, consent="Do you agree?", **PROLIFIC)
    ann = Visitor(study, "ann").press("decline")
    assert "complete?cc=C0DENOPE" in ann.html
    assert "C0DENOPE" in Visitor(study, "ann", client=ann.client).html
    assert "Do you agree?" in ann.press("reconsider").html
    bo = Visitor(study, "bo").start().participant
    assert bo.arrival.consented_at
    assert "This study is full" in ann.press("agree").html
    assert Arrival.objects.get(platform_id=prolific_id("ann")).participant is None


def test_someone_without_an_id_who_thinks_again_is_counted_once():
    visitor = Visitor(crowd(crowd=True, consent="Do you agree?"))
    for step in ("decline", "reconsider"):
        visitor.press(step).read_form()
    assert visitor.start().participant == Arrival.objects.get().participant


def test_a_full_or_closed_study_says_so_but_still_gives_an_earned_code():
    study = crowd(1)
    waiting = Visitor(study, "bo")
    judge = Visitor(study, "ann", SESSION_ID="x1").start().finish()
    idle(judge.participant, 10_000)
    assert "This study is full" in waiting.press("agree").html
    assert "This study is full" in waiting.look().html
    close_study(study)
    assert "This study is closed" in waiting.look().html
    assert "C0DEDONE" in judge.client.get(Visitor(study, "ann", SESSION_ID="x1").response.url).text
    assert Arrival.objects.count() == 1


def test_a_free_rows_own_link_does_not_work():
    study = crowd()
    judge = Judge(study.participants.first())
    assert judge.client.get(judge.url).status_code == 404
    assert {judge.post(step=step).outcome for step in ("begin", "show", "agree")} == {"unknown"}
    with pytest.raises(InputError, match="Nobody has taken"):
        participants.exclude(judge.participant, "By mistake")
    [row] = participants.link_rows(study)
    assert row["link"] == participants.link_of(judge.participant) + (
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )


def test_an_abandoned_row_passes_on_whole_and_the_latecomer_is_told():
    study = crowd(1, abandon_minutes=30, **PROLIFIC)
    slow = Visitor(study, "ann", SESSION_ID="x1").start().answer()
    unsent = slow.filled()
    idle(slow.participant, 29)
    assert "This study is full" in Visitor(study, "bo").html
    idle(slow.participant, 31)
    newcomer = Visitor(study, "bo").start().finish().participant
    assert row_of(newcomer) == row_of(slow.participant)

    assert slow.post(**unsent).outcome == "late"
    back = slow.client.get(Visitor(study, "ann", SESSION_ID="x1").response.url)
    assert back.status_code == 410
    assert "a long time away" in back.text
    assert "C0DE" not in back.text
    with pytest.raises(InputError, match="taken over"):
        participants.readmit(slow.participant, "She asked")
    table = answers_table(study).drop_duplicates(["participant", "trial"])
    assert Counter(zip(table.participant, table.excluded, strict=True)) == {
        ("P01", 1): 1,
        ("P02", 0): 4,
    }


def test_coming_back_before_anyone_else_keeps_the_row():
    study = crowd(1)
    slow = Visitor(study, "ann").start().answer()
    idle(slow.participant, 61)
    waiting = Visitor(study, "bo")
    slow.show()
    assert "This study is full" in waiting.press("agree").html


def test_time_while_the_study_was_closed_is_not_held_against_anyone():
    study = crowd(1)
    idle(Visitor(study, "ann").start().answer().participant, 61)
    open_study(close_study(study))
    assert "This study is full" in Visitor(study, "bo").html


def test_the_row_of_someone_who_fails_the_practice_is_free_at_once_and_they_keep_their_code():
    item = {"topic": "t1", "texts": ["Off topic."], "expect": {"value": 0}, "explanation": "No."}
    controls = {"practice": [item], "pass_mark": 1}
    study = make_study("relevance", group_size=1, controls=controls, recruitment=PROLIFIC)
    weak = Visitor(study, "ann").start().answer(relevant=1)
    assert "complete?cc=C0DEFAIL" in weak.show().html
    assert Visitor(study, "bo").start().participant.replaces == weak.participant
    assert "complete?cc=C0DEFAIL" in weak.show().html


def test_readmitting_a_dismissed_judge_takes_their_row_off_offer():
    controls = {"min_seconds": 600, "dismiss": True}
    study = make_study(participants=1, controls=controls, recruitment=PROLIFIC)
    hasty = Visitor(study, "ann").start().finish()
    assert "C0DEFAIL" in hasty.html
    waiting = Visitor(study, "bo")
    participants.readmit(hasty.participant, "The texts are short")
    assert "This study is full" in waiting.press("agree").html
    assert "C0DEDONE" in hasty.show().html


@pytest.mark.slow
def test_groups_fill_evenly_and_an_emptied_group_comes_first():
    study = make_study("relevance", group_size=3, recruitment=PROLIFIC)
    taken = [Visitor(study, f"p{n}").start().participant for n in range(8)]
    assert [each.group for each in taken] == [1, 2, 3, 4, 1, 2, 3, 4]
    idle(taken[2], 61)
    assert Visitor(study, "next").start().participant.group == 3


def test_of_two_idle_judges_the_one_who_has_done_more_keeps_their_row():
    study = crowd()
    further, nearer = (Visitor(study, name).start() for name in ("ann", "bo"))
    further.answer()
    for judge in (further, nearer):
        idle(judge.participant, 61)
    assert Visitor(study, "cy").start().participant.replaces == nearer.participant


def test_half_of_a_panel_covers_every_item():
    settings = {"participants": 8, "judges_per_item": 2, "recruitment": PROLIFIC}
    study = make_study("ranking", make_campaign(documents=4), **settings)
    taken = [Visitor(study, f"p{n}").start().participant for n in range(4)]
    assert len({each.trial_id for each in Assignment.objects.filter(participant__in=taken)}) == 4


@given(st.dictionaries(st.integers(1, 20), st.lists(st.integers(0, 9), min_size=1, unique=True)))
def test_each_next_group_is_the_least_covered(trials):
    order = filling_order(trials)
    assert sorted(order) == sorted(trials)
    for index, group in enumerate(order):
        given_out = Counter(trial for earlier in order[:index] for trial in trials[earlier])
        loads = {g: sum(map(given_out.__getitem__, trials[g])) / len(trials[g]) for g in order}
        assert loads[group] == min(loads[later] for later in order[index:])


def test_another_platform_has_its_own_names():
    study = crowd(
        crowd=True,
        id_parameter="workerId",
        other_parameters=["hit"],
        completion_url="https://platform.example/done?c={code}&w={workerId}&h={hit}",
        **CODES,
    )
    judge = Visitor(study, workerId="A&B", hit="7/8").start().finish()
    assert 'href="https://platform.example/done?c=C0DEDONE&amp;w=A%26B&amp;h=7%2F8"' in judge.html


def test_a_crowds_study_can_be_simulated_and_deleted():
    draft = make_draft(recruitment=PROLIFIC | {"consent": "Agree?", "feedback": ["Well?"]})
    dry_run = simulate_study(draft)
    judge = dry_run.participants.first()
    assert "C0DE" not in Judge(judge).show().html
    for act in (participants.reissue_link, lambda judge: participants.replace(judge, "why")):
        with pytest.raises(InputError, match="dry run"):
            act(judge)
    delete_study(dry_run)
    delete_study(draft)
    assert not draft.campaign.studies.exists()


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_200_simultaneous_arrivals_never_share_a_row(rf):
    campaign = make_campaign(documents=2, topics=1)
    study = make_study("relevance", campaign, group_size=40, recruitment=ANY_ID)
    first = Visitor(study, "p0")

    def press(platform_id):
        """Past the test client, whose notes on each request cost more than the request."""
        request = rf.post(first.path, first.form | {"step": "agree", "platform_id": platform_id})
        return join(request, study.public_link.token)

    for n in range(20):
        press(f"gone{n}")
    for participant in study.participants.exclude(arrival=None):
        idle(participant, 61)
    # Twenty people click twice, so 180 want the 160 rows, of which some must first be passed on.
    ids = [f"p{n % 180}" for n in range(200)]
    start = threading.Barrier(len(ids))
    # PostgreSQL takes 100 connections unless it is told otherwise.
    connections = threading.Semaphore(50 if connection.vendor == "postgresql" else 200)

    def arrive(platform_id):
        start.wait()
        with connections:
            try:
                return press(platform_id)
            finally:
                connection.close()

    with ThreadPoolExecutor(len(ids)) as pool:
        replies = list(pool.map(arrive, ids))
    seated = {
        (platform_id, reply.url)
        for platform_id, reply in zip(ids, replies, strict=True)
        if "This study is full" not in reply.text
    }
    people, links = map(set, zip(*seated, strict=True))
    assert len(seated) == len(people) == len(links) == 160
    holders = study.participants.filter(replacement=None)
    assert links == {f"/judge/{each.token}/" for each in holders}
    assert Counter(each.group for each in holders) == dict.fromkeys([1, 2, 3, 4], 40)


def together(*acts):
    start = threading.Barrier(len(acts))

    def run(act):
        start.wait()
        with contextlib.closing(connection):
            return act()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_two_spellings_of_an_id_in_eight_browsers_at_once_take_one_row():
    study = make_study(participants=4, judges_per_item=4, recruitment=ANY_ID)
    visitors = [Visitor(study, name) for name in ("W1", "w1") * 4]
    together(*(partial(each.press, "agree") for each in visitors))
    assert Counter(each.response.status_code for each in visitors) == {303: 1, 403: 7}
    assert Arrival.objects.count() == 1


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_an_idle_judges_answer_and_a_newcomer_never_both_win():
    campaign = make_campaign(documents=2)
    for n in range(8):
        study = make_study("ranking", campaign, f"s{n}", participants=1, recruitment=ANY_ID)
        slow = Visitor(study, "ann").start().show()
        idle(slow.participant, 61)
        newcomer = Visitor(study, "bo")
        together(partial(slow.post, **slow.filled()), partial(newcomer.press, "agree"))
        assert (slow.outcome, newcomer.response.status_code) in [("saved", 200), ("late", 303)]
