"""Takes organizers' forms one at a time, and a button that is pressed twice only once.

One at a time, because a form is compared with what is stored before it is saved, and no other form
may come in between.
"""

import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils.crypto import salted_hmac

from judging.services.storage.locks import holding

# The same press any later is meant, as for a second export from a page that was left open.
REPEAT_SECONDS = 10

_LAST_PRESS = "last_press"


def take_press(request: HttpRequest, act: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """A repeated press goes where the first one led, which the browser did not wait to hear."""
    with holding("forms"):
        # Each drawing of a page masks this token anew, so it tells which page a press is from.
        if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
            return act()
        # The request's own session was read before it had its turn.
        key, press = request.session.session_key, _fingerprint(request)
        last = type(request.session)(key).get(_LAST_PRESS)
        if last and last["press"] == press and time.time() - last["at"] < REPEAT_SECONDS:
            return HttpResponseRedirect(last["led_to"])
        response = act()
        if isinstance(response, HttpResponseRedirect) and request.session.session_key == key:
            request.session[_LAST_PRESS] = {
                "press": press,
                "at": time.time(),
                "led_to": response.url,
            }
            request.session.save()
            request.session.modified = False
        return response


def _fingerprint(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _name, each in request.FILES.lists() for file in each]
    sent = ascii([request.path, list(request.POST.lists()), files])
    return salted_hmac(__name__, sent, algorithm="sha256").hexdigest()
