import pytest
from playwright.sync_api import expect

from judging.services.exporting import export_study
from judging.services.simulating import simulate_study
from tests.factories import make_campaign, make_draft

pytestmark = pytest.mark.django_db(transaction=True)

A4_TEXT_WIDTH = 658


def test_the_report_stands_alone_and_is_accessible_at_any_width(page, assert_accessible, tmp_path):
    systems = ["<img src=x>", "要約システム", "a-very-long-name/" * 6, "reference"]
    campaign = make_campaign(systems=systems, topics=4)
    campaign.systems.filter(key="reference").update(is_reference=True)
    draft = make_draft("relevance", campaign)
    draft.instructions = "# Read\n**Well** <script>alert(1)</script> ![a](b.png)"
    draft.save()
    export_study(simulate_study(draft), tmp_path)
    address, requested = (tmp_path / "report.html").as_uri(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)

    assert [url for url in requested if not url.startswith("data:")] == [address]
    expect(page.locator("script, link")).to_have_count(0)
    expect(page.locator("h2").first).to_have_text("Finding")
    expect(page.locator("#datasheet strong")).to_have_text("Well")
    assert page.evaluate("document.images.length > 4")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    expect(page.locator(".caption .mark")).to_have_count(page.locator("table").count())

    page.locator("summary").first.click()
    assert_accessible(page)
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert_accessible(page)
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == A4_TEXT_WIDTH
