"""A large campaign's Design and Plan pages, which come at once and get their plan later."""

import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.models import Study
from judging.services.studies import outlines
from tests.factories import make_campaign, make_draft, make_organizer

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(client):
    study = make_draft("rating", make_campaign())
    study.campaign.documents.create(key="book", text="Long. " * 100_000, position=5)
    study.settings["documents"] = ["d1", "d2", "d3", "d4"]
    study.save()
    client.force_login(make_organizer("mine", study.campaign))
    return study


@pytest.fixture
def held(page, client, live_server, study):
    """The requests for the whole page, each of which waits until the test lets it go."""
    session = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([session | {"url": live_server.url}])
    routes = []
    page.route(lambda url: url.endswith("?whole"), lambda route: routes.append(route))

    def next_route():
        while not routes:
            page.wait_for_timeout(20)
        return routes.pop()

    return next_route


@pytest.mark.parametrize("name", ["change", "design", "plan"])
def test_the_first_page_plans_nothing_and_links_to_the_whole(study, client, monkeypatch, name):
    address = admin_url(f"study_{name}", study.pk)
    with monkeypatch.context() as patched:
        patched.delattr(outlines, "plan_of")
        assert 'href="?whole"' in client.get(address).text
    whole = client.get(address + "?whole").text
    assert ("The load on each judge" if name == "plan" else "Hours of judging") in whole
    assert 'href="?whole"' not in whole


def test_the_settings_come_first_and_the_forecast_follows(page, study, held, assert_accessible):
    page.goto(admin_url("study_change", study.pk))
    expect(page.get_by_role("heading", name="Working out the plan")).to_be_visible()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    assert_accessible(page)
    page.get_by_text("More", exact=True).click()
    held().continue_()
    expect(page.get_by_role("region", name="What this study could detect")).to_be_visible()
    expect(page.get_by_role("heading", name="Working out the plan")).to_have_count(0)
    expect(page.get_by_role("link", name="Clone")).to_be_visible()
    assert_accessible(page)


def test_a_draft_that_proves_unworkable_loses_its_buttons(page, study, held):
    Study.objects.update(settings=study.settings | {"documents": ["book"]})
    page.goto(admin_url("study_plan", study.pk))
    expect(page.get_by_role("link", name="Open the study")).to_be_visible()
    held().continue_()
    expect(page.get_by_role("heading", name="This study cannot open yet")).to_be_visible()
    expect(page.get_by_role("link", name="Open the study")).to_have_count(0)


def test_if_the_plan_does_not_arrive_a_link_asks_again(page, study, held):
    page.goto(admin_url("study_plan", study.pk))
    held().abort()
    expect(page.get_by_role("alert")).to_have_text("The server did not send the plan.")
    page.unroute_all()
    page.get_by_role("link", name="Show the plan").click()
    expect(page.get_by_role("heading", name="The load on each judge")).to_be_visible()
