from django.contrib import admin
from django.urls import path, re_path
from django.views.generic import RedirectView

from evalsite.health import health
from judging.admin import load_modules
from judging.admin.studies.design import PreviewPage
from judging.admin.tour import TourPage, TourReport
from judging.api.resolver import ApiResolver
from judging.views import mangled
from judging.views.joining import join
from judging.views.judge import judge
from judging.views.preview import preview_response
from judging.views.work import work

# Here, and not when Django starts, so that a command which needs no address is spared them.
load_modules()

# The admin and the judge's pages know nothing of each other, and meet only here.
preview = admin.site.admin_view(PreviewPage.as_view(respond=preview_response))

handler400 = "evalsite.wrong_host.bad_request"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    re_path(r"^health/?$", health, name="health"),
    path("judge/<slug:token>/", judge, name="judge"),
    path("join/<slug:token>/", join, name="join"),
    path("work/<slug:token>/", work, name="work"),
    re_path(mangled.PATTERN, mangled.mangled_link, name="mangled_link"),
    path("tour/<slug:token>/", TourPage.as_view(), name="tour"),
    path("tour/<slug:token>/report/<int:pk>/", TourReport.as_view(), name="tour_report"),
    path("admin/judging/study/<int:pk>/preview/", preview, name="preview"),
    path("admin/", admin.site.urls),
    ApiResolver("api/v1/"),
]
