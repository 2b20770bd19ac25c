"""Every form of the admin is guarded against being out of date, or is known to need no guard."""

import pytest
from django.contrib import admin
from django.test import Client
from django.urls import resolve

from judging.admin import load_modules
from judging.admin.pages import Page
from judging.admin.staleness import FIELD, REDRAW, Fact, record_of
from tests import routes
from tests.factories import make_organizer
from tests.forms import forms_in
from tests.safety.test_routes import DERIVED, changing_nothing
from tests.world import make_world, undone

pytestmark = pytest.mark.django_db

# By the route that a form is sent to. Any other must name its facts: see `Page.shown`.
OVERWRITING_NOTHING = {
    "They only add something": "campaign_new_study campaign_upload campaign_add_files "
    "campaign_task_b organizer_add person_add study_next analysis_start campaign_upload_task",
    "They add or remove one named organizer": "campaign_change",
    "They compute from whatever is stored then": "study_dry_run study_export campaign_search "
    "campaign_retrieval study_breakdown job_change",
    "It can be undone, and is refused if done already": "study_reopen",
    "They add a run, or replace one only by name and with a box ticked": "study_model_ask "
    "study_model_import",
    "They export, stop a run or leave it out, which can be undone": "study_models study_model_run",
    "They add or remove one named token": "tokens",
    "They show nothing that is stored": "login password_change auth_user_password_change "
    "study_find_person",
}
UNGUARDED = {name for names in OVERWRITING_NOTHING.values() for name in names.split()}


@pytest.fixture(scope="module")
def pages(shared_rows):
    """A signed-in client, and each form with its route and the address that it is sent to."""

    def walk():
        world, client = make_world(), Client()
        client.force_login(make_organizer("root", world.campaign, superuser=True))
        make_organizer("colleague", world.campaign)
        # A draft has other forms at some of the same addresses.
        addresses = [*routes.addresses(world).items()]
        addresses += [
            each
            for each in routes.addresses(world, world.crowd_draft).items()
            if each[0] in ("study_recruitment", "study_controls")
        ]
        found = []
        for name, address in addresses:
            if not address.startswith("/admin/") or name == "preview":
                continue
            page = client.get(address)
            if page.status_code == 200 and page["Content-Type"].startswith("text/html"):
                found += [(each.action or address, each) for each in forms_in(page.text)]
        return client, found

    return shared_rows(walk)


def route_of(address):
    return resolve(address.partition("?")[0]).url_name.removeprefix("judging_")


def test_each_route_that_takes_a_form_guards_it_or_needs_no_guard(pages):
    _client, forms = pages
    guarded = {route_of(address) for address, form in forms if FIELD in form.data}
    assert {route_of(address) for address, _form in forms} - guarded - UNGUARDED == set()
    assert guarded & UNGUARDED == set()
    assert guarded >= {"study_edit", "study_open", "campaign_scores", "organizer_change"}


def test_so_does_a_page_whose_form_shows_only_in_a_state_that_the_walk_lacks():
    load_modules()
    taking = {
        route.name.removeprefix("judging_"): page
        for model_admin in admin.site._registry.values()
        for route in model_admin.get_urls()
        if hasattr(page := getattr(route.callback, "view_class", None), "shown")
        and hasattr(page, "post")
    }
    assert "study_open" in taking
    assert {name for name, page in taking.items() if page.shown is Page.shown} - UNGUARDED == set()


def guarded_forms(pages):
    client, forms = pages
    for address, form in forms:
        if FIELD in form.data:
            yield client, address, form


def test_no_form_is_out_of_date_as_it_comes_even_in_another_language(pages):
    for client, address, form in guarded_forms(pages):
        with changing_nothing(address, but=DERIVED):
            page = client.post(address, form.data | {REDRAW: ""}, headers={"Accept-Language": "ja"})
        assert not page.context["changed_meanwhile"], address
        [again] = [
            each
            for each in forms_in(page.text)
            if each.buttons == form.buttons and FIELD in each.data
        ]
        assert typed(again) == typed(form), address


def test_a_form_that_is_out_of_date_changes_nothing_and_says_so(pages):
    stale = record_of({"gone": Fact("Something", "that has gone")})
    for client, address, form in guarded_forms(pages):
        # Some forms overwrite only with this box ticked, or by their last button that saves.
        boxes = {f"{prefix}-replace": "on" for prefix in ("pool", "upload", "qrels")}
        saving = next((each for each in form.buttons if "save" in str(each)), {})
        with undone(), changing_nothing(address, but=DERIVED):
            page = client.post(address, form.data | boxes | saving | {FIELD: stale})
        assert "that has gone" in page.text, address


def typed(form):
    return {k: v for k, v in form.data.items() if k not in (FIELD, "csrfmiddlewaretoken")}
