"""Practice and hidden checks, as a judge and an organizer meet them."""

import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.services.studies.freezing import open_study
from judging.services.studies.participants import current_exclusions
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import begin, save, wait_for_finish, wait_for_trial
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer

PHONE = {"width": 390, "height": 800}


@pytest.fixture
def draft(transactional_db):
    campaign = make_campaign(documents=4, systems=SYSTEMS[:2])
    settings = {"criteria": ["content"], "participants": 2, "judges_per_item": 2}
    return make_draft("pairwise", campaign, **settings)


def choose(page, side):
    page.locator(f"[name=choice-0][value={side}]").click()
    save(page)


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def set_up(page, draft, assert_accessible):
    sign_in(page, make_organizer("mine", draft.campaign).username)
    page.goto(admin_url("study_change", draft.pk))
    page.get_by_role("link", name="Practice and checks").click()
    page.get_by_role("link", name="Add a practice item").click()
    page.get_by_label("Document", exact=True).fill("d4")
    page.get_by_label("Output A", exact=True).fill("The story begins, goes on and ends.")
    page.get_by_label("Output B", exact=True).fill("It is about a cat.")
    page.get_by_label("Best output").first.select_option("A")
    page.get_by_label("Explanation").fill("The source has **no cat**.")
    assert_accessible(page)
    page.get_by_role("button", name="Save the draft").click()
    page.get_by_label("Pass mark").fill("1")
    page.get_by_label("Degraded copies").fill("1")
    page.get_by_label("Least share").fill("1")
    page.get_by_role("button", name="Save the draft").click()
    expect(page.get_by_text("A is best")).to_be_visible()
    assert_accessible(page)


def test_one_judge_fails_the_practice_and_another_a_check(new_page, draft, assert_accessible):
    admin = new_page()
    set_up(admin, draft, assert_accessible)
    study = open_study(draft)
    first, second = study.participants.all()

    phone = begin(new_page(viewport=PHONE), first)
    choose(phone, "right")
    expect(phone.get_by_role("heading", name="Not the expected answer")).to_be_focused()
    expect(phone.get_by_text("under the pass mark")).to_be_visible()
    assert fits_its_width(phone)
    assert_accessible(phone)
    phone.get_by_role("button", name="Continue").click()
    expect(phone.get_by_role("heading", name="The study ends here for you")).to_be_visible()

    page = begin(new_page(), second)
    choose(page, "left")
    expect(page.locator(".verdict strong")).to_have_text("no cat")
    page.reload()
    expect(page.get_by_role("heading", name="That is the expected answer")).to_be_focused()
    expect(page.get_by_role("button", name="Continue")).to_be_in_viewport()
    assert_accessible(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    frames = set()
    for number in range(1, 5):
        wait_for_trial(page, number)
        expect(page.locator(".progress")).to_contain_text(f"{number} / 4")
        frames.add(page.locator(".board").evaluate("e => e.querySelectorAll('*').length"))
        choose(page, "tie")
    wait_for_finish(page)
    assert len(frames) == 1
    assert list(current_exclusions(study)) == [(second.pk, None)]

    admin.set_viewport_size(PHONE)
    for address, words in (
        (admin_url("study_controls", study.pk), "Under the pass mark"),
        (admin_url("study_judge_checks", study.pk, second.pk), "Too few hidden checks passed"),
        (admin_url("study_results", study.pk), "There are results only with the excluded"),
    ):
        admin.goto(address)
        expect(admin.get_by_text(words).first).to_be_visible()
        assert fits_its_width(admin)
        assert_accessible(admin)
