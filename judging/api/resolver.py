"""The API's place in the site's URLconf."""

from django.urls import URLResolver
from django.urls.resolvers import RoutePattern


class ApiResolver(URLResolver):
    """Imports the API once one of its addresses is resolved or reversed, and no sooner.

    It takes half a second, which a command that prints links and the judges' server can save.
    """

    def __init__(self, route: str) -> None:
        super().__init__(RoutePattern(route), "judging.api.urls", app_name="ninja", namespace="api")

    def _populate(self) -> None:
        """Any `reverse` has every resolver list its names, but reads a namespace's by itself."""
