"""From assessment to a Task B, as its judges and its organizer go through it."""

import pytest
from playwright.sync_api import expect

from judging.services.results.tables import answers_table
from judging.services.retrieval import stored_grades
from judging.services.studies.freezing import close_study, open_study
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import begin, link, wait_for_finish, wait_for_trial
from tests.factories import make_organizer, make_study
from tests.grades import assess, make_collection

pytestmark = pytest.mark.django_db(transaction=True)


def press(page, keys):
    """After a look at the text, since a press that comes at once is meant for the one before."""
    page.wait_for_timeout(250)
    for key in keys:
        page.keyboard.press(key)


def fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 390, "height": 800})
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size(size)
    return fits


def test_an_assessor_grades_by_one_key_and_can_go_back(new_page, assert_accessible):
    texts = {f"d{n}": "𠮷田川の堤防が町を守った。\n" + "別の話である。\n" * 60 for n in (1, 2, 3)}
    campaign = make_collection(texts=texts, topic="町を守る", language="ja")
    study = make_study("assessment", campaign)
    first, second = study.participants.all()
    page = begin(new_page(), first)
    expect(page.locator(".reading mark")).to_have_text(["町", "守っ"])
    expect(page.locator("[name=grade][value=C]")).to_be_in_viewport(ratio=1)
    assert_accessible(page)
    assert fits_a_phone(page)

    press(page, "ua")
    wait_for_trial(page, 2)
    expect(page.locator("[name=unsure]")).not_to_be_checked()
    page.wait_for_timeout(250)
    page.locator("[name=unsure]").press("Enter")
    press(page, "z")
    wait_for_trial(page, 1)
    assert len(answers_table(study)) == 1
    expect(page.locator("[name=unsure]")).to_be_checked()
    expect(page.locator("[name=grade][aria-current]")).to_have_attribute("value", "A")
    press(page, "ub")
    wait_for_trial(page, 2)
    press(page, "uc")
    wait_for_trial(page, 3)

    plain = new_page(java_script_enabled=False)
    plain.goto(link(second))
    plain.locator("[value=begin]").click()
    plain.locator("[name=unsure]").check()
    plain.locator("[name=grade][value=A]").click()
    wait_for_trial(plain, 2)
    rows = answers_table(study)[["grade", "value", "unsure", "revision"]].to_numpy().tolist()
    assert rows == [["B", 1, 0, 2], ["C", 0, 1, 1], ["A", 2, 1, 1]]


def test_the_next_step_leads_to_a_task_b(new_page, assert_accessible, run_jobs):
    campaign = make_collection()
    assessment = assess(campaign, "CAABCA", "CABBCA")
    make_organizer("mine", campaign)
    page, judge = new_page(), new_page()
    sign_in(page, "mine")

    def next_step():
        page.goto(f"/admin/judging/study/{assessment.pk}/next/")
        return page.locator("[aria-current=step] .primary")

    def opened(key):
        expect(page.locator("h1")).to_have_text(key)
        study = open_study(campaign.studies.get(key=key))
        begin(judge, study.participants.get())
        assert_accessible(judge)
        assert fits_a_phone(judge)
        return study

    next_step().click()
    final = opened("adjudication")
    expect(judge.locator(".given li")).to_have_text(["Assessor 1 A", "Assessor 2 B"])
    press(judge, "a")
    wait_for_trial(judge, 2)
    row = judge.locator(".reviewed", has_text="Report 5")
    row.locator("summary").click()
    expect(row.get_by_text("The choir sang")).to_be_visible()
    row.get_by_label("B", exact=True).check()
    expect(judge.locator(".was:visible")).to_have_text(["was C"])
    assert_accessible(judge)
    assert fits_a_phone(judge)
    press(judge, "n")
    wait_for_finish(judge)
    expect(next_step()).to_have_text("Close the study")
    close_study(final)
    next_step().click()
    page.get_by_role("button", name="Save the grades").click()
    assert "".join(stored_grades(campaign, "assessed")["t1"].values()) == "CAABBA"
    assert_accessible(page)
    assert fits_a_phone(page)

    page.get_by_role("button", name="Look for duplicates").click()
    review = opened("duplicates")
    later = judge.locator(".pair section", has_text="three metres")
    expect(later.locator(".prose mark")).to_have_text(["three", "The mayor thanked them."])
    press(judge, "f" if "First" in later.text_content() else "j")
    wait_for_finish(judge)
    close_study(review)

    next_step().click()
    expect(page.locator(".shortfall")).to_have_text("A texts lacking: 8. Texts lacking: 45.")
    assert_accessible(page)
    assert fits_a_phone(page)
    page.get_by_label("Texts for each topic").fill("3")
    page.get_by_label("Least share of A texts").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.success")).to_contain_text("Every topic has enough")
    page.get_by_role("button", name="Save the selection").click()
    expect(page.get_by_label("Build the standard baselines")).to_be_checked()
    page.get_by_role("button", name="Save the draft").click()
    page.wait_for_url("**/job/**")
    run_jobs()
    expect(page.get_by_role("heading", name="Ready to open")).to_be_visible()
    assert stored_grades(campaign, "selected") == {"t1": {"d1": "C", "d3": "A", "d6": "A"}}
    assert campaign.studies.get(key="task-b").settings["set"] == "selected"
    expect(next_step()).to_have_count(0)

    page.goto(f"/admin/judging/study/{final.pk}/results/")
    expect(page.get_by_text("are 3 A, 2 B and 1 C")).to_be_visible()
    assert_accessible(page)
