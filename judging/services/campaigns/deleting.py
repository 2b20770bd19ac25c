"""Deleting a campaign, which is refused once it holds judges' answers."""

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from judging.models import Campaign, Study
from judging.services.studies.dry_runs import clear_unfinished_dry_runs, delete_study
from metrics.errors import InputError, Problem


def reasons_to_keep(campaign: Campaign) -> list[Problem]:
    """Why the campaign cannot be deleted, if it cannot."""
    opened = campaign.studies.filter(simulated=False).exclude(state=Study.State.DRAFT)
    problems = [
        Problem(_("Study “%(key)s” has opened, and its answers are kept.") % {"key": study.key})
        for study in opened
    ]
    if Campaign.objects.filter(background=campaign).exclude(pk=campaign.pk).exists():
        problems.append(Problem(_("Another campaign uses this one as its background collection.")))
    return problems


def delete_campaign(campaign: Campaign) -> None:
    """Deletes the corpus, with its drafts and dry runs."""
    if problems := reasons_to_keep(campaign):
        raise InputError(*problems)
    # Dry runs go first and one by one, since a large one would hold up other studies' judges.
    clear_unfinished_dry_runs()
    for study in campaign.studies.filter(simulated=True):
        delete_study(study)
    try:
        with transaction.atomic():
            for study in campaign.studies.filter(simulated=False):
                delete_study(study)
            campaign.delete()
    except ProtectedError as error:
        cause = _("Someone is working on this campaign, so it was not deleted.")
        raise InputError(Problem(cause, _("Try again in a moment."))) from error
