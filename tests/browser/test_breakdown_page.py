import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.services.studies.dry_runs import simulate_study
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer

pytestmark = pytest.mark.django_db(transaction=True)


def test_from_a_field_to_wmt_s_clusters_and_their_export(
    page, client, live_server, assert_accessible
):
    campaign = make_campaign(documents=26, systems=SYSTEMS[:3])
    for document in campaign.documents.all():
        document.fields = {"domain": ["news", "speech", "文学"][document.position // 12]}
        document.save()
    study = simulate_study(make_draft("spans", campaign, stratify="domain"))
    client.force_login(make_organizer("mine", campaign))
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([{**cookie, "url": live_server.url}])

    page.goto(admin_url("study_breakdown", study.pk))
    expect(page.get_by_role("columnheader", name="文学 3 documents")).to_be_visible()
    expect(page.get_by_text("exploratory")).to_have_count(0)
    assert_accessible(page)
    page.set_viewport_size({"width": 390, "height": 768})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("link", name="WMT’s clusters").click()
    expect(page.get_by_text("The 3 domains have equal weight")).to_be_visible()
    page.get_by_role("button", name="Export with these tables").click()
    page.wait_for_url("**/job/**")
    assert study.jobs.get().arguments == {"by": [], "convention": "wmt"}
