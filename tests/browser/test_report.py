import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from judging.services.results.exporting import export_study
from judging.services.studies.dry_runs import simulate_study
from metrics.human import analyze
from metrics.report import write_report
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
    assert_accessible(page)
    page.evaluate("document.querySelectorAll('details').forEach(part => { part.open = true })")

    assert [url for url in requested if not url.startswith("data:")] == [address]
    expect(page.locator("script, link")).to_have_count(0)
    expect(page.locator("h2").first).to_contain_text("Finding")
    expect(page.locator("#datasheet strong")).to_have_text("Well")
    assert page.evaluate("document.images.length > 4")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    expect(page.locator(".caption .mark")).to_have_count(page.locator("table").count())

    assert_accessible(page)
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert_accessible(page, only_visual=True)
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    too_wide = """[...document.querySelectorAll('table')]
        .filter(table => table.getBoundingClientRect().right > innerWidth)
        .map(table => table.getAttribute('aria-labelledby'))"""
    assert page.evaluate(too_wide) == []
    assert page.evaluate("document.documentElement.scrollWidth") == A4_TEXT_WIDTH


def test_four_criteria_and_eight_scores_leave_three_screens_to_read(page, tmp_path):
    system, criterion, judge, document = np.indices((12, 4, 3, 6)).reshape(4, -1)
    random = np.random.default_rng(0)
    answers = pd.DataFrame({"system": system, "participant": judge, "document": document}).assign(
        criterion=np.array(["coherence", "consistency", "fluency", "relevance"])[criterion],
        value=system + random.normal(size=len(system)),
    )
    outputs = answers.drop_duplicates(["system", "document"])[["system", "document"]]
    scores = pd.concat(
        outputs.assign(metric=f"score-{n}", value=random.random(len(outputs))) for n in range(8)
    )
    write_report(analyze(answers, "rating"), tmp_path, scores=scores)
    page.goto((tmp_path / "report.html").as_uri())

    expect(page.locator(".finding:visible")).to_have_count(4)
    expect(page.locator("table:visible")).to_have_count(1)
    expect(page.locator("img:visible")).to_have_count(1)
    methods = page.locator("#methods").bounding_box()
    assert methods["y"] + methods["height"] <= 3 * page.viewport_size["height"]
    page.get_by_text("Results · fluency").click()
    expect(page.get_by_role("table", name="fluency: results by system.")).to_be_visible()
