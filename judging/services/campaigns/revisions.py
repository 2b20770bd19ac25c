"""Raising a campaign's revision for a change that leaves its documents as they are.

Any other rise makes the next search read every document, to see whether the index still holds.
"""

from django.db.models import F

from judging.models import Campaign


def raise_revision(campaign: Campaign) -> None:
    """Records that the campaign's texts have changed. Call it in the change's transaction."""
    Campaign.objects.filter(pk=campaign.pk).update(revision=F("revision") + 1)
    campaign.refresh_from_db(fields=["revision"])
    keep_index(campaign)


def keep_index(campaign: Campaign) -> None:
    """An index that held for the revision before this one holds for this one too."""
    held = campaign.search_indexes.filter(revision=campaign.revision - 1)
    held.update(revision=campaign.revision)
