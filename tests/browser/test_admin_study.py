"""An organizer runs a study with the browser alone."""

import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.models import Answer, Study
from tests.browser.admin_page import sign_in
from tests.factories import SYSTEMS, Judge, make_campaign, make_organizer, make_study


@pytest.fixture
def campaign(transactional_db):
    campaign = make_campaign()
    make_organizer("mine", campaign)
    return campaign


@pytest.fixture
def page(new_page, campaign):
    page = new_page(permissions=["clipboard-read", "clipboard-write"], timezone_id="Asia/Tokyo")
    sign_in(page, "mine")
    return page


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_from_a_campaign_to_results(page, assert_accessible):
    follow(page, "New study")
    follow(page, "Ranking")
    rendered = page.locator("#rendered")
    expect(rendered).to_contain_text("a source and 4 texts")
    page.get_by_label("Outputs on a screen").fill("3")
    expect(rendered).to_contain_text("a source and 3 texts")
    press(page, "Edit this text")
    page.keyboard.press("Control+End")
    page.keyboard.type("\n\nTake *your* time.")
    expect(rendered.locator("em")).to_have_text("your")
    page.get_by_role("group", name="Anchors").get_by_label(SYSTEMS[0]).check()
    page.get_by_label("Number of judges").fill("0")
    press(page, "Save the draft")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert_accessible(page)
    page.get_by_label("Number of judges").fill("2")
    press(page, "Save the draft")

    with page.context.expect_page() as opened:
        follow(page, "Preview as a judge")
    expect(opened.value.locator("main")).to_contain_text("Take your time.")
    opened.value.locator("main button.primary").click()
    expect(opened.value.locator("#answer")).to_contain_text("Version 1 of story")
    opened.value.close()
    assert not Answer.objects.exists()

    follow(page, "Open the study")
    press(page, "Open the study")
    expect(page.get_by_label("Link for P02")).to_be_visible()
    study = Study.objects.get()
    assert study.frozen["settings"]["anchors"] == [SYSTEMS[0]]
    first, second = study.participants.all()
    Judge(first).finish()
    Judge(second).answer()

    follow(page, "P02")
    follow(page, "Replace the judge")
    page.get_by_label("Reason").fill("Stopped replying")
    press(page, "Replace the judge")
    expect(page.get_by_label("Link for P03")).to_be_visible()
    Judge(study.participants.last()).finish()
    follow(page, "Close the study")
    press(page, "Close the study")
    follow(page, "Results")
    expect(page.locator(".estimates").first.locator("tbody th")).to_have_count(4)
    expect(page.locator("main")).to_contain_text("left out (Stopped replying)")


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_links_are_copied(page, campaign, has_clipboard_api):
    study = make_study(campaign=campaign, participants=2)
    page.add_init_script("window.pasted = navigator.clipboard.readText.bind(navigator.clipboard)")
    if not has_clipboard_api:
        page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto(admin_url("study_links", study.pk))
    one, two = (f"http://127.0.0.1:8000/judge/{each.token}/" for each in study.participants.all())
    page.get_by_role("row", name="P02").get_by_role("button").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("pasted()") == two
    press(page, "Copy all")
    expect(page.locator("[data-copy=all]")).to_have_text("Copied")
    assert page.evaluate("pasted()").splitlines() == [f"P01\t{one}", f"P02\t{two}"]


def test_the_sheet_prints_only_the_slips(page, campaign):
    page.goto(admin_url("study_link_sheet", make_study(campaign=campaign).pk))
    page.emulate_media(media="print")
    assert page.locator("body").inner_text().split()[0] == "P01"
    expect(page.get_by_role("img", name="Link for P03")).to_be_visible()


def test_the_dashboard_refreshes_and_keeps_the_keyboards_place(page, campaign):
    study = make_study(campaign=campaign, participants=2)
    judge, address = Judge(study.participants.first()), admin_url("study_change", study.pk)
    page.clock.install()
    page.goto(address)
    answers, offline = page.locator(".figures dd").first, page.locator("#offline")
    page.get_by_role("link", name="P02").focus()
    judge.answer()
    page.clock.fast_forward(10_000)
    expect(answers).to_have_text("1 / 4")
    expect(page.get_by_role("link", name="P02")).to_be_focused()

    page.route(f"**{address}", lambda route: route.abort())
    page.clock.fast_forward(10_000)
    expect(offline).to_be_visible()
    page.unroute_all()
    page.clock.fast_forward(10_000)
    expect(offline).to_be_hidden()

    page.get_by_label("Refresh every").uncheck()
    page.evaluate("window.fetches = 0; window.fetch = () => window.fetches++; null")
    page.clock.fast_forward(30_000)
    assert page.evaluate("fetches") == 0


def test_times_are_local_and_menus_work_by_keyboard(page, campaign, assert_accessible):
    type(campaign).objects.update(created_at="2030-01-31T20:00:00Z")
    page.goto(admin_url("campaign_change", campaign.pk))
    expect(page.locator("time")).to_contain_text("Feb 1, 2030, 5:00")
    more = page.get_by_text("More", exact=True)
    more.press("Enter")
    page.keyboard.press("Tab")
    first = page.locator("main .menu a").first
    expect(first).to_be_focused()
    page.keyboard.press("Escape")
    expect(more).to_be_focused()
    expect(first).to_be_hidden()

    press(page, "日本語")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    expect(page.locator("time")).to_contain_text("2030/02/01 5:00")
    assert_accessible(page)
