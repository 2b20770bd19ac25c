import pytest
from playwright.sync_api import expect

from judging.models import Answer, Output
from tests.browser.judging_page import (
    begin,
    link,
    rank,
    save,
    texts,
    wait_for_finish,
    wait_for_trial,
)
from tests.factories import SYSTEMS, make_campaign, make_study

pytestmark = pytest.mark.usefixtures("live_server")


def only_judge(campaign=None, **settings):
    return make_study("ranking", campaign, participants=1, **settings).participants.get()


def stored():
    return [
        [each.payload["ranks"][name] for name in ("readability", "content")]
        for each in Answer.objects.order_by("pk")
    ]


def checked(page):
    radios = page.locator("[name^=rank-0]:checked")
    return "".join(radios.evaluate_all("radios => radios.map(radio => radio.value)"))


def test_an_untouched_or_repeated_ranking_is_not_sent(page, assert_accessible):
    begin(page, only_judge())
    expect(page.locator(":checked")).to_have_count(0)
    save(page)
    expect(page.get_by_role("alert")).to_have_text("Give every text a rank on every criterion.")
    rank(page, "1224", "1234")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Use each rank once")
    expect(page.locator("[aria-invalid=true]")).to_have_count(2)
    assert_accessible(page)
    assert stored() == []
    rank(page, "1324")
    page.locator(".actions .primary").dblclick()
    wait_for_trial(page, 2)
    assert stored() == [[[1, 3, 2, 4], [1, 2, 3, 4]]]


def test_tab_and_arrow_keys_alone_can_rank(page):
    begin(page, only_judge())
    for place in range(4):
        page.keyboard.press("Tab")
        for steps in (place, 3 - place):
            for key in ["Tab", "Space"] + ["ArrowRight"] * steps:
                page.keyboard.press(key)
    page.keyboard.press("Enter")
    wait_for_trial(page, 2)
    assert stored() == [[[1, 2, 3, 4], [4, 3, 2, 1]]]


def test_backspace_corrects_a_typed_rank(page):
    begin(page, only_judge()).keyboard.type("22")
    page.keyboard.press("Backspace")
    page.keyboard.type("1341234\n")
    wait_for_trial(page, 2)
    assert stored() == [[[2, 1, 3, 4], [1, 2, 3, 4]]]


def test_a_half_made_ranking_survives_a_reload_and_a_look_back(page):
    begin(page, only_judge()).keyboard.type("12341234\n")
    wait_for_trial(page, 2)
    shown = texts(page)
    rank(page, "43")
    page.reload()
    wait_for_trial(page, 2)
    assert (texts(page), checked(page)) == (shown, "43")

    page.get_by_role("button", name="Back").click()
    wait_for_trial(page, 1)
    assert checked(page) == "1234"
    rank(page, "21")
    save(page)
    wait_for_trial(page, 2)
    assert checked(page) == "43"
    assert [ranks for ranks, _ in stored()] == [[1, 2, 3, 4], [2, 1, 3, 4]]


def test_the_last_answer_can_be_revised_from_the_finish_page(page):
    begin(page, only_judge(documents=["d1"])).keyboard.type("12341234\n")
    wait_for_finish(page)
    page.get_by_role("button", name="Go back and revise").click()
    wait_for_trial(page, 1)
    page.keyboard.type("4321\n")
    wait_for_finish(page)
    assert stored()[-1] == [[4, 3, 2, 1], [1, 2, 3, 4]]


def test_a_stale_tab_cannot_overwrite_a_ranking(page):
    judge = only_judge()
    begin(page, judge)
    stale = page.context.new_page()
    stale.goto(link(judge))
    wait_for_trial(stale, 1)
    page.keyboard.type("12341234\n")
    wait_for_trial(page, 2)
    stale.keyboard.type("43214321\n")
    expect(stale.get_by_text("The earlier answer stands")).to_be_visible()
    assert stored() == [[[1, 2, 3, 4], [1, 2, 3, 4]]]


def test_identical_texts_may_share_a_rank(page):
    campaign = make_campaign()
    Output.objects.filter(system__key__in=SYSTEMS[:2]).update(text="Twin.")
    begin(page, only_judge(campaign))
    expect(page.get_by_text("Same text as")).to_have_count(2)
    others = iter("34")
    ranks = "".join("1" if text == "Twin." else next(others) for text in texts(page))
    page.keyboard.type(ranks * 2 + "\n")
    wait_for_trial(page, 2)
    assert stored() == [[[int(value) for value in ranks]] * 2]


def test_a_pair_is_judged_left_tie_or_right(page, assert_accessible):
    begin(page, only_judge(size=2))
    assert_accessible(page)
    page.keyboard.type("bt\n")
    wait_for_trial(page, 2)
    for choice in page.get_by_role("radio", name="A is better").all():
        choice.click()
    save(page)
    wait_for_trial(page, 3)
    assert stored() == [[[2, 1], [1, 1]], [[1, 2], [1, 2]]]


def test_ranking_works_without_javascript(new_page):
    page = begin(new_page(java_script_enabled=False), only_judge())
    rank(page, "2143", "1234")
    save(page)
    wait_for_trial(page, 2)
    page.reload()
    assert stored() == [[[2, 1, 4, 3], [1, 2, 3, 4]]]


def test_eight_outputs_fit_a_laptop_and_every_rank_can_be_clicked(page):
    campaign = make_campaign(documents=1, systems=[f"system-{n}" for n in range(8)])
    begin(page, only_judge(campaign, size=8))
    assert page.locator(".board").evaluate("board => board.scrollWidth <= board.clientWidth")
    covered = page.locator(".ranks input").evaluate_all(
        """radios => radios.filter(radio => {
            const { x, y, width, height } = radio.getBoundingClientRect();
            const found = document.elementFromPoint(x + width / 2, y + height / 2);
            return found !== radio || Math.min(width, height) < 24;
        }).length"""
    )
    assert covered == 0


def test_a_press_is_taken_while_the_protocols_script_is_still_loading(page):
    held = []
    page.route("**/protocols/ranking.js", lambda route: held.append(route))
    with page.expect_request("**/protocols/ranking.js"):
        page.goto(link(only_judge()), wait_until="domcontentloaded")
    expect(page.locator("[value=begin]")).to_be_enabled()
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.locator("[value=begin]").click()
    expect(page.locator("#answer")).to_have_count(0)
    held[0].continue_()
    wait_for_trial(page, 1)
