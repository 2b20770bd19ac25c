"""What a proxy or a monitor asks, to know whether this server can take answers."""

import math
import time

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.models import Study
from judging.services.jobs.liveness import any_worker

# A judge's page sends an unsaved answer again well within this time.
_FAULT_SECONDS = 30
_failed_at = -math.inf


def note_storing(*, worked: bool) -> None:
    """A full disk can still be read, and a write for each check would be a stranger's to ask."""
    global _failed_at
    _failed_at = -math.inf if worked else time.monotonic()


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Judges need no worker, so its absence is no fault."""
    try:
        Study.objects.exists()
        has_worker = any_worker()
    except (OperationalError, InterfaceError):
        connection.close()
        return JsonResponse({"status": "database-away", "worker": False}, status=503)
    if time.monotonic() - _failed_at < _FAULT_SECONDS:
        return JsonResponse({"status": "cannot-store", "worker": has_worker}, status=503)
    return JsonResponse({"status": "ok", "worker": has_worker})
