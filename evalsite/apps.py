from django.contrib.admin import apps

from judging.admin import load_modules


class AdminConfig(apps.AdminConfig):
    default_site = "judging.admin.site.OrganizerSite"

    def ready(self) -> None:
        super().ready()
        load_modules()
