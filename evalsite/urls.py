from django.contrib import admin
from django.urls import path
from django.views.generic import RedirectView

from judging.views.judge import judge

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("judge/<slug:token>/", judge, name="judge"),
    path("admin/", admin.site.urls),
]
