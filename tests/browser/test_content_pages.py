"""Key points and questions: the judges' pages, and the organizer's."""

from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.corpus import KeyPoint
from judging.services.campaigns.keypoints import points_of
from judging.services.results.tables import answers_table
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import begin, wait_for_finish, wait_for_trial
from tests.examples import questions
from tests.factories import SYSTEMS, make_campaign, make_organizer, make_study

PHONE = {"width": 390, "height": 800}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        # Sooner than this, a second press of one key is taken for a bounce.
        page.wait_for_timeout(50)


def assert_fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.set_viewport_size(size)


def test_points_are_written_as_a_tree_then_marked_by_keyboard(page, assert_accessible):
    campaign = make_campaign(documents=1, systems=SYSTEMS[:2])
    document = campaign.documents.get()
    make_organizer("mine", campaign)
    sign_in(page, "mine")
    page.goto(admin_url("document_change", document.pk))
    page.get_by_role("link", name="Write key points").click()
    page.locator("textarea").fill("The whole.")
    for button, text, number in (("Add a part", "A part: 𠮷.", 1), ("Add a point", "More.", 2)):
        page.get_by_role("button", name=button).click()
        expect(page.locator("textarea").nth(number)).to_be_focused()
        page.keyboard.insert_text(text)
    assert_accessible(page)
    assert_fits_a_phone(page)
    page.get_by_label("Weight").first.fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The key points are saved.")).to_be_visible()
    assert points_of(document) == [
        KeyPoint("p1", "The whole.", 2),
        KeyPoint("p2", "A part: 𠮷.", 1, "p1"),
        KeyPoint("p3", "More."),
    ]

    study = make_study("keypoints", campaign, participants=1)
    begin(page, study.participants.get())
    expect(page.locator(":checked")).to_have_count(0)
    whole, part, more = (each.bounding_box()["x"] for each in page.locator(".wording").all())
    assert whole == more < part
    press(page, "1", "Enter")
    expect(page.locator("#answer .error")).to_have_text("Mark every key point.")
    assert_accessible(page)
    assert_fits_a_phone(page)
    # The last 1 comes after every point is marked, and must change nothing.
    press(page, "3", "Backspace", "2", "3", "1", "Enter")
    wait_for_trial(page, 2)
    for point in page.get_by_role("radiogroup").all():
        point.get_by_label("Absent").check()
    page.get_by_role("button", name="Save and finish").click()
    wait_for_finish(page)
    assert answers_table(study)["value"].tolist() == [1, 0.5, 0, 0, 0, 0]

    page.goto(admin_url("study_answers", study.pk))
    expect(page.locator(".asked dd").nth(1)).to_contain_text("P01")
    expect(page.locator(".asked dd", has_text="Partly")).to_have_count(1)
    assert_accessible(page)


def test_questions_are_answered_against_the_clock_with_no_stops(page, assert_accessible):
    campaign = make_campaign(documents=2, systems=SYSTEMS[:2])
    questions.prepare(campaign)
    study = make_study("questions", campaign, group_size=1)
    begin(page, study.participants.first())
    expect(page.locator("#answer .primary")).to_be_in_viewport()
    assert_accessible(page)
    assert_fits_a_phone(page)
    press(page, "p", "1")
    expect(page.get_by_text("How long is it?")).to_be_hidden()
    press(page, "p")
    expect(page.locator(":checked")).to_have_count(0)

    def number_of(choice):
        return page.get_by_label(choice).get_attribute("value")

    for position, choices in enumerate((("Brief", "A poem"), ("Endless", "A story")), 1):
        wait_for_trial(page, position)
        press(page, *map(number_of, choices), "Enter")
    wait_for_finish(page)
    answers = answers_table(study)
    assert answers["value"].tolist() == [1, 0, 0, 1]
    assert set(answers["time_source"]) == {"browser"}

    make_organizer("mine", campaign)
    sign_in(page, "mine")
    page.goto(admin_url("campaign_content", campaign.pk))
    assert_accessible(page)
    page.get_by_role("link", name="d1").click()
    expect(page.locator("li", has_text="Right answer").first).to_contain_text("Brief")
    assert_accessible(page)
