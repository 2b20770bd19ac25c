"""Working the judge's page as a person does."""

from django.urls import reverse
from playwright.sync_api import expect


def link(participant):
    return reverse("judge", args=[participant.token])


def begin(page, participant):
    """From the link to the first trial."""
    page.goto(link(participant))
    page.locator("[value=begin]").click()
    if participant.study.rules.timed:
        carry_on(page)
    wait_for_trial(page, 1)
    return page


def carry_on(page):
    page.locator("button[value=show]").click()


def wait_for_trial(page, number):
    """Waits until the trial with this number in its block can be answered."""
    expect(page.locator("#answer h1")).to_contain_text(f": {number} /")
    expect(page.locator("#answer button").last).to_be_enabled()


def texts(page):
    """The outputs on screen, from left to right."""
    return page.locator(".reading .prose, .column:not(.source) .prose").all_text_contents()


def rank(page, *rankings):
    for criterion, ranks in enumerate(rankings):
        for letter, value in zip("ABCD", ranks, strict=False):
            page.locator(f"[name=rank-{criterion}-{letter}][value='{value}']").click()


def save(page):
    page.locator(".actions .primary").click()


def set_hidden(page, hidden):
    """Headless Chromium keeps every tab visible, so this says what a tab switch would."""
    page.evaluate(
        """hidden => {
            const value = hidden ? "hidden" : "visible";
            Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
            Object.defineProperty(document, "visibilityState", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


def wait_for_finish(page):
    expect(page.locator(".finished-screen .tick")).to_be_visible()
