"""The admin site, which is all that an organizer sees of Hantei."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import path
from django.views.i18n import set_language


class OrganizerSite(admin.AdminSite):
    site_title = site_header = "Hantei"
    site_url = None
    enable_nav_sidebar = False

    def get_urls(self) -> list[Any]:
        # Open to all, since the sign-in page has the language switcher too.
        return [path("language/", set_language, name="language"), *super().get_urls()]

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:index")
