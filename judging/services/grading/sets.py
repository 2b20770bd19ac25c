"""Saving a study's grades as a named set, and knowing where a set came from."""

import hashlib
import json
from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.utils.translation import gettext as _

from judging.models import Campaign, GradeSet, Qrel, Study
from judging.protocols.scope import listed
from judging.services.campaigns import grade_sets_of
from judging.services.results import current_analysis
from metrics.errors import InputError, Problem

if TYPE_CHECKING:
    from metrics.human import Analysis

# topic → document → grade
Grades = Mapping[str, Mapping[str, str]]


def rests_on_a_dry_run(study: Study) -> bool:
    return study.simulated or bool(study.frozen.get("settings", {}).get("assessed_in_dry_run"))


def final_analysis(study: Study) -> "Analysis":
    """Of a study that real judges have finished, and that can no longer change by itself."""
    about = {"key": study.key}
    if rests_on_a_dry_run(study):
        cause = _("“%(key)s” rests on simulated answers, which cannot become real grades.")
        raise InputError(Problem(cause % about, _("Use a study that real judges answered.")))
    if study.state != Study.State.CLOSED:
        cause = _("“%(key)s” is not closed, so its answers may still change.")
        raise InputError(Problem(cause % about, _("Close it once its judges have finished.")))
    analysis = current_analysis(study)
    planned = sum(map(len, study.trials.filter(role="").values_list("items", flat=True)))
    if lacking := planned - len(analysis.item_scores):
        cause = _("Texts of “%(key)s” with no answer that counts: %(count)d.")
        remedy = _("Reopen the study, so that its judges or their replacements can finish.")
        raise InputError(Problem(cause % (about | {"count": lacking}), remedy))
    return analysis


def final_grades(study: Study) -> Grades:
    """An adjudication's grades, or those of an assessment that left nothing to settle."""
    if study.protocol not in ("assessment", "adjudication"):
        cause = _("“%(key)s” is neither an assessment nor an adjudication.") % {"key": study.key}
        raise InputError(cause)
    texts = final_analysis(study).item_scores
    if study.protocol == "assessment":
        too_few = texts["answers"] < study.frozen["settings"]["judges_per_item"]
        if unsettled := int((too_few | (texts["to_settle"] == 1)).sum()):
            cause = _("Texts with grades that differ, are unsure or are missing: %(count)d.")
            remedy = _("Have a final judge settle them, and save that study’s grades.")
            raise InputError(Problem(cause % {"count": unsettled}, remedy))
    grades: dict[str, dict[str, str]] = {}
    for topic, document, grade in texts[["topic", "document", "grade"]].to_numpy():
        grades.setdefault(topic, {})[document] = grade
    return grades


def save_grades(study: Study, name: str) -> GradeSet:
    return store_set(study.campaign, name, final_grades(study), study=study)


def store_set(
    campaign: Campaign,
    name: str,
    grades: Grades,
    *,
    study: Study | None = None,
    source: str = "",
    details: Mapping[str, Any] | None = None,
) -> GradeSet:
    """Never overwrites other grades. Storing the same again changes nothing."""
    from judging.services.retrieval.storing import Shelf, check_name

    name, shelf = check_name(name), Shelf(Qrel, "set_name", "grade")
    if shelf.read(campaign, name) not in ({}, grades):
        cause = _("The campaign already has a set of grades called “%(name)s”.") % {"name": name}
        raise InputError(Problem(cause, _("Choose another name.")))
    topics = set(campaign.topics.values_list("key", flat=True))
    documents = set(campaign.documents.order_by().values_list("key", flat=True))
    named = {document for each in grades.values() for document in each}
    if gone := sorted(grades.keys() - topics) + sorted(named - documents):
        cause = _("The campaign no longer has these graded topics or documents: %(names)s.")
        raise InputError(Problem(cause % {"names": listed(gone)}, _("Import them again.")))
    record = {"study": study, "source": source, "details": {**(details or {}), **_seal(grades)}}
    with transaction.atomic():
        shelf.write(campaign, name, grades, [], replace=False)
        return campaign.grade_sets.update_or_create(name=name, defaults=record)[0]


def recorded_sets(campaign: Campaign, **conditions: Any) -> list[GradeSet]:
    """Those whose grades are still what Hantei stored, oldest first."""
    found = []
    for record in campaign.grade_sets.filter(**conditions).select_related("study"):
        rows = Qrel.objects.filter(topic__campaign=campaign, set_name=record.name)
        grades: dict[str, dict[str, str]] = {}
        for topic, document, grade in rows.values_list("topic__key", "document__key", "grade"):
            grades.setdefault(topic, {})[document] = grade
        if _seal(grades).items() <= record.details.items():
            found.append(record)
    return found


def free_set_name(campaign: Campaign, stem: str) -> str:
    taken = set(grade_sets_of(campaign))
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _seal(grades: Grades) -> dict[str, str]:
    return {"sha256": hashlib.sha256(json.dumps(grades, sort_keys=True).encode()).hexdigest()}
