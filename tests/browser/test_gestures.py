"""A click, a tap or a key changes what the judge meant it to, and they can see what they need."""

import pytest
from playwright.sync_api import expect

from judging.models import Answer, Document, Output
from tests.browser.judging_page import (
    PHONE,
    begin,
    double_tap,
    drag_between,
    drag_over,
    ends_of,
    save,
    wait_for_trial,
)
from tests.factories import SYSTEMS, make_campaign, make_study

pytestmark = pytest.mark.usefixtures("live_server")

THREE = ["coherence", "fluency", "relevance"]


def start(page, protocol, campaign=None, **settings):
    study = make_study(protocol, campaign, **settings)
    return begin(page, study.participants.first())


def stored(page):
    wait_for_trial(page, 2)
    return Answer.objects.get().payload


def click_times(page, point, times):
    page.mouse.move(*point)
    for count in range(1, times + 1):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)


@pytest.mark.parametrize(("clicked", "expected"), [(0, [4, 1, 2]), (1, [2, 4, 1])])
def test_what_is_typed_after_a_click_goes_to_the_other_ratings(page, clicked, expected):
    start(page, "rating", criteria=THREE)
    page.get_by_role("radiogroup").nth(clicked).get_by_role("radio").nth(3).click()
    page.get_by_role("button", name="Instructions").click()
    page.keyboard.press("Escape")
    expect(page.locator("#answer :checked")).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.keyboard.type("1")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("25\n")
    assert stored(page)["ratings"] == {n: [v] for n, v in zip(THREE, expected, strict=True)}


def test_what_is_typed_after_a_click_goes_to_the_next_slider(page):
    start(page, "rating", criteria=THREE[:2], scale="slider")
    page.locator(".track").first.click()
    page.keyboard.press("ArrowDown")
    page.keyboard.type("70")
    box = page.get_by_role("spinbutton").last
    expect(box).to_have_value("70")
    box.fill("150")
    save(page)
    expect(page.get_by_role("alert")).to_have_text("Give a whole number from 0 to 100.")
    box.fill("15")
    save(page)
    assert stored(page)["ratings"] == {"coherence": [50], "fluency": [15]}


def test_key_points_are_clicked_and_typed_and_a_double_tap_marks_none(new_page):
    page = start(new_page(**PHONE), "keypoints")
    page.get_by_role("radio", name="Partly").first.tap()
    page.keyboard.type("13")
    double_tap(page, page.locator(".actions .primary"), between=lambda: put_a_choice_there(page))
    assert stored(page) == {"marks": ["partly", "present", "absent"]}
    expect(page.locator("#answer :checked")).to_have_count(0)


def put_a_choice_there(page):
    """Wherever Save was, the next screen has a choice, as a longer text would bring about."""
    wait_for_trial(page, 2)
    page.get_by_role("radio").first.evaluate("radio => radio.style.position = 'fixed'")


def test_keys_still_work_once_a_category_is_chosen(page):
    start(page, "spans", scheme="mqm", categories=["Accuracy", "Addition", "Names", "Nonsense"])
    drag_over(page, "story")
    page.keyboard.press("j")
    page.locator(".errors select").select_option("Accuracy")
    page.keyboard.press("n")
    page.locator(".errors select").focus()
    page.keyboard.type("ajn")
    page.keyboard.type("85\n")
    spans = [(each["severity"], each["category"]) for each in stored(page)["spans"]]
    assert spans == [("minor", "Accuracy"), ("major", "Names")]
    assert Answer.objects.get().payload["score"] == 85


def test_a_triple_click_is_one_error_and_a_drag_may_start_in_the_margin(page):
    start(page, "spans", systems=[SYSTEMS[0]], documents=["d1"], participants=1)
    words = page.locator(".errors .words")
    click_times(page, ends_of(page, "story")[0], 3)
    expect(words).to_have_text(["Version 1 of story 1. It is brief."])
    page.keyboard.press("Delete")
    (left, middle), end = ends_of(page, "Version")
    drag_between(page, (left - 18, middle), end)
    expect(words).to_have_text(["Version"])
    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
    expect(words).to_have_text(["Version 1 of story 1. It is brief."])


def test_a_double_click_keeps_a_marked_part_and_a_removal_can_be_undone(page):
    start(page, "writing", kind="parts", rate=0.9)
    marks = page.locator("mark")
    drag_over(page, "begins here")
    inside = ends_of(page, "here")[0]
    click_times(page, inside, 2)
    expect(marks).to_have_text(["begins here"])
    click_times(page, inside, 1)
    expect(marks).to_have_count(0)
    page.keyboard.press("Control+z")
    (left, middle), end = ends_of(page, "Then")
    drag_between(page, (left - 26, middle), end)
    save(page)
    assert stored(page)["text"] == "begins here Then"


def test_on_a_phone_the_button_for_a_last_line_is_whole(new_page):
    campaign = make_campaign()
    Output.objects.update(text="A line.\n" * 30 + "The last.")
    page = start(new_page(**PHONE), "spans", campaign)
    last = page.locator(".marking .line").last
    last.tap()
    for edge in ("end", "center", "start"):
        last.evaluate("(line, block) => line.scrollIntoView({ block })", edge)
        last.evaluate("line => getSelection().selectAllChildren(line)")
        expect(page.get_by_role("button", name="Mark as an error")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Mark as an error").tap()
    expect(page.locator(".errors .words")).to_have_text(["The last."])


@pytest.mark.parametrize("protocol", ["ranking", "rating", "keypoints", "spans", "questions"])
def test_on_a_phone_a_refusal_is_in_view_with_what_it_is_about(new_page, protocol):
    campaign = make_campaign()
    Output.objects.update(text="A line.\n" * 20)
    Document.objects.update(text="A line.\n" * 20)
    page = start(new_page(**PHONE), protocol, campaign)
    page.locator(".actions .primary").tap()
    message, fault = page.locator(".actions .error"), page.locator("[aria-invalid=true]").first
    expect(message).not_to_be_empty()
    expect(message).to_be_in_viewport(ratio=1)
    expect(fault).to_be_in_viewport(ratio=0.99)
    box = fault.bounding_box()
    assert box["y"] + box["height"] <= message.bounding_box()["y"]


def test_a_low_window_shows_four_criteria(new_page):
    page = start(new_page(viewport={"width": 1280, "height": 560}), "rating", preset="summeval")
    for part in [*page.get_by_role("radiogroup").all(), page.locator(".actions .primary")]:
        expect(part).to_be_in_viewport(ratio=1)
