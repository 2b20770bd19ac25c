from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    default_site = "judging.admin.site.OrganizerSite"
