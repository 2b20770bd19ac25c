import csv
import io
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.admin.pages import admin_url
from judging.models import Answer
from judging.models.crowd import Arrival
from judging.services.crowd.links import public_path
from tests.crowd import EVERYTHING, PROLIFIC, Visitor, fail, idle
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.usefixtures("organizer")


def posted(page):
    """What the page's form would send if nothing were touched."""
    form = page.context["form"]
    forms = [form]
    for questions in form.parts.values():
        forms += [questions.management_form, *questions]
    fields = [field for each in forms for field in each if field.value() is not None]
    return {
        field.html_name: "\r\n".join(value) if isinstance(value := field.value(), list) else value
        for field in fields
    }


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.mark.parametrize("settings", [{}, EVERYTHING])
def test_saving_the_form_untouched_changes_nothing(client, campaign, settings):
    draft = make_draft(campaign=campaign, recruitment=settings)
    address, before = admin_url("study_recruitment", draft.pk), draft.recruitment
    assert client.post(address, posted(client.get(address))).status_code == 302
    draft.refresh_from_db()
    assert draft.recruitment == before


def test_questions_are_added_checked_and_removed(client, campaign):
    draft = make_draft(campaign=campaign, recruitment={"feedback": ["Old?"]})
    address = admin_url("study_recruitment", draft.pk)
    page = client.get(address)
    for _ in range(2):
        page = client.post(address, posted(page) | {"add": "questionnaire", "consent": "A\r\nB"})
    data = posted(page) | {
        "questionnaire-0-question": "Age?",
        "questionnaire-0-type": "single",
        "questionnaire-0-choices": "Young",
        "feedback-0-DELETE": "on",
    }
    assert "Give 2 to 50 choices." in client.post(address, data).text
    client.post(address, data | {"questionnaire-0-choices": "Young\r\nOld"})
    draft.refresh_from_db()
    assert draft.recruitment == {
        "consent": "A\nB",
        "questionnaire": [{"question": "Age?", "type": "single", "choices": ["Young", "Old"]}],
    }


def test_a_broken_or_late_form_changes_nothing(client, campaign):
    draft, study = make_draft(campaign=campaign), make_study(campaign=campaign, key="open")
    for data in ({}, {"add": "feedback"}, {"add": "feedback", "feedback-TOTAL_FORMS": "-5"}):
        address = admin_url("study_recruitment", draft.pk)
        assert client.post(address, data | {"consent": "x"}).status_code == 200
    client.post(admin_url("study_recruitment", study.pk), {"consent": "x"})
    assert [each.recruitment for each in campaign.studies.all()] == [{}, {}]


@pytest.fixture
def crowd(campaign):
    """Someone who finished, failed, left, declined, and is at work."""
    settings = EVERYTHING | {"hourly_rate": 9}
    study = make_study("ranking", campaign, participants=4, judges_per_item=4, recruitment=settings)
    done, weak, gone, busy = (
        Visitor(study, name, SESSION_ID=f"s-{name}")
        .start()
        .post(step="questionnaire", q1=f"={name}", q3=["0", "2"])
        for name in ("done", "weak", "gone", "busy")
    )
    idle(gone.answer().participant, 61)
    Visitor(study, "no").press("decline")
    done.finish().post(step="feedback", q1="良い")
    fail(weak.answer().participant)
    busy.show()
    Answer._base_manager.update(browser_seconds=30, server_seconds=31)
    # Browser's time; none; more than the server saw; a screen that was left open overnight.
    times = [(100, 130), (None, 200), (9000, 302), (40_000, 40_001)]
    own = Answer._base_manager.filter(assignment__participant=done.participant)
    for position, (browser, server) in enumerate(times, 1):
        own.filter(assignment__position=position).update(
            browser_seconds=browser, server_seconds=server
        )
    return study


@pytest.mark.slow
def test_the_payment_table(client, crowd):
    rows = table(client.get(admin_url("study_payments_csv", crowd.pk)))
    columns = ("platform_id", "SESSION_ID", "outcome", "seconds_worked", "amount")
    # 100 + 200 + 302 + 3600 seconds at 9 an hour is 10.505, and 30 seconds is 0.075.
    assert [[row[name] for name in columns] for row in rows] == [
        ["done", "s-done", "finished", "4202.0", "10.51"],
        ["weak", "s-weak", "failed", "30.0", "0.08"],
        ["gone", "s-gone", "abandoned", "30.0", "0.08"],
        ["busy", "s-busy", "working", "0.0", "0.0"],
        ["no", "", "declined", "0.0", "0.0"],
    ]
    page = client.get(admin_url("study_recruitment", crowd.pk, rate="18"))
    assert page.context["amount"] == Decimal("21.01") + 2 * Decimal("0.15")
    download = admin_url("study_payments_csv", crowd.pk, rate="18")
    assert table(client.get(download))[0]["amount"] == "21.01"
    assert "greater than or equal to 0" in client.get(download[:-2] + "-1", follow=True).text
    for rate in ("", "nan", "-1", "1e999"):
        assert not client.get(admin_url("study_recruitment", crowd.pk, rate=rate)).context[
            "has_rate"
        ]


@pytest.mark.slow
def test_replies_have_their_own_download(client, crowd):
    first, second, *_others = table(client.get(admin_url("study_replies_csv", crowd.pk)))
    assert first.pop("consented_at")
    assert first == {
        "participant": "P01",
        "platform_id": "done",
        "questionnaire: Your first language?": "'=done",
        "questionnaire: Do you translate?": "",
        "questionnaire: What do you read?": "News|Poems",
        "feedback: Any comments?": "良い",
    }
    assert second["feedback: Any comments?"] == ""


@pytest.mark.slow
def test_the_dashboard_asks_for_nothing_that_a_crowd_does_by_itself(client, crowd):
    page = client.get(admin_url("study_change", crowd.pk))
    progress = page.context["progress"]
    assert [each.status for each in progress.judges] == [
        "finished",
        "failed",
        "abandoned",
        "working",
    ]
    assert progress.waiting == 2
    assert not page.context["flagged"]
    Visitor(crowd, "new").start()
    assert "By the study’s rules" in client.get(admin_url("study_log", crowd.pk)).text


def test_a_personal_link_that_was_declined_leaves_a_gap(client, campaign):
    study = make_study(campaign=campaign, recruitment={"consent": "Agree?"})
    Judge(study.participants.first()).post(step="decline")
    [flagged] = client.get(admin_url("study_change", study.pk)).context["flagged"]
    assert flagged.status == "declined"
    [row] = table(client.get(admin_url("study_payments_csv", study.pk)))
    assert (row["participant"], row["outcome"], row["amount"]) == ("P01", "declined", "")


def test_a_crowd_has_one_link_which_can_be_reissued(client, campaign):
    study = make_study(campaign=campaign, recruitment=PROLIFIC)
    old = public_path(study)
    for name in ("links", "link_sheet", "links_csv", "recruitment"):
        text = client.get(admin_url(f"study_{name}", study.pk)).text
        assert old + "?PROLIFIC_PID={{%PROLIFIC_PID%}}" in text
        assert "/judge/" not in text
    client.post(admin_url("study_reissue_public", study.pk))
    assert client.get(old).status_code == 404
    assert client.get(public_path(study)).status_code == 200
    assert study.events.last().action == "reissued_public"


@pytest.mark.slow
def test_finding_and_erasing_by_platform_id(client, campaign, crowd):
    find = admin_url("study_find_person", crowd.pk)
    assert "Nobody with this id" in client.post(find, {"platform_id": "don"}).text
    arrival = Arrival.objects.get(platform_id="done")
    found = client.post(find, {"platform_id": " DONE "}).url
    assert "done" not in found
    assert arrival.participant.token in client.get(found).text
    declined = client.post(find, {"platform_id": "no"}, follow=True)
    assert "<code>no</code>" in declined.text
    confirm = admin_url("study_erase_arrival", crowd.pk, arrival.pk)
    other = make_study(campaign=campaign, key="other")
    hidden = make_study(campaign=make_campaign("hidden"), recruitment=PROLIFIC)
    theirs = Visitor(hidden, "theirs").start().participant.arrival
    for study, person in [(other, arrival), (hidden, theirs), (crowd, theirs)]:
        assert client.post(admin_url("study_erase_arrival", study.pk, person.pk)).status_code == 404
    client.post(confirm)
    assert not Arrival.objects.filter(platform_id="done").exists()
    assert crowd.events.last().organizer.username == "mine"


@pytest.mark.slow
def test_the_page_costs_no_query_for_each_person(client, crowd):
    counts = []
    for name in ("one", "two"):
        Visitor(crowd, name).start()
        with CaptureQueriesContext(connection) as queries:
            client.get(admin_url("study_recruitment", crowd.pk))
        counts.append(len(queries))
    assert counts[0] == counts[1]
