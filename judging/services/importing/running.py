"""The import from start to end, and the same steps for a baseline alone."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, Organizer
from judging.services.importing import aligned, baselines, configuration, finishing, reading
from judging.services.importing.cell_kinds import parse_key
from judging.services.importing.draft import Draft
from judging.services.importing.layout import Found, Layout, find_files
from judging.services.importing.merging import merge
from judging.services.importing.report import Counts, ImportReport, Progress, tracked
from judging.services.importing.storing import storing
from judging.services.importing.studies import check_studies, store_studies
from judging.services.importing.systems import settle_systems
from judging.services.importing.tables import STORED_KINDS, TABLES
from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike, check_encoding
from metrics.formats.tables import Table


def import_campaign(
    path: PathLike | None,
    key: str = "",
    *,
    settings: Mapping[str, Any] | None = None,
    layout: Layout | None = None,
    update: bool = False,
    dry_run: bool = False,
    organizer: Organizer | None = None,
    progress: Progress | None = None,
) -> ImportReport:
    """Stores a folder, a zip, a workbook or a table; or raises InputError and stores nothing.

    `path` may be None where `layout` names line-aligned files. `settings` are keys of
    campaign.toml, and override that file. With an `organizer`, only the campaigns shared with them
    can be changed or used as background, and a new campaign is shared with them.
    """
    layout = layout or Layout()
    check_encoding(layout.encoding or "utf-8")
    campaigns = Campaign.objects.all()
    if organizer and not organizer.is_superuser:
        campaigns = campaigns.filter(organizers=organizer)
    with find_files(path, layout) as found:
        campaign = _campaign(key or _default_key(path, layout), campaigns)
        draft = Draft(campaign, STORED_KINDS, update=update, progress=progress)
        file = found.settings.name if found.settings else ""
        given = _configure(found, settings or {}, file, draft, campaigns)
        layout = replace(layout, encoding=layout.encoding or given.get("encoding", ""))
        baselines.declare_baselines(given.get("baselines") or [], file, draft)
        references = _read_tables(found, layout, draft)
    settle_systems(given, references, file, draft)
    studies = check_studies(given.get("studies") or {}, file, draft)
    report = _finish(draft, file)
    if dry_run:
        return report
    if progress:
        progress(_("Storing"), 0, 1)
    with storing(draft):
        store_studies(studies, file, draft)
        draft.raise_problems()
        if organizer and campaign.pk is None:
            draft.campaign.organizers.add(organizer)
    return replace(report, campaign=draft.campaign, dry_run=False)


def add_baseline(
    campaign: Campaign,
    table: Mapping[str, Any],
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Builds one `[[baselines]]` table, in place of any with the same system and condition."""
    system, entry = baselines.check_baseline(table)
    draft = Draft(Campaign.objects.get(pk=campaign.pk), STORED_KINDS, progress=progress)
    entries = {each.get("condition"): each for each in [*draft.baselines().get(system, []), entry]}
    baselines.set_baseline(system, list(entries.values()), draft)
    return _rebuild(campaign, draft, dry_run=dry_run)


def rebuild_baselines(campaign: Campaign, *, progress: Progress | None = None) -> ImportReport:
    """Builds every baseline afresh, as after editing documents or limits by other means."""
    draft = Draft(Campaign.objects.get(pk=campaign.pk), STORED_KINDS, progress=progress)
    return _rebuild(campaign, draft, afresh=True)


def _rebuild(
    campaign: Campaign, draft: Draft, *, afresh: bool = False, dry_run: bool = False
) -> ImportReport:
    settle_systems({}, [], "", draft)
    report = _finish(draft, "", afresh=afresh)
    if not dry_run:
        with storing(draft):
            campaign.revision = draft.campaign.revision
    return replace(report, campaign=campaign, dry_run=dry_run)


def _default_key(path: PathLike | None, layout: Layout) -> str:
    if path is None:
        return Path(layout.source).resolve().parent.name if layout.source else ""
    # Not resolved if it has a name, so that a link keeps the name that the user gave.
    path = Path(path) if Path(path).name not in ("", "..") else Path(path).resolve()
    if path.is_dir():
        return path.name
    is_part = path.stem.lower() in TABLES or path.suffix.lower() == ".toml"
    return path.resolve().parent.name if is_part else path.stem


def _campaign(key: str, campaigns: QuerySet[Campaign]) -> Campaign:
    key = parse_key(key)
    remedy = _("Choose another key.")
    if not key.strip(".") or "/" in key or "\\" in key:
        raise InputError(Problem(_("A campaign needs a key, without a slash."), remedy))
    if campaign := campaigns.filter(key=key).first():
        return campaign
    if Campaign.objects.filter(key=key).exists():
        cause = _("The key “%(key)s” belongs to a campaign that is not shared with you.")
        raise InputError(Problem(cause % {"key": key}, remedy))
    return Campaign(key=key, name=key)


def _configure(
    found: Found,
    overrides: Mapping[str, Any],
    file: str,
    draft: Draft,
    campaigns: QuerySet[Campaign],
) -> dict[str, Any]:
    # Without its settings, even the tables' encoding is unknown, so a fault here ends the import.
    table = configuration.read_settings_file(found.settings) if found.settings else {}
    overrides = {name: value for name, value in overrides.items() if value not in (None, "")}
    table = {name: value for name, value in table.items() if name not in overrides}
    given = configuration.clean_campaign_table(table, file, draft)
    given |= configuration.clean_campaign_table(overrides, "", draft)
    wrong = (table.keys() | overrides.keys()) - given.keys()
    if "encoding" in wrong:
        draft.raise_problems()
    configuration.apply_settings(given, file, draft, campaigns)
    campaign = draft.campaign
    if not campaign.language and "language" not in wrong:
        cause = _("The language of the outputs is not given.")
        remedy = _('Name it with --language, or in campaign.toml, as in language = "ja".')
        draft.problems.append(Problem(cause, remedy, file))
    if campaign.rate and not campaign.unit and "unit" not in wrong:
        cause = _("The campaign’s rate needs a unit.")
        draft.problems.append(Problem(cause, _('Add unit = "sentence" or "character".'), file))
    if wrong & {"rate", "unit"}:
        draft.incomplete.add("limits")
    if file and draft.before.rate and "rate" not in table and "rate" not in overrides:
        cause = _("No rate is given here, so the stored one stays.")
        draft.warnings.append(Problem(cause, _('To remove it, write rate = "" and update.'), file))
    return given


def _read_tables(found: Found, layout: Layout, draft: Draft) -> list[str]:
    """Takes every table into the draft, and gives the references among line-aligned files."""
    draft.problems += found.problems
    draft.warnings += found.warnings
    if found.problems:
        draft.raise_problems()
    tables: dict[str, list[Table]] = defaultdict(list)
    references = []
    for kind in tracked(TABLES.values(), _("Reading the tables"), draft.progress):
        count = len(draft.problems)
        for file in found.holding(kind.name):
            with draft.collecting():
                table = reading.read_file(file, kind, layout)
                for name, each in reading.long_tables(table, kind, layout):
                    tables[name].append(each)
                draft.warnings += table.warnings
        with draft.collecting():
            if kind.name == "documents" and found.source:
                table, outputs = aligned.read_with_source(found, found.source, layout.encoding)
                tables["documents"].append(table)
                tables["outputs"] += outputs
                draft.warnings += table.warnings
            elif kind.name == "outputs" and (found.systems or found.references):
                keys = [key for (key,) in draft.rows["documents"]]
                if not found.source and "documents" not in draft.incomplete:
                    tables["outputs"] += aligned.read_without_source(found, keys, layout.encoding)
                references = [aligned.system_names(found)[path] for path in found.references]
        if len(draft.problems) > count:
            draft.incomplete.add(kind.name)
            if kind.name == "outputs" or (
                kind.name == "documents" and (found.source or layout.wide)
            ):
                draft.incomplete.add("systems")
        rows = [
            row for t in tables.pop(kind.name, []) for row in reading.parse_rows(t, kind, draft)
        ]
        if kind.name == "limits" and len(draft.problems) > count:
            draft.incomplete.add(kind.name)
        merge(kind, rows, draft)
        if kind.name == "documents" and not draft.rows[kind.name] and len(draft.problems) == count:
            draft.incomplete.add(kind.name)
            draft.problems.append(_no_documents(found))
    return references


def _no_documents(found: Found) -> Problem:
    labels = [each.label for each in found.holding("documents")]
    if found.source or labels:
        name = found.source.name if found.source else labels[0]
        return Problem(_("There are no documents here."), _("Add at least one."), name)
    remedy = _(
        "Add a file or sheet called documents (.csv, .tsv, .xlsx or .jsonl) with the columns "
        "document and text, or name a line-aligned source with --source."
    )
    if others := ", ".join(each.label for each in found.holding("")[:10]):
        remedy += " " + _("These have none of the tables’ names: %(names)s.") % {"names": others}
    return Problem(_("The documents table is missing."), remedy)


def _finish(draft: Draft, file: str, *, afresh: bool = False) -> ImportReport:
    """The slow work, once nothing is known to be wrong. Gives the report of a dry run."""
    jobs = {} if "limits" in draft.incomplete else baselines.plan_baselines(file, draft)
    draft.raise_problems()
    finishing.split_sentences(draft)
    baselines.build_baselines(jobs, draft, afresh=afresh)
    corpus = finishing.as_corpus(draft)
    finishing.review_scores(draft, corpus)
    order = ["settings", *TABLES, "systems", "baselines", "studies"]
    return ImportReport(
        key=draft.campaign.key,
        campaign=draft.before if draft.before.pk else None,
        dry_run=True,
        counts={name: draft.counts[name] for name in order if draft.counts[name] != Counts()},
        warnings=list(dict.fromkeys(draft.warnings)),
        cuts=corpus.cuts(),
    )
