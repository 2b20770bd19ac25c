"""Which metrics a campaign and its studies are scored by."""

from collections.abc import Iterable

from django.db import transaction

from judging.models import Campaign, ChosenMetric, ImportedScore, StoredScores
from judging.services.scores.texts import is_translation
from metrics.automatic.names import needs_references, parse_metrics
from metrics.text import get_language

FOR_SUMMARIES = ("cosine", "rouge1", "rouge2", "rougel")
FOR_TRANSLATIONS = ("bleu", "chrf", "entropy")


def current_metrics(campaign: Campaign) -> list[str]:
    """The metrics that the organizer has chosen, or else a few quick ones that suit the task."""
    chosen = list(campaign.chosen_metrics.values_list("name", flat=True))
    if not campaign.systems.filter(is_reference=True).exists():
        return [name for name in chosen if not needs_references(name)]
    return chosen or list(FOR_TRANSLATIONS if is_translation(campaign) else FOR_SUMMARIES)


def has_imported_scores(campaign: Campaign) -> bool:
    return ImportedScore.objects.filter(system__campaign=campaign).exists()


@transaction.atomic
def choose_metrics(campaign: Campaign, metrics: Iterable[str], *, replace: bool = False) -> None:
    """Adds to the campaign's metrics or, with `replace`, forgets the others and their values."""
    names = [str(each) for each in parse_metrics(metrics, get_language(campaign.language))]
    if replace:
        campaign.chosen_metrics.all().delete()
        campaign.stored_scores.exclude(metric__in=[*names, StoredScores.IMPORTED]).delete()
    ChosenMetric.objects.bulk_create(
        [ChosenMetric(campaign=campaign, name=name) for name in names], ignore_conflicts=True
    )
