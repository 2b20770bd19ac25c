"""Every route of the API, as everyone who might come, and then with whatever a fuzzer sends."""

import hypothesis
import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from django.test import Client
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from judging.api.operations import api
from judging.services.tokens import new_api_token
from tests import routes
from tests.routes import RULES, Rule
from tests.safety.test_routes import DERIVED, changing_nothing, marked
from tests.world import make_world, undone

pytestmark = pytest.mark.django_db

# Those that are about no stored thing. An import for another's key fails in its job.
OPEN_TO_EVERY_TOKEN = {
    "api_list_campaigns",
    "api_list_studies",
    "api_list_jobs",
    "api_import_files",
    "api_list_model_servers",
    "api_list_people",
    "api_import_people",
}
BODIES = {
    "draft_study": {"protocol": "relevance"},
    "run_model": {"model": "m"},
    "estimate_run": {"model": "m"},
    "correct_instructions": {"text": "Read twice.", "reason": "why"},
}
BODIES |= {f"{verb}_judge": {"reason": "why"} for verb in ("exclude", "readmit", "replace")}


@pytest.fixture(scope="module")
def theirs(shared_rows):
    return shared_rows(make_world, "theirs", marked)


@pytest.fixture(scope="module")
def mine(shared_rows):
    return shared_rows(make_world, "mine")


def requests_about(world, **replaced):
    """By route name: its method, address and body."""
    patterns, paths = routes.patterns(), api.get_openapi_schema(path_prefix="")["paths"]
    named = {"name": world.person.name}
    bodies = BODIES | {f"{verb}_person": named for verb in ("revoke", "reissue", "erase", "unseat")}
    bodies["rename_person"] = named | {"new_name": "Judge Alder"}
    bodies["seat_people"] = {"names": [world.person.name]}
    found = {}
    for method, operation in (each for path in paths.values() for each in path.items()):
        name = f"api_{operation['operationId']}"
        address = routes.filled(patterns[name], routes.arguments(name, world) | replaced)
        found[name] = method, address, bodies.get(operation["operationId"], {})
    assert found.keys() == {name for name, rule in RULES.items() if rule is Rule.TOKEN}
    return found


def send(request, token, client=None):
    method, address, body = request
    content = {} if method == "get" else {"data": body, "content_type": "application/json"}
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return getattr(client or Client(), method)(address, headers=headers, **content)


def test_the_addresses_are_real_and_looking_changes_nothing(theirs):
    token = new_api_token(theirs.owner)
    for name, request in requests_about(theirs).items():
        with undone():
            if request[0] == "get":
                with changing_nothing(name, but=(*DERIVED, "apitoken")):
                    reply = send(request, token)
                assert reply.status_code == 200, name
            else:
                reply = send(request, token)
                assert reply.status_code in (200, 202, 204, 422), name
        assert "no-store" in reply["Cache-Control"], name


@pytest.mark.parametrize("who", ["nobody", "signed in", "judge", "revoked", "former organizer"])
def test_only_a_current_organizers_token_lets_anyone_in(who, theirs):
    client, token = Client(), new_api_token(theirs.owner)
    if who == "signed in":
        client.force_login(theirs.owner)
    if who == "revoked":
        theirs.owner.tokens.all().delete()
    if who == "former organizer":
        type(theirs.owner).objects.filter(pk=theirs.owner.pk).update(is_active=False)
    token = {"nobody": "", "signed in": "", "judge": theirs.judge.token}.get(who, token)
    for name, request in requests_about(theirs).items():
        with changing_nothing(name):
            assert send(request, token, client).status_code == 401, name


def test_another_organizers_token_finds_nothing(theirs, mine):
    token = new_api_token(mine.owner)
    mixed = {
        "api_download_file": requests_about(mine, file=theirs.ids["file"])["api_download_file"]
    }
    for name, request in [*requests_about(theirs).items(), *mixed.items()]:
        with changing_nothing(name, but=["apitoken"]):
            reply = send(request, token)
        assert (reply.status_code == 404) == (name not in OPEN_TO_EVERY_TOKEN), name
        # A refusal repeats the key or the name that was asked for.
        told = reply.text.replace(theirs.campaign.key, "").replace(theirs.person.name, "")
        assert "classified" not in told, name
        assert theirs.person.pseudonym not in reply.text, name


def test_no_request_brings_a_server_error_or_an_undeclared_reply(mine):
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    try:
        schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
        headers = {"Authorization": f"Bearer {new_api_token(mine.owner)}"}
        operations = [each.ok() for each in schema.get_all_operations()]
        assert len(operations) == len(requests_about(mine))
        for operation in operations:
            fuzz(operation, headers, routes.arguments("api", mine))
    finally:
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)


def fuzz(operation, headers, real):
    checks = [not_a_server_error, status_code_conformance]
    checks += [response_schema_conformance] * ("files/" not in operation.path)
    modes = schemathesis.GenerationMode
    cases = hypothesis.strategies.one_of(operation.as_strategy(generation_mode=m) for m in modes)

    @hypothesis.settings(max_examples=9, suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(cases, hypothesis.strategies.booleans())
    def attempt(case, is_wild):
        # Random keys name nothing, and would leave every body unread.
        if not is_wild:
            case.path_parameters = {name: real[name] for name in case.path_parameters or ()}
        with undone():
            case.call_and_validate(headers=headers, checks=checks)

    attempt()
