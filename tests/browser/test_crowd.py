import csv

import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.models import Answer
from judging.models.crowd import Arrival
from judging.services.crowd.links import public_path
from judging.services.studies.freezing import open_study
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import rank, save, wait_for_finish, wait_for_trial
from tests.crowd import Visitor, idle
from tests.factories import make_campaign, make_draft, make_organizer, make_study

pytestmark = pytest.mark.django_db(transaction=True)

PID = "5f3c9a1b2d4e6f708192a3b4"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_from_the_organizers_form_to_the_completion_code(new_page, assert_accessible):
    draft = make_draft("ranking", make_campaign(documents=2), participants=1)
    make_organizer("mine", draft.campaign)
    admin = new_page()
    sign_in(admin, "mine")
    admin.goto(admin_url("study_recruitment", draft.pk))
    admin.get_by_label("Consent form").fill("We keep your **answers**.")
    admin.get_by_label("Platform", exact=True).select_option("prolific")
    admin.get_by_label("Code for those who finish").fill("C0DEDONE")
    admin.locator("[name=add][value=questionnaire]").click()
    expect(admin.locator("[name=questionnaire-0-question]")).to_be_focused()
    admin.keyboard.type("What do you read?")
    admin.get_by_label("Kind of answer").select_option("multiple")
    admin.get_by_label("Choices, one on each line").fill("News\nPoems")
    admin.get_by_label("An answer is required").check()
    admin.locator("[name=add][value=feedback]").click()
    admin.locator("[name=feedback-0-question]").fill("Any comments?")
    assert_accessible(admin)
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("The draft is saved.")).to_be_visible()
    open_study(draft)
    admin.reload()
    link = admin.get_by_role("textbox", name="The public link").input_value()
    # Prolific fills these in. The test's server has a port of its own.
    for name, value in {"PROLIFIC_PID": PID, "STUDY_ID": "s1", "SESSION_ID": "x1"}.items():
        link = link.replace("{{%" + name + "%}}", value)
    link = link[link.index("/join/") :]

    page = new_page()
    page.goto(link)
    assert_accessible(page)
    page.get_by_role("button", name="I agree").dblclick()
    press(page, "Continue")
    expect(page.get_by_text("This field is required.")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Poems").check()
    press(page, "Continue")
    press(page, "Begin")
    for number in (1, 2):
        wait_for_trial(page, number)
        assert "C0DEDONE" not in page.content()
        rank(page, "1234", "4321")
        save(page)
        if number == 1:
            wait_for_trial(page, 2)
            page.goto(link)
    page.get_by_label("Any comments?").fill("Pleasant.")
    press(page, "Send and finish")
    wait_for_finish(page)
    expect(page.locator(".completion code")).to_have_text("C0DEDONE")
    expect(page.get_by_role("link", name="Return to Prolific")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=C0DEDONE"
    )
    assert_accessible(page)
    arrival = Arrival.objects.get()
    assert (arrival.questionnaire, arrival.feedback) == ([["Poems"]], ["Pleasant."])
    assert Answer.objects.count() == 2

    page.goto(link.replace(PID, "someone-else"))
    expect(page.get_by_role("heading")).to_have_text("This study is full")
    admin.reload()
    expect(admin.get_by_role("row", name=PID)).to_contain_text("Finished")
    assert_accessible(admin)
    admin.get_by_label("Hourly rate").fill("3600000")
    with admin.expect_download() as downloading:
        press(admin, "Download payments")
    [row] = csv.DictReader(downloading.value.path().read_text("utf-8-sig").splitlines())
    assert float(row["amount"]) == pytest.approx(1000 * float(row["seconds_worked"]))

    # In another browser the id is not enough, and the organizer sends the judge's own link.
    elsewhere = new_page()
    elsewhere.goto(link.replace("SESSION_ID=x1", ""))
    expect(elsewhere.get_by_role("heading")).to_have_text("This id has been used already")
    assert_accessible(elsewhere)
    admin.get_by_role("link", name="Find someone by id").click()
    admin.get_by_label("Platform id").fill(PID.upper())
    press(admin, "Find")
    own = admin.locator(".link input").input_value()
    elsewhere.goto(own[own.index("/judge/") :])
    expect(elsewhere.locator(".completion code")).to_have_text("C0DEDONE")


def test_without_javascript_a_cookie_leads_back_and_a_latecomer_is_told(new_page):
    recruitment = {"crowd": True, "questionnaire": ["Your first language?"]}
    study = make_study("ranking", participants=1, recruitment=recruitment)
    page = new_page(java_script_enabled=False)
    page.goto(public_path(study))
    press(page, "Take part")
    press(page, "Continue")
    page.goto(public_path(study))
    page.get_by_role("link", name="Yes, carry on").click()
    press(page, "Begin")
    rank(page, "1234", "4321")
    idle(study.participants.get(), 61)
    Visitor(study).start()
    save(page)
    expect(page.get_by_role("heading")).to_have_text("Your place has gone to someone else")
