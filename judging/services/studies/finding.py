"""Finding a campaign or a study by the name that a command was given."""

from django.utils.translation import gettext as _

from judging.models import Campaign, Study
from metrics.errors import InputError, Problem, suggest


def find_campaign(key: str) -> Campaign:
    if campaign := Campaign.objects.filter(key=key).first():
        return campaign
    raise InputError(
        Problem(
            _("There is no campaign called “%(key)s”.") % {"key": key},
            suggest(key, Campaign.objects.values_list("key", flat=True))
            or _("Load one with import_campaign, and check HANTEI_DATA."),
        )
    )


def find_study(name: str) -> Study:
    """Finds a study by its full name, CAMPAIGN/STUDY."""
    campaign_key, _slash, key = name.rpartition("/")
    studies = Study.objects.select_related("campaign")
    if study := studies.filter(campaign__key=campaign_key, key=key).first():
        return study
    raise InputError(
        Problem(
            _("There is no study called “%(name)s”.") % {"name": name},
            suggest(name, map(str, studies))
            or _("Load one with import_campaign, and check HANTEI_DATA."),
        )
    )
