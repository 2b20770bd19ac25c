"""The `[studies.KEY]` tables of campaign.toml."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from judging.protocols import get_protocol
from judging.protocols.settings import KeyListField
from judging.services.importing.codes import with_secrets
from judging.services.importing.draft import Draft
from judging.services.importing.replacements import Replacement
from judging.services.importing.report import Counts
from judging.services.importing.storing import writing
from judging.services.studies.drafts import (
    check_study_key,
    check_study_table,
    draft_study,
    study_table,
)
from metrics.errors import Problem, suggest
from metrics.formats.tables import abridged


def check_studies(tables: Any, file: str, draft: Draft) -> dict[str, Any]:
    """The tables that are right, having tried them against the stored studies."""
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        cause = _("Each study needs a heading with its key, such as [studies.ranking].")
        draft.problems.append(Problem(cause, "", file))
        return {}
    right = {}
    for key, given in tables.items():
        with draft.collecting(file, f"[studies.{key}]"):
            check_study_key(key)
            table = _with_codes(key, given, f"{file}, [studies.{key}]", draft)
            _warn_of_unknown_keys(check_study_table(table), f"{file}, [studies.{key}]", draft)
            right[key] = table
    if draft.campaign.pk is None:
        draft.counts["studies"].added = len(right)
    elif right:
        with writing():
            before = _designs(draft)
            store_studies(right, file, draft)
            draft.replacements += [
                Replacement("studies", key, name, before[key].get(name), table.get(name))
                for key, table in _designs(draft).items()
                if key in before
                for name in before[key] | table
                if before[key].get(name) != table.get(name)
            ]
            transaction.set_rollback(True)
    return right


def store_studies(tables: Mapping[str, Any], file: str, draft: Draft) -> None:
    counts = draft.counts["studies"] = Counts()
    for key, table in tables.items():
        with draft.collecting(file, f"[studies.{key}]"):
            _study, outcome = draft_study(draft.campaign, key, table, update=draft.update)
            setattr(counts, outcome, getattr(counts, outcome) + 1)


def _designs(draft: Draft) -> dict[str, dict[str, Any]]:
    return {study.key: study_table(study) for study in draft.campaign.studies.all()}


def _with_codes(key: str, table: dict[str, Any], place: str, draft: Draft) -> dict[str, Any]:
    if not isinstance(table.get("recruitment"), dict):
        return table
    study = draft.campaign.studies.filter(key=key).first() if draft.campaign.pk else None
    recruitment, lacking = with_secrets(table["recruitment"], study.recruitment if study else {})
    if lacking:
        cause = _("The export left out %(names)s. Codes are drawn anew, and a URL stays empty.")
        remedy = _("Before opening the study, make them agree with your platform’s.")
        draft.warnings.append(Problem(cause % {"names": ", ".join(lacking)}, remedy, place))
    return table | {"recruitment": recruitment}


def _warn_of_unknown_keys(study: Mapping[str, Any], place: str, draft: Draft) -> None:
    """Only a warning: a draft may wait for outputs that are still to be written."""
    cause = _("Setting “%(key)s” names “%(name)s”, which the campaign does not have yet.")
    unknown = [
        (setting, key, draft.rows[field.kind])
        for setting, field in get_protocol(study["protocol"]).settings_form.base_fields.items()
        if isinstance(field, KeyListField) and field.kind in draft.rows
        for key in study["settings"].get(setting) or []
        if (key,) not in draft.rows[field.kind]
    ]
    draft.warnings += abridged(
        unknown,
        lambda fault: Problem(
            cause % {"key": fault[0], "name": fault[1]},
            suggest(fault[1], [key for (key,) in fault[2]][:1000]),
            place,
        ),
    )
