import pytest
from playwright.sync_api import expect

from judging.models import Document, Output
from judging.protocols import all_protocols
from tests.browser.conftest import LAPTOP
from tests.browser.judging_page import begin, begin_within_budget, texts, wait_for_trial
from tests.factories import make_campaign, make_study

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
ZOOMED = {"width": 683, "height": 384}
LONG = (
    "　𠮷田町の図書館は、😀  来年から夜も開く。\n\n" + "長い段落が続く。" * 400 + "\n" + "x" * 300
)


@pytest.fixture
def wordy(live_server):
    campaign = make_campaign(language="ja")
    # Three sentences: a protocol may ask something of each.
    wordy = {"text": LONG, "sentence_spans": [[1, 22], [24, 1624], [1624, len(LONG)]]}
    Output.objects.update(**wordy)
    Document.objects.update(**wordy)
    return lambda protocol: make_study(protocol, campaign).participants.first()


def overflows(locator, dimension):
    return locator.evaluate(f"box => box.scroll{dimension} > box.client{dimension}")


@pytest.mark.parametrize("protocol", all_protocols())
def test_on_a_laptop_the_page_is_light_and_every_control_is_in_view(
    page, wordy, live_server, protocol
):
    responses = begin_within_budget(page, wordy(protocol))
    assert all(each.ok and each.url.startswith(live_server.url) for each in responses)
    assert LONG[-400:] in page.locator("#answer").text_content()
    for control in page.locator("#answer button:visible").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert page.locator("#answer *").evaluate_all(
        "boxes => boxes.some(box => box.scrollHeight > 2 * box.clientHeight && box.clientHeight)"
    )
    assert not overflows(page.locator("html"), "Height")


@pytest.mark.parametrize("protocol", ["ranking", "pairwise", "rating", "relevance", "assessment"])
def test_whole_texts_stand_side_by_side_with_every_choice_in_view(page, wordy, protocol):
    begin(page, wordy(protocol))
    assert set(texts(page)) == {LONG}
    for control in page.locator("#answer label").all():
        expect(control).to_be_in_viewport(ratio=1)
    panels = page.locator(".panel, .reading").all()
    assert len({panel.bounding_box()["y"] for panel in panels}) == 1
    assert all(overflows(panel, "Height") and not overflows(panel, "Width") for panel in panels)


@pytest.mark.parametrize("protocol", all_protocols())
def test_other_screens_are_accessible(new_page, wordy, assert_accessible, protocol):
    page = begin(new_page(**PHONE), wordy(protocol))
    for screen, colours in [(PHONE["viewport"], "light"), (ZOOMED, "light"), (LAPTOP, "dark")]:
        page.set_viewport_size(screen)
        page.emulate_media(color_scheme=colours)
        assert not overflows(page.locator("html"), "Width")
        assert_accessible(page, only_visual=screen is ZOOMED)


def test_both_protocols_work_by_touch(new_page, wordy):
    page = begin(new_page(**PHONE), wordy("relevance"))
    expect(page.locator(".choices")).to_be_in_viewport(ratio=1)
    page.locator(".choices button").first.tap()
    wait_for_trial(page, 2)
    begin(page, wordy("ranking"))
    for index, group in enumerate(page.get_by_role("radiogroup").all()):
        group.get_by_role("radio").nth(index // 2).tap()
    page.locator(".actions .primary").tap()
    wait_for_trial(page, 2)
