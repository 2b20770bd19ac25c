import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import Route, expect

from judging.models import Answer, ProblemReport
from judging.services.studies.freezing import close_study, open_study
from tests.browser.judging_page import (
    begin,
    carry_on,
    link,
    set_hidden,
    texts,
    wait_for_finish,
    wait_for_trial,
)
from tests.factories import make_study

UNSAVED = "Your answer is not saved yet"


@pytest.fixture
def judge(live_server):
    return make_study("relevance").participants.first()


@pytest.fixture
def network(page):
    """Set `fault` to handle the page's requests. A route added later could miss the next one."""
    state = SimpleNamespace(fault=None)
    page.route("**/judge/*/", lambda route: (state.fault or Route.continue_)(route))
    return state


def stored():
    return [each.payload["relevant"] for each in Answer.objects.order_by("pk")]


class Stopwatch:
    """Bounds on the time for which a text was visible, which hold however slow the machine is."""

    def __init__(self, page):
        self.page, self.started, self.at_least, self.off = page, time.monotonic(), 0, 0

    def read(self, seconds):
        wait_for_trial(self.page, 1)
        time.sleep(seconds)
        self.at_least += seconds

    def stay_away(self, seconds):
        expect(self.page.locator(".reading")).to_be_hidden()
        time.sleep(seconds)
        self.off += seconds

    @property
    def at_most(self):
        return time.monotonic() - self.started - self.off


@pytest.mark.parametrize("interruption", ["hidden tab", "pause", "instructions", "reload"])
def test_recorded_time_is_visible_time(page, judge, interruption):
    page.goto(link(judge))
    page.get_by_role("button", name="Begin").click()
    expect(page.get_by_text("The clock is stopped")).to_be_visible()
    time.sleep(0.5)
    leave, come_back = {
        "hidden tab": (lambda: set_hidden(page, True), lambda: set_hidden(page, False)),
        "pause": (lambda: page.keyboard.press("p"), lambda: page.keyboard.press("Enter")),
        "instructions": (
            page.get_by_role("button", name="Instructions").click,
            lambda: page.keyboard.press("Escape"),
        ),
        "reload": (page.reload, lambda: carry_on(page)),
    }[interruption]

    watch = Stopwatch(page)
    carry_on(page)
    watch.read(1.0)
    leave()
    page.keyboard.press("j")
    watch.stay_away(2.0)
    come_back()
    watch.read(0.3)
    page.keyboard.press("f")
    at_most = watch.at_most
    wait_for_trial(page, 2)

    answer = Answer.objects.get()
    assert answer.payload == {"relevant": 1}
    assert watch.at_least <= answer.browser_seconds <= at_most
    assert answer.server_seconds >= answer.browser_seconds + watch.off


def test_a_slow_network_is_off_the_clock_and_shows_nothing_early(page, judge, network):
    begin(page, judge)
    first, held = texts(page), []
    network.fault = held.append
    page.keyboard.press("f")
    expect(page.get_by_text("Waiting for the server")).to_be_visible()
    page.keyboard.press("j")
    page.wait_for_timeout(1000)
    assert (texts(page), stored()) == (first, [])
    released = time.monotonic()
    network.fault = None
    held[0].continue_()
    expect(page.locator("#answer h1")).to_contain_text(": 2 /")
    if page.locator("#paused").is_visible():
        page.keyboard.press("p")
    wait_for_trial(page, 2)
    page.keyboard.press("j")
    at_most = time.monotonic() - released
    wait_for_trial(page, 3)
    slow, following = Answer.objects.order_by("pk")
    assert slow.browser_seconds < slow.server_seconds - 1.5
    assert following.browser_seconds <= at_most


def test_two_windows_on_one_text_count_its_time_once(page, judge):
    started = time.monotonic()
    begin(page, judge)
    second = page.context.new_page()
    second.goto(link(judge))
    carry_on(second)
    wait_for_trial(second, 1)
    time.sleep(3)
    second.keyboard.press("f")
    at_most = time.monotonic() - started
    wait_for_trial(second, 2)
    assert 2.9 <= Answer.objects.get().browser_seconds <= at_most


def test_a_held_key_answers_one_text(page, judge):
    begin(page, judge)
    page.keyboard.down("f")
    wait_for_trial(page, 2)
    for _ in range(3):
        page.keyboard.down("f")
    page.keyboard.up("f")
    page.keyboard.press("j")
    wait_for_trial(page, 3)
    assert stored() == [1, 0]


def test_a_key_that_bounces_on_release_or_as_the_next_text_appears_answers_one(page, judge):
    begin(page, judge)
    page.evaluate(
        """() => {
            const fire = (type) =>
                dispatchEvent(new KeyboardEvent(type, { key: "f", code: "KeyF" }));
            window.bounce = () => {
                const events = ["keyup", "keydown", "keyup"].map(
                    (type) => new KeyboardEvent(type, { key: "f", code: "KeyF" }));
                events.forEach((event) => dispatchEvent(event));
            };
            new MutationObserver((_, observer) => {
                observer.disconnect();
                requestAnimationFrame(() => fire("keydown"));
            }).observe(document.getElementById("screen"), { childList: true });
        }"""
    )
    page.keyboard.down("f")
    wait_for_trial(page, 2)
    page.evaluate("bounce()")
    page.keyboard.press("j")
    wait_for_trial(page, 3)
    assert stored() == [1, 0]


def test_a_double_click_answers_one_text(page, judge):
    begin(page, judge)
    page.get_by_role("button", name="Not relevant").hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        wait_for_trial(page, 2)
    page.keyboard.press("f")
    wait_for_trial(page, 3)
    assert stored() == [0, 1]


def test_shortcuts_work_with_an_ime_on(page, judge):
    begin(page, judge)
    page.locator(".reading").dispatch_event("keydown", {"key": "Process", "code": "KeyJ"})
    wait_for_trial(page, 2)
    assert stored() == [0]


def test_a_stale_tab_is_told_and_changes_nothing(page, judge):
    begin(page, judge)
    stale = page.context.new_page()
    stale.goto(link(judge))
    carry_on(stale)
    wait_for_trial(stale, 1)
    page.keyboard.press("f")
    wait_for_trial(page, 2)
    stale.keyboard.press("j")
    expect(stale.get_by_role("alert")).to_contain_text("already been answered")
    carry_on(stale)
    wait_for_trial(stale, 2)
    assert stored() == [1]


def test_two_judges_in_one_browser_never_answer_for_each_other(page, judge, network):
    begin(page, judge)
    network.fault = Route.abort
    page.keyboard.press("f")
    expect(page.get_by_text(UNSAVED)).to_be_visible()
    neighbour = judge.study.participants.last()
    tab = begin(page.context.new_page(), neighbour)
    tab.keyboard.press("j")
    wait_for_trial(tab, 2)
    assert [(a.assignment.participant, a.payload) for a in Answer.objects.all()] == [
        (neighbour, {"relevant": 0})
    ]


@pytest.mark.parametrize("fault", ["request lost", "reply lost", "proxy error", "sign-in page"])
def test_an_answer_outlives_a_dropped_connection(page, judge, network, fault):
    def fail(route):
        if fault == "reply lost":
            route.fetch()
        if fault.endswith("lost"):
            route.abort()
        else:
            route.fulfill(status=502 if fault == "proxy error" else 200, body="<h1>Hello</h1>")

    begin(page, judge)
    network.fault = fail
    page.keyboard.press("f")
    expect(page.get_by_text(UNSAVED)).to_be_visible()
    network.fault = None
    expect(page.locator("#answer h1")).to_contain_text(": 2 /")
    expect(page.get_by_text(UNSAVED)).to_be_hidden()
    assert stored() == [1]


def test_an_unsent_answer_outlives_the_tab(page, judge):
    begin(page, judge)
    # Not by going offline, which ends as the page closes, in time for a last try to get through.
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError('No network')) }")
    page.keyboard.press("j")
    expect(page.get_by_text(UNSAVED)).to_be_visible()
    page.close()
    assert stored() == []
    later = page.context.new_page()
    later.goto(link(judge))
    expect(later.get_by_role("heading", name="Paused")).to_be_visible()
    assert stored() == [0]
    assert Answer.objects.get().browser_seconds


def test_an_answer_that_met_a_closed_study_is_saved_once_it_reopens(page, judge):
    begin(page, judge)
    close_study(judge.study)
    page.keyboard.press("f")
    expect(page.get_by_role("alert")).to_contain_text("is not saved. This browser keeps it")
    open_study(judge.study)
    page.reload()
    expect(page.locator("#answer h1")).to_contain_text(": 2 /")
    assert stored() == [1]


def test_judging_works_with_storage_blocked(page, judge):
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })"
    )
    begin(page, judge).keyboard.press("f")
    wait_for_trial(page, 2)
    assert Answer.objects.get().browser_seconds >= 0.15


def test_typing_a_problem_report_answers_nothing(page, judge):
    begin(page, judge).get_by_role("button", name="Problem?").click()
    page.keyboard.type("fjp looks cut off")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Sent. Thank you.")).to_be_visible()
    page.get_by_role("button", name="Close").click()
    wait_for_trial(page, 1)
    assert (ProblemReport.objects.get().text, stored()) == ("fjp looks cut off", [])


def test_the_whole_study_by_keyboard_with_a_break_between_blocks(page, judge, assert_accessible):
    page.goto(link(judge))
    for heading in ("Instructions", "Your first block", "Block finished. Time for a break?"):
        expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
        expect(page.locator("main .primary")).to_be_focused()
        assert_accessible(page)
        page.keyboard.press("Enter")
        for number in range(1, 1 if heading == "Instructions" else 5):
            wait_for_trial(page, number)
            if number == 1:
                assert_accessible(page)
            page.keyboard.press("f")
    wait_for_finish(page)
    assert_accessible(page)
    assert stored() == [1] * 8
