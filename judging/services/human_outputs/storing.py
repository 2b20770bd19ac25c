"""Storing a study's summaries as outputs, in one short transaction."""

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from judging.models import Campaign, Event, ImportedScore, Organizer, Output, Study, System
from judging.services.campaigns.revisions import raise_revision
from judging.services.human_outputs.changes import (
    COMPARED_FIELDS,
    Changes,
    is_reference,
    plan_changes,
    systems_of,
)
from metrics.errors import InputError, Problem

_AT_A_TIME = 500


def make_outputs(
    study: Study,
    name: str = "",
    *,
    reference: bool | None = None,
    organizer: Organizer | None = None,
) -> Changes:
    """Makes the campaign's outputs from this study match the answers that count now.

    With no `name` or `reference`, they stay as they were. At first they are references, under
    the study's key.
    """
    while True:
        changes = plan_changes(study, name)
        if not (changes.ready or changes.removed):
            cause = _("The study has no answer that can be made into an output yet.")
            raise InputError(Problem(cause), *changes.warnings())
        with transaction.atomic():
            campaigns = Campaign.objects.filter(pk=study.campaign_id)
            # The changes were worked out without a lock, and hold only for that revision.
            if campaigns.select_for_update().get().revision != changes.campaign.revision:
                continue
            systems, any_changed = _store_systems(study, changes, reference)
            if changes or any_changed:
                _store_outputs(changes, systems)
                _tidy_systems(study)
                raise_revision(study.campaign)
                details = {"name": changes.name, **changes.counts}
                study.events.create(
                    action=Event.Action.MADE_OUTPUTS, organizer=organizer, details=details
                )
        study.campaign.refresh_from_db(fields=["revision"])
        return changes


def remove_outputs(study: Study, outputs: list[Output]) -> None:
    """Removes outputs that were made of this study's answers. Call it in a transaction."""
    raise_revision(study.campaign)
    _store_outputs(Changes(study.campaign, "", removed=outputs), {})
    _tidy_systems(study)


def _store_systems(
    study: Study, changes: Changes, reference: bool | None
) -> tuple[dict[str, System], bool]:
    stored = changes.campaign.systems
    position = stored.aggregate(last=Max("position"))["last"] or 0
    at_first = is_reference(study)
    systems, any_changed = {}, False
    for key in filter(changes.ready.get, changes.planned):
        position += 1
        new = System(campaign=changes.campaign, key=key, position=position, is_reference=at_first)
        system = systems[key] = stored.filter(key=key).first() or new
        before = (system.origin, system.is_reference)
        studies = sorted({*system.origin.get("studies", ()), study.key})
        system.origin = {"name": changes.name, "studies": studies}
        system.is_reference = system.is_reference if reference is None else reference
        if before != (system.origin, system.is_reference):
            system.save()
            any_changed = True
    return systems, any_changed


def _store_outputs(changes: Changes, systems: dict[str, System]) -> None:
    # A score made elsewhere holds for the text that it was made from, and no other.
    for output in [*changes.updated, *changes.removed]:
        scope = {
            name: getattr(output, name)
            for name in ("system_id", "document_id", "topic_id", "condition")
        }
        ImportedScore.objects.filter(**scope).delete()
    for output in changes.removed:
        output.delete()
    Output.objects.bulk_update(changes.updated, COMPARED_FIELDS, batch_size=_AT_A_TIME)
    for key, output in changes.added.items():
        output.system = systems[key.system]
    Output.objects.bulk_create(changes.added.values(), batch_size=_AT_A_TIME)


def _tidy_systems(study: Study) -> None:
    """After a change of name or an exclusion, a system may hold nothing of this study's."""
    for system in systems_of(study):
        origins = list(system.outputs.values_list("origin", flat=True))
        if not origins:
            system.delete()
        elif all(origin.get("study") != study.key for origin in origins):
            system.origin["studies"].remove(study.key)
            system.save(update_fields=["origin"])
