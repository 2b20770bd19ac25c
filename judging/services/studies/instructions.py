"""Correcting the instructions of a study that has opened."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.utils.translation import gettext as _

from judging.models import Answer, Correction, Event, Organizer, Study
from judging.services.studies.drafts import MAX_INSTRUCTIONS
from judging.services.studies.participants import lock_study
from metrics.errors import InputError, Problem
from metrics.text import unify_line_ends

MAX_REASON = 500


def obstacles_to_correcting(study: Study) -> list[Problem]:
    if study.simulated:
        return [Problem(_("A dry run takes no real answers."))]
    if study.is_draft:
        cause = _("Study “%(name)s” is still a draft.") % {"name": study}
        return [Problem(cause, _("Edit its instructions with its other settings."))]
    return []


@transaction.atomic
def correct_instructions(
    study: Study,
    text: str,
    reason: str,
    organizer: Organizer | None = None,
    *,
    replacing: int | None = None,
) -> Correction:
    """Adds a version. With `replacing`, only if that version is still the latest."""
    study = lock_study(study.pk)
    if obstacles := obstacles_to_correcting(study):
        raise InputError(*obstacles)
    text, reason = _as_stored(text, reason)
    versions = study.instruction_versions
    if replacing not in (None, len(versions)):
        cause = _("The instructions are at version %(version)d.") % {"version": len(versions)}
        raise InputError(Problem(cause, _("Read that version, and correct it instead.")))
    if not 0 < len(text) <= MAX_INSTRUCTIONS or "\0" in text:
        cause = _("Instructions are a text of 1 to %(most)d characters.")
        raise InputError(cause % {"most": MAX_INSTRUCTIONS})
    if text == versions[-1].strip():
        raise InputError(_("These are the instructions that the judges have already."))
    if not 0 < len(reason) <= MAX_REASON:
        cause = _(
            "Give a reason of at most %(most)d characters: it goes into the log and the export."
        )
        raise InputError(cause % {"most": MAX_REASON})
    version = len(versions) + 1
    details = {"version": version, "reason": reason}
    study.events.create(action=Event.Action.CORRECTED, organizer=organizer, details=details)
    return study.corrections.create(version=version, text=text, reason=reason, organizer=organizer)


def correction_made(study: Study, text: str, reason: str) -> Correction | None:
    """One with this very text and reason. To make it again would undo those that came after it."""
    text, reason = _as_stored(text, reason)
    return study.corrections.filter(text=text, reason=reason).last()


def _as_stored(text: str, reason: str) -> tuple[str, str]:
    return unify_line_ends(text).strip(), " ".join(reason.split())


def describe_versions(study: Study) -> list[dict[str, Any]]:
    """Every version. `screens` counts the real ones last answered under it."""
    corrections = study.corrections.all()
    later = Answer.objects.filter(
        assignment=OuterRef("assignment"), revision__gt=OuterRef("revision")
    )
    latest = Answer.objects.filter(
        ~Exists(later), assignment__participant__study=study, assignment__trial__role=""
    )
    screens = dict(latest.values_list("instructions_version").annotate(Count("pk")))
    versions = [(1, study.opened_at, "", study.frozen["instructions"])]
    versions += [(each.version, each.created_at, each.reason, each.text) for each in corrections]
    return [
        {
            "version": version,
            "at": at and at.isoformat(timespec="seconds"),
            "reason": reason,
            "text": text,
            "screens": screens.get(version, 0),
        }
        for version, at, reason, text in versions
    ]
