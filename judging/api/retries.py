"""Safe retries: a request that comes again with its Idempotency-Key gets its first reply."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja.errors import HttpError

from judging.api.finding import caller
from judging.models.organizer import Receipt
from judging.services.storage.locks import holding

KEPT_FOR = timedelta(days=1)
KEY_HEADER = {
    "in": "header",
    "name": "Idempotency-Key",
    "schema": {"type": "string"},
    "description": "Any new random text. For a day, the same request with it is not done again.",
}


def once(request: HttpRequest, act: Callable[[], Any], *, atomic: bool) -> Any:
    """A retry waits for the request that it repeats, and then finds its receipt."""
    given = request.headers.get("Idempotency-Key", "")
    if not given:
        with _turn(atomic=atomic):
            return act()
    own = {"organizer": caller(request), "key": _digest(given.encode(errors="replace"))}
    fingerprint = _fingerprint(request)
    # By organizer, since on SQLite a lock for each key would leave a file for each.
    with holding(f"requests-{caller(request).pk}"):
        Receipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
        if receipt := Receipt.objects.filter(**own).first():
            if receipt.fingerprint != fingerprint:
                raise HttpError(409, _("This Idempotency-Key was used for another request."))
            return json.loads(receipt.reply)
        with _turn(atomic=atomic):
            result = act()
            reply = json.dumps(result, cls=DjangoJSONEncoder)
            Receipt.objects.create(**own, fingerprint=fingerprint, reply=reply)
        return result


@contextlib.contextmanager
def _turn(*, atomic: bool) -> Iterator[None]:
    """A form compares what is stored before it saves, so a brief act must not come in between.

    Long work has locks of its own, as it has in a job or a command, and holds up no form.
    """
    with contextlib.ExitStack() as stack:
        if atomic:
            stack.enter_context(holding("forms"))
            stack.enter_context(transaction.atomic())
        yield


def _fingerprint(request: HttpRequest) -> str:
    """A form is taken by its content, since each sending of it may have another boundary."""
    if request.content_type != "multipart/form-data":
        return _digest(ascii([request.method, request.get_full_path(), request.body]).encode())
    files = []
    for file in request.FILES.getlist("files"):
        files.append((file.name, [_digest(piece) for piece in file.chunks()]))
    return _digest(ascii([request.path, list(request.POST.lists()), files]).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
