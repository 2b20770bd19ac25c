import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from tests.collection import make_collection
from tests.factories import make_organizer

pytestmark = pytest.mark.django_db(transaction=True)


def test_from_a_query_to_a_pool_and_to_retrieval_from_summaries(
    page, client, live_server, run_jobs, assert_accessible, monkeypatch
):
    campaign = make_collection()
    client.force_login(make_organizer("mine", campaign))
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([{**cookie, "url": live_server.url}])
    page.set_viewport_size({"width": 390, "height": 768})

    def start(button):
        page.get_by_role("button", name=button).click()
        page.wait_for_url("**/job/**")
        run_jobs()
        page.reload()

    def check(heading):
        expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.goto(admin_url("campaign_change", campaign.pk))
    page.get_by_role("link", name="Search", exact=True).click()
    start("Build the index")
    page.goto(admin_url("campaign_search", campaign.pk))
    page.get_by_role("searchbox").fill("bridges")
    page.keyboard.press("Enter")
    expect(page.locator(".hits a")).to_have_text(["Bridge reopens", "Fares"])
    page.get_by_text("Search with a topic").click()
    page.get_by_role("link", name="Weather").click()
    expect(page.locator(".hits a")).to_have_text(["Drought", "Floods"])
    check("Town news")

    page.get_by_role("link", name="Runs and pooling").click()
    start("Pool the topics")
    page.get_by_role("link", name="See the runs").click()
    expect(page.get_by_text("Texts to grade: 4")).to_be_visible()
    page.get_by_text("Upload a run").click()
    check("Runs")
    page.get_by_role("link", name="New assessment study").click()
    expect(page.get_by_role("heading", name="New study")).to_be_visible()

    monkeypatch.setattr("judging.admin.uploads.pages._TUNNEL_BYTES", 20)
    page.set_extra_http_headers({"CF-Ray": "0123456789abcdef-NRT"})
    page.goto(admin_url("campaign_grade_sets", campaign.pk))
    qrels = {"name": "qrels.txt", "mimeType": "text/plain", "buffer": b"t1 0 d2 2\nt2 0 d3 2\n"}
    field, notice = page.get_by_label("File", exact=True), page.get_by_text("tunnel takes")
    field.set_input_files(qrels | {"buffer": b"x" * 21})
    expect(notice).to_be_visible()
    assert not field.evaluate("input => input.checkValidity()")
    field.set_input_files(qrels)
    expect(notice).to_be_hidden()
    page.get_by_label("Name of the set").fill("second")
    start("Upload the grades")
    page.goto(admin_url("campaign_grade_sets", campaign.pk))
    check("second")

    page.get_by_role("link", name="Retrieval from summaries").click()
    page.get_by_label("Set of grades").select_option("second")
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url("**/job/**")
    run_jobs()
    # The full texts find both relevant texts, and the first sentences one.
    recalls = page.locator("table").first.locator("td:nth-of-type(2)")
    expect(recalls).to_contain_text(["1.000", "0.500"])
    page.get_by_text("Differences from the full texts").first.click()
    check("Answer Level A")
