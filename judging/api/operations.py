"""What every operation shares: the token, the body's limits, the errors and safe retries."""

import functools
import json
import secrets
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from ninja import Field, NinjaAPI, Schema, Status
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer

from judging.api.paging import Page
from judging.api.retries import KEY_HEADER, once
from judging.models import Organizer
from judging.services.importing.configuration import check_storable
from judging.services.studies.finding import UnknownNameError
from judging.services.tokens import organizer_with
from metrics import __version__
from metrics.errors import InputError, Problem

_View = TypeVar("_View", bound=Callable[..., Any])


class ProblemOut(Schema):
    """One fault. `row` is the number that a spreadsheet or an editor shows."""

    cause: str
    remedy: str
    file: str
    row: int | None
    column: str


class Refusal(Schema):
    problems: list[ProblemOut]


class NotesOut(Schema):
    notes: list[str] = Field(description="What a person should read, though nothing failed.")


class _Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Organizer | None:
        own = settings.HANTEI_LOCAL_TOKEN
        if own and secrets.compare_digest(token.encode(errors="replace"), own.encode()):
            return Organizer.objects.filter(is_superuser=True, is_active=True).first()
        return organizer_with(token)


class _Parser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return storable(json.loads(request.body))


def storable(value: Any) -> Any:
    """Raises ValueError for JSON that a database would refuse."""
    check_storable(value)
    json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    return value


api = NinjaAPI(
    title="Hantei",
    version=__version__,
    description="Import texts, run studies with judges and models, and fetch their results.",
    urls_namespace="api",
    # Its page would load scripts from another site.
    docs_url=None,
    auth=_Token(),
    parser=_Parser(),
)
api.add_decorator(never_cache, mode="view")


def operation(
    method: str,
    path: str,
    reply: Any,
    status: int = 200,
    *,
    atomic: bool = True,
    recorded: bool = True,
) -> Callable[[_View], _View]:
    """Registers a view. An `atomic` one is brief, and takes its turn with the admin's forms.

    The reply of one that is `recorded` is kept for a retry, so it must hold no person's name.
    """
    recorded = recorded and method != "GET"
    is_page = isinstance(reply, type) and issubclass(reply, Page)

    def register(view: _View) -> _View:
        @functools.wraps(view)
        def respond(request: HttpRequest, **given: Any) -> Any:
            act = functools.partial(view, request, **given)
            result = once(request, act, atomic=atomic) if recorded else act()
            if is_page:
                result = {"columns": reply.declared_columns()} | result
            return result if isinstance(result, HttpResponseBase) else Status(status, result)

        extra = {"parameters": [KEY_HEADER]} if recorded else None
        api.api_operation(
            [method],
            path,
            response={status: reply, frozenset([400, 401, 404, 409, 413, 422, 503]): Refusal},
            operation_id=view.__name__,
            url_name=f"api_{view.__name__}",
            tags=[view.__module__.rpartition(".")[2]],
            openapi_extra=extra,
        )(respond)
        return view

    return register


def refusal(status: int, *problems: Problem) -> HttpResponse:
    return JsonResponse({"problems": list(map(asdict, problems))}, status=status)


@csrf_exempt
def no_such_address(request: HttpRequest) -> HttpResponse:
    remedy = _("The addresses are listed in /api/v1/openapi.json.")
    return refusal(404, Problem(_("The API has no such address."), remedy))


@api.exception_handler(Exception)
def _refused(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, InputError):
        return refusal(404 if isinstance(error, UnknownNameError) else 422, *error.problems)
    # The site logs it, or tells a database that is away from a fault.
    raise error


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return refusal(404, *(each for each in error.args if isinstance(each, Problem)))


@api.exception_handler(AuthenticationError)
def _not_let_in(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    remedy = _("Make one under “API tokens” in your account’s menu, or with: hantei token NAME")
    response = refusal(401, Problem(_("The token is missing, wrong or revoked."), remedy))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _not_taken(request: HttpRequest, error: HttpError) -> HttpResponse:
    if error.status_code == 400:
        cause = _("The request is not valid JSON, or holds a value that cannot be stored.")
        return refusal(400, Problem(cause))
    return refusal(error.status_code, Problem(error.message))


@api.exception_handler(ValidationError)
def _not_valid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # A place starts with the part of the request, and in a body with the view's own name for it.
    places = (each["loc"][2 if each["loc"][0] == "body" else 1 :] for each in error.errors)
    named = zip(places, (each["msg"] for each in error.errors), strict=True)
    causes = (": ".join(filter(None, (".".join(map(str, place)), text))) for place, text in named)
    return refusal(422, *(Problem(f"{cause}.") for cause in causes))
