"""The public link of a crowd. It leads each person to a judge's link of their own."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from judging.models import Study
from judging.models.crowd import PublicLink
from judging.services.crowd import joining
from judging.services.crowd.joining import Landing
from judging.views.screens import unknown_link_response

_COOKIE_SECONDS = 90 * 24 * 3600


# A browser does not send the cookie with another site's form, so a forged request can do no more
# than anyone who has the link.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    links = PublicLink.objects.select_related("study")
    if not (link := links.filter(token=token).first()):
        return unknown_link_response(request)
    cookie = f"hantei-crowd-{link.study_id}"
    secret = request.COOKIES.get(cookie, "")
    with translation.override(link.study.language):
        if request.method == "POST":
            landing = joining.choose(link, request.POST, secret)
        else:
            landing = joining.look(link, request.GET, secret)
        response = _response(request, link.study, landing)
    response.headers["Referrer-Policy"] = "no-referrer"
    if landing.secret:
        response.set_cookie(
            cookie,
            landing.secret,
            max_age=_COOKIE_SECONDS,
            # Above the token, so that it outlasts a new public link.
            path=request.path.removesuffix(f"{token}/"),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def _response(request: HttpRequest, study: Study, landing: Landing) -> HttpResponse:
    own_link = reverse("judge", args=[landing.token]) if landing.token else ""
    if not landing.kind:
        return HttpResponseRedirect(own_link, status=303)
    context = {
        "kind": landing.kind,
        "title": study.protocol_spec.label,
        # Without the query, which holds the platform id.
        "action": request.path,
        "own_link": own_link,
        **landing.context,
    }
    content = render_to_string(f"judging/screens/{landing.kind}.html", context)
    return HttpResponse(
        render_to_string("judging/base.html", context | {"content": content}),
        status=landing.status,
        headers={"Content-Language": study.language},
    )
