"""Storing a draft study that was written in the admin."""

from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _

from judging.models import Campaign, Study
from judging.services.studies.creating import check_study_key
from metrics.errors import InputError, Problem


def free_key(campaign: Campaign, stem: str) -> str:
    """The stem itself or, if a study has it, the stem with the first free number."""
    taken = set(campaign.studies.values_list("key", flat=True))
    keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(key for key in keys if key not in taken)


def check_free_key(study: Study, key: str) -> None:
    check_study_key(key)
    if study.campaign.studies.filter(key=key).exclude(pk=study.pk).exists():
        cause = _("The campaign already has a study called “%(key)s”.") % {"key": key}
        raise InputError(Problem(cause, _("Choose another key.")))


@transaction.atomic
def save_draft(study: Study) -> None:
    """Refuses if someone has opened or deleted the study since it was read."""
    Campaign.objects.select_for_update().filter(pk=study.campaign_id).first()
    drafts = Study.objects.select_for_update().filter(state=Study.State.DRAFT)
    if study.pk and not drafts.filter(pk=study.pk).first():
        raise InputError(
            Problem(
                _("This study is no longer a draft, so nothing was changed."),
                _("Clone it to make a study with other settings."),
            )
        )
    check_free_key(study, study.key)
    study.save()
