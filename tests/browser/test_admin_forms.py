"""What an organizer has typed outlives a switch of language, a refusal and a double click."""

import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.models import Study
from judging.services.campaigns.keypoints import points_of
from tests.browser.admin_page import sign_in
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer


@pytest.fixture
def draft(transactional_db, page):
    draft = make_draft("ranking", make_campaign())
    make_organizer("mine", draft.campaign)
    sign_in(page, "mine")
    return draft


def switch(page, language):
    page.locator(f".languages [value={language}]").click()
    expect(page.locator("html")).to_have_attribute("lang", language)


def test_a_draft_survives_a_switch_of_language_and_a_colleagues_edit(
    page, draft, assert_accessible
):
    page.goto(admin_url("study_edit", draft.pk))
    page.locator("[name=instructions]").fill("Read twice.\nThen rank.")
    page.locator(f"[name=anchors][value={SYSTEMS[0]}]").check()
    Study.objects.update(name="Theirs")
    switch(page, "ja")
    expect(page.locator("[name=instructions]")).to_have_value("Read twice.\nThen rank.")
    switch(page, "en")
    page.get_by_role("button", name="Save the draft").click()
    expect(page.locator("#changed-meanwhile")).to_contain_text("Theirs")
    assert_accessible(page)
    page.get_by_role("button", name="Save the draft").dblclick()
    page.wait_for_url("**/change/")
    draft.refresh_from_db()
    assert (draft.name, draft.instructions) == ("Theirs", "Read twice.\nThen rank.")
    assert draft.settings["anchors"] == [SYSTEMS[0]]


def test_added_rows_survive_it_and_chosen_files_are_asked_about(page, draft):
    document = draft.campaign.documents.first()
    page.goto(admin_url("document_keypoints", document.pk))
    page.locator("[name=p0-text]").fill("First.")
    page.get_by_role("button", name="Add a point").click()
    page.locator("[name=p1-text]").fill("Second.")
    switch(page, "ja")
    expect(page.locator("[name=p1-text]")).to_have_value("Second.")
    assert points_of(document) == []
    page.locator("button.primary").click()
    page.wait_for_url("**/change/")
    assert [point.text for point in points_of(document)] == ["First.", "Second."]

    page.goto(admin_url("campaign_upload"))
    page.locator("#files").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a"}
    )
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.locator(".languages [value=en]").click()
    assert asked
    expect(page.locator(".chosen")).to_have_text("a.csv")


def test_a_consent_form_that_is_only_typed_is_not_left_behind_unasked(page, draft):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.goto(admin_url("study_recruitment", draft.pk))
    consent = page.locator("[name=consent]")
    consent.press_sequentially("Yes.")
    switch(page, "ja")
    switch(page, "en")
    assert not asked
    consent.click()
    page.get_by_role("link", name="Open the study").click(no_wait_after=True)
    page.get_by_role("button", name="Add a question").first.click()
    page.get_by_role("link", name="Open the study").click(no_wait_after=True)
    expect(consent).to_have_value("Yes.")
    assert asked == ["beforeunload", "beforeunload"]
