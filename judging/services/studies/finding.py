"""Finding a campaign, a study or a judge by the name that a command or a script gave."""

from collections.abc import Iterable
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, Participant, Study
from metrics.errors import InputError, Problem, suggest

_Row = TypeVar("_Row", bound=Model)


class UnknownNameError(InputError):
    """Nothing that the caller may see has this name."""


def find_campaign(key: str, among: QuerySet[Campaign] | None = None) -> Campaign:
    campaigns = Campaign.objects.all() if among is None else among
    if campaign := _first(campaigns, key=key):
        return campaign
    cause = _("There is no campaign called “%(key)s”.") % {"key": key}
    raise _unknown(cause, key, campaigns.values_list("key", flat=True), sees_all=among is None)


def find_campaigns(key: str) -> list[Campaign]:
    """The campaign with this key or, if there is none, those of the shared task that has it."""
    is_campaign = Campaign.objects.filter(key=key).exists()
    members = [] if is_campaign or not key else list(Campaign.objects.filter(task=key))
    return members or [find_campaign(key)]


def find_studies(name: str) -> list[Study]:
    """The study CAMPAIGN/STUDY, or for TASK/STUDY that study in each campaign of a shared task."""
    task, _slash, key = name.rpartition("/")
    is_task = task and not Campaign.objects.filter(key=task).exists()
    studies = Study.objects.select_related("campaign").filter(campaign__task=task, key=key)
    return (list(studies.order_by("campaign__key")) if is_task else []) or [find_study(name)]


def find_study(name: str, among: QuerySet[Study] | None = None) -> Study:
    """Finds a study by its full name, CAMPAIGN/STUDY."""
    campaign_key, _slash, key = name.rpartition("/")
    studies = (Study.objects.all() if among is None else among).select_related("campaign")
    if study := _first(studies, campaign__key=campaign_key, key=key):
        return study
    cause = _("There is no study called “%(name)s”.") % {"name": name}
    raise _unknown(cause, name, map(str, studies), sees_all=among is None)


def find_judge(study: Study, key: str) -> Participant:
    if judge := _first(study.participants.all(), key=key):
        return judge
    cause = _("The study has no judge called “%(key)s”.") % {"key": key}
    raise _unknown(cause, key, study.participants.values_list("key", flat=True))


def _first(rows: QuerySet[_Row], **keys: str) -> _Row | None:
    # PostgreSQL refuses even to look for a NUL.
    return None if "\0" in "".join(keys.values()) else rows.filter(**keys).first()


def _unknown(
    cause: str, name: str, known: Iterable[str], *, sees_all: bool = False
) -> UnknownNameError:
    if_empty = _("Load one with import_campaign, and check HANTEI_DATA.") if sees_all else ""
    return UnknownNameError(Problem(cause, suggest(name[:400], known) or if_empty))
