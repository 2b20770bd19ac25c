import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.services.scores import choose_metrics
from judging.services.studies.dry_runs import simulate_study
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("width", [1366, 390])
def test_from_choosing_metrics_to_one_output_and_to_a_study(
    new_page, client, live_server, run_jobs, assert_accessible, width
):
    campaign = make_campaign()
    campaign.systems.filter(key=SYSTEMS[0]).update(is_reference=True)
    study = simulate_study(make_draft(campaign=campaign))
    client.force_login(make_organizer("mine", campaign))
    page = new_page(viewport={"width": width, "height": 768})
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([{**cookie, "url": live_server.url}])

    def check(heading):
        expect(page.get_by_role("heading", name=heading).first).to_be_visible()
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.goto(admin_url("campaign_change", campaign.pk))
    page.get_by_role("link", name="Scores").click()
    page.get_by_text("Choose the metrics").click()
    for name in ("entropy", "coincidence"):
        page.get_by_label(name, exact=True).check()
    page.get_by_text("Parameters (entropy)").click()
    page.get_by_label("a", exact=True).fill("9")
    page.get_by_role("button", name="Score by these metrics").click()
    expect(page.get_by_text("less than or equal to 1.5")).to_be_visible()
    check("Systems")

    page.get_by_label("a", exact=True).fill("1.3")
    page.get_by_role("button", name="Score by these metrics").click()
    page.wait_for_url("**/job/**")
    run_jobs()
    expect(page.get_by_role("columnheader", name="entropy a=1.3")).to_be_visible()
    check("Errors by position")

    page.get_by_role("link", name=SYSTEMS[1]).click()
    page.get_by_role("link", name="entropy").click()
    check(SYSTEMS[1])
    page.get_by_role("link", name="d2").click()
    expect(page.locator("mark")).to_have_text(["Version", "2", "of story 2. It is brief."])
    check("Output")
    page.get_by_role("link", name="Matching sentences").click()
    expect(page.locator("li.matched")).to_contain_text("It is brief.")
    check("Not in the document")

    page.goto(admin_url("study_results", study.pk))
    check("Agreement with people")

    choose_metrics(campaign, ["chrf"], replace=True)
    page.reload()
    page.get_by_role("link", name="Score it anew").click()
    check("Score this study anew?")
    page.get_by_role("button", name="Score it anew").click()
    page.wait_for_url("**/job/**")
    run_jobs()
    expect(page.get_by_role("columnheader", name="chrf")).to_be_attached()
