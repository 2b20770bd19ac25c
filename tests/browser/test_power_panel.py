import pytest
from django.urls import reverse
from playwright.sync_api import expect

from judging.services.studies.dry_runs import simulate_study
from tests.factories import make_campaign, make_draft, make_organizer

pytestmark = pytest.mark.django_db(transaction=True)


def address(study):
    return reverse("admin:judging_study_design", args=[study.pk])


def test_the_organizer_changes_the_assumptions_and_chooses_a_pilot(
    page, client, live_server, assert_accessible
):
    study = make_draft("relevance", make_campaign(topics=3))
    simulate_study(study)
    client.force_login(make_organizer("mine", study.campaign))
    session = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([session | {"url": live_server.url}])
    page.goto(address(study))
    panel = page.get_by_role("region", name="What this study could detect")
    expect(panel).to_contain_text("could detect almost nothing")

    panel.get_by_text("Change the assumptions").click()
    for label in ("Spread over topics or documents", "Spread over judges", "Noise"):
        panel.get_by_label(label).fill("0.001")
    panel.get_by_role("button", name="Recalculate").click()
    expect(panel).to_contain_text("0.001 of noise")
    expect(panel).not_to_contain_text("could detect almost nothing")
    assert_accessible(page)

    page.set_viewport_size({"width": 390, "height": 800})
    panel.get_by_role("link", name="Use the defaults").click()
    expect(panel).to_contain_text("0.080 of noise")
    panel.get_by_text("Change the assumptions").click()
    panel.get_by_label("Pilot").select_option(label="relevance-simulated (simulated answers)")
    panel.get_by_role("button", name="Recalculate").click()
    expect(panel.locator(".notice").first).to_contain_text("answers are simulated")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)


def test_a_wrong_value_or_another_campaigns_pilot_gives_no_forecast(client):
    study = make_draft()
    theirs = simulate_study(make_draft(campaign=make_campaign("theirs")))
    client.force_login(make_organizer("mine", study.campaign))
    assert "Hours of judging" in client.get(address(study)).text
    for query, message in [
        ({"pilot": theirs.pk}, "Select a valid choice"),
        ({"difference": 4}, "difference must be from"),
        ({"noise_sd": "much"}, "Enter a number"),
    ]:
        html = client.get(address(study), query).text
        assert message in html
        assert "Hours of judging" not in html
