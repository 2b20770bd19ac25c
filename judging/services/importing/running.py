"""The import from start to end, and the same steps for a baseline or a setting alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, Organizer
from judging.services.importing import baselines, finishing
from judging.services.importing.cell_kinds import parse_key
from judging.services.importing.configuration import configure
from judging.services.importing.draft import Draft
from judging.services.importing.gathering import gather_tables
from judging.services.importing.layout import Found, Layout, find_files
from judging.services.importing.report import Counts, ImportReport, Progress
from judging.services.importing.storing import storing
from judging.services.importing.studies import check_studies, store_studies
from judging.services.importing.systems import settle_systems
from judging.services.importing.tables import STORED_KINDS, TABLES
from metrics.errors import InputError, Problem
from metrics.formats.decoding import PathLike, check_encoding


def import_campaign(
    path: PathLike | Found | None,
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

    `path` may be None where `layout` names line-aligned files, or files already sorted out, as an
    upload's are. `settings` are keys of campaign.toml, and override that file. With an `organizer`,
    only the campaigns shared with them can be changed or used as background, and a new campaign is
    shared with them.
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
        given = configure(found.settings, settings or {}, draft, campaigns)
        layout = replace(layout, encoding=layout.encoding or given.get("encoding", ""))
        baselines.declare_baselines(given.get("baselines") or [], file, draft)
        references = gather_tables(found, layout, draft)
    if found.source and campaign.pk is None and not given.get("source_language"):
        cause = _("The source is taken to be in the language of the outputs.")
        remedy = _("If they are translations, name its language with --source-language.")
        draft.warnings.append(Problem(cause, remedy, found.name_of(found.source)))
    settle_systems(given, references, file, draft)
    studies = check_studies(given.get("studies") or {}, file, draft)
    report = _finish(draft, file)
    if dry_run:
        return report
    if progress:
        progress(_("Storing"), 0, 1)
    # An organizer's import is a job, whose worker clears away what a kill leaves.
    with storing(draft, may_step=organizer is not None):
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
    return add_baselines(campaign, [table], dry_run=dry_run, progress=progress)


def add_baselines(
    campaign: Campaign,
    tables: Sequence[Mapping[str, Any]],
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Builds several, or none, and whatever outputs the campaign's other baselines lack."""
    checked = [baselines.check_baseline(table) for table in tables]
    draft = Draft(Campaign.objects.get(pk=campaign.pk), STORED_KINDS, progress=progress)
    for system, entry in checked:
        known = draft.baselines().get(system, [])
        entries = {each.get("condition"): each for each in [*known, entry]}
        baselines.set_baseline(system, list(entries.values()), draft)
    return _rebuild(campaign, draft, dry_run=dry_run)


def revise_campaign(
    campaign: Campaign,
    *,
    references: Sequence[str],
    rate: float | None,
    unit: str,
    progress: Progress | None = None,
) -> ImportReport:
    """Sets which systems are references, and the limit on submissions. Baselines follow suit."""
    campaigns = Campaign.objects.filter(pk=campaign.pk)
    draft = Draft(campaigns.get(), STORED_KINDS, update=True, progress=progress)
    if rate is None:
        draft.campaign.rate = None
    given = configure(
        None, {"references": list(references), "rate": rate, "unit": unit}, draft, campaigns
    )
    return _rebuild(campaign, draft, given)


def rebuild_baselines(campaign: Campaign, *, progress: Progress | None = None) -> ImportReport:
    """Builds every baseline afresh, as after editing documents or limits by other means."""
    draft = Draft(Campaign.objects.get(pk=campaign.pk), STORED_KINDS, progress=progress)
    return _rebuild(campaign, draft, afresh=True)


def _rebuild(
    campaign: Campaign,
    draft: Draft,
    settings: Mapping[str, Any] | None = None,
    *,
    afresh: bool = False,
    dry_run: bool = False,
) -> ImportReport:
    settle_systems(settings or {}, [], "", draft)
    report = _finish(draft, "", afresh=afresh)
    if not dry_run:
        with storing(draft):
            campaign.revision = draft.campaign.revision
    return replace(report, campaign=campaign, dry_run=dry_run)


def _default_key(path: PathLike | Found | None, layout: Layout) -> str:
    if path is None or isinstance(path, Found):
        return Path(layout.source).resolve().parent.name if layout.source else ""
    # Not resolved if it has a name, so that a link keeps the name that the user gave.
    path = Path(path) if Path(path).name not in ("", "..") else Path(path).resolve()
    if path.is_dir():
        return path.name
    is_part = path.stem.lower() in TABLES or path.suffix.lower() == ".toml"
    return path.resolve().parent.name if is_part else path.stem


def check_campaign_key(key: str) -> str:
    key = parse_key(key)
    if not key.strip(".") or "/" in key or "\\" in key:
        cause = _("A campaign needs a key, without a slash.")
        raise InputError(Problem(cause, _("Choose another key.")))
    return key


def _campaign(key: str, campaigns: QuerySet[Campaign]) -> Campaign:
    key = check_campaign_key(key)
    if campaign := campaigns.filter(key=key).first():
        return campaign
    if Campaign.objects.filter(key=key).exists():
        cause = _("The key “%(key)s” belongs to a campaign that is not shared with you.")
        raise InputError(Problem(cause % {"key": key}, _("Choose another key.")))
    return Campaign(key=key, name=key)


def _finish(draft: Draft, file: str, *, afresh: bool = False) -> ImportReport:
    """The slow work, once nothing is known to be wrong. Gives the report of a dry run."""
    jobs = {} if "limits" in draft.incomplete else baselines.plan_baselines(file, draft)
    draft.raise_problems()
    replacements = [*draft.replacements, *draft.replaced_cells()]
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
        replacements=replacements,
    )
