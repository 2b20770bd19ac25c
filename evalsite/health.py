"""What a proxy or a monitor asks, to know whether this server can take answers."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.models import Study
from judging.services.jobs.liveness import any_worker


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """With the database away, the middleware makes this a 503. Judges need no worker."""
    Study.objects.exists()
    return JsonResponse({"status": "ok", "worker": any_worker()})
