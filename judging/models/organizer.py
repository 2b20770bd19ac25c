from django.contrib.auth.models import AbstractUser
from django.utils.translation import gettext_lazy as _


class Organizer(AbstractUser):
    """Someone who signs in to run campaigns. Judges have links, not accounts."""

    class Meta:
        verbose_name = _("organizer")
        verbose_name_plural = _("organizers")
