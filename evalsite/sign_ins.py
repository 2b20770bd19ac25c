"""Whose wrong passwords count together, so that a stranger's never lock an organizer out.

Failures are counted for each username and sender. The sender is the first of these that applies:

1. a browser that has signed in under that name before, known by a signed cookie;
2. the address that the request came from, unless that is a tunnel's;
3. behind a tunnel, the address that it forwards or, if it forwards none, the browser.

A guesser can invent senders of the third kind, so their failures also share one ceiling.
"""

import hashlib
import ipaddress
import secrets
from datetime import timedelta
from urllib.parse import urlsplit

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

_COOKIE = "hantei-browser"
_REMEMBERED = timedelta(days=365)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# django-axes stores an address, so a browser gets one from the range that is never routed.
_UNROUTED = ipaddress.ip_network("100::/64")


def sender(request: HttpRequest) -> str:
    """Who is signing in, which django-axes takes in place of the client's address."""
    if browser := known_browser(request):
        return _stand_in(browser)
    if not _is_relayed(request):
        return str(request.META.get("REMOTE_ADDR", ""))
    # A tunnel adds the address that it saw after any that the client sent.
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        return str(ipaddress.ip_address(forwarded))
    except ValueError:
        return _stand_in(request.COOKIES.get(settings.CSRF_COOKIE_NAME, ""))


def known_browser(request: HttpRequest) -> str:
    """The id of a browser that has signed in under the name that it now sends, or nothing."""
    salt = _username(request)
    return request.get_signed_cookie(_COOKIE, "", salt=salt, max_age=_REMEMBERED) or ""


def remember_browser(request: HttpRequest, response: HttpResponse) -> None:
    response.set_signed_cookie(
        _COOKIE,
        secrets.token_hex(16),
        salt=request.user.get_username(),
        max_age=_REMEMBERED,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def is_past_ceiling(request: HttpRequest) -> bool:
    if known_browser(request) or not _is_relayed(request):
        return False
    recent = AccessAttempt.objects.filter(
        username=_username(request), attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME
    )
    failures = recent.aggregate(total=Sum("failures_since_start", default=0))["total"]
    return bool(failures >= settings.HANTEI_FAILURE_CEILING)


def _username(request: HttpRequest) -> str:
    """As the sign-in form reads it, so that no other spelling of a name has a count of its own."""
    typed = request.POST.get("username", "").strip().replace("\0", "")
    return AbstractBaseUser.normalize_username(typed[:200])


def _is_relayed(request: HttpRequest) -> bool:
    """Whether the request came from a tunnel or proxy whose word for the sender is not trusted."""
    address, public = request.META.get("REMOTE_ADDR", ""), urlsplit(settings.HANTEI_URL)
    if settings.HANTEI_PROXY:
        return bool(address == settings.HANTEI_PROXY)
    is_published = public.hostname not in (None, *_LOOPBACK)
    return public.scheme == "https" or (is_published and address in _LOOPBACK)


def _stand_in(browser: str) -> str:
    return str(_UNROUTED[int.from_bytes(hashlib.sha256(browser.encode()).digest()[:8])])
