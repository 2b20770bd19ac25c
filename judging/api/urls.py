"""The API's addresses. Importing a module of operations registers them."""

from django.urls import re_path

from judging.api import (  # noqa: F401
    campaigns,
    instructions,
    jobs,
    judges,
    model_judges,
    people,
    results,
    studies,
    waves,
)
from judging.api.operations import api, no_such_address

# `ApiResolver` gives them their namespace.
_patterns, _app_name, _namespace = api.urls
urlpatterns = [*_patterns, re_path("", no_such_address, name="api_elsewhere")]
