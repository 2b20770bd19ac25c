"""Every organizer's page, as axe and a phone see it."""

import pytest

from judging.admin.pages import admin_url
from judging.models import Output
from judging.services.studies import participants
from judging.services.studies.dry_runs import simulate_study
from tests.admin_routes import list_addresses, make_busy_campaign, object_addresses
from tests.browser.admin_page import sign_in
from tests.factories import Judge, make_draft, make_organizer

# The narrowest that WCAG asks for, which is also a laptop at 400% zoom.
NARROW = {"width": 320, "height": 700}
# The other pages that ask before acting are made of the same parts as these.
STUDY_PAGES = "change design plan links link_sheet answers problems results log judge replace"


@pytest.fixture
def addresses(transactional_db):
    campaign, draft, study = make_busy_campaign()
    organizer = make_organizer("root", campaign, superuser=True)
    first, _second, third = study.participants.all()[:3]
    participants.exclude(first, "A fire alarm", organizer, block=2)
    participants.revoke_link(third, organizer)
    Judge(study.participants.last()).finish(seconds=0.2)
    broken = make_draft(campaign=campaign, key="broken", size=8)
    dry_run = simulate_study(make_draft(campaign=campaign, key="all", judges_per_item=3))
    own, cut = object_addresses(study), Output.objects.filter(document__key="d1").first()
    return [
        "/admin/",
        "/admin/password_change/",
        "/admin/nowhere/",
        *(own[f"study_{name}"] for name in STUDY_PAGES.split()),
        *(own[f"campaign_{name}"] for name in ("change", "protocols", "new_study", "delete")),
        *(own["document_change"], own["topic_change"], admin_url("output_change", cut.pk)),
        *list_addresses(campaign).values(),
        *(admin_url(f"study_{name}", draft.pk) for name in ("change", "plan", "open")),
        *(admin_url(f"study_{name}", dry_run.pk) for name in ("results", "answers")),
        admin_url("study_change", broken.pk),
        *(admin_url("organizer_changelist"), admin_url("organizer_add")),
        admin_url("organizer_change", organizer.pk),
    ]


@pytest.mark.parametrize(
    "options", [{}, {"viewport": NARROW, "color_scheme": "dark"}], ids=["laptop", "dark-phone"]
)
def test_axe_finds_nothing_and_no_page_scrolls_sideways(
    new_page, addresses, assert_accessible, options
):
    page = new_page(**options)
    page.goto("/admin/login/")
    assert_accessible(page)
    sign_in(page, "root")
    for address in addresses:
        page.goto(address)
        page.locator("details:not(.menu)").evaluate_all("all => all.forEach(e => e.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        assert_accessible(page, only_visual=bool(options))
