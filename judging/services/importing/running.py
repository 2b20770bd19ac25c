"""The import from start to end, and the same steps for a baseline or a setting alone."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, Organizer
from judging.services.importing import baselines, finishing
from judging.services.importing.cell_kinds import parse_key
from judging.services.importing.configuration import configure
from judging.services.importing.draft import Draft
from judging.services.importing.finding import find_files
from judging.services.importing.gathering import Gathering
from judging.services.importing.layout import Found, Layout
from judging.services.importing.marked import Marked, read_marked
from judging.services.importing.matching import are_prompts
from judging.services.importing.proposing import propose_format
from judging.services.importing.recognizing import left_out, recognize
from judging.services.importing.report import Counts, ImportReport, Progress
from judging.services.importing.spans import review_spans
from judging.services.importing.storing import storing
from judging.services.importing.studies import check_studies, store_studies
from judging.services.importing.systems import settle_systems
from judging.services.importing.tables import STORED_KINDS, TABLES
from metrics.errors import InputError, Problem
from metrics.formats.cells import lookalikes
from metrics.formats.decoding import PathLike, check_encoding, plain_path
from metrics.formats.tables.reading import WORKBOOK_SUFFIXES
from metrics.shortening import first_few


@dataclass
class CheckedImport:
    """An import that has been read and built, and found right. `report` is its dry run's."""

    report: ImportReport
    draft: Draft
    studies: dict[str, Any]
    settings_file: str
    organizer: Organizer | None

    def store(self) -> ImportReport:
        draft, organizer = self.draft, self.organizer
        if draft.progress:
            draft.progress(_("Storing"), 0, 1)
        # An organizer's import is a job, whose worker clears away what a kill leaves.
        with storing(draft, may_step=organizer is not None):
            store_studies(self.studies, self.settings_file, draft)
            draft.raise_problems()
            if organizer and draft.before.pk is None:
                draft.campaign.organizers.add(organizer)
        return replace(self.report, campaign=draft.campaign, dry_run=False)


def import_campaign(
    path: PathLike | Sequence[PathLike] | Found | None,
    key: str = "",
    *,
    dry_run: bool = False,
    **options: Any,
) -> ImportReport:
    """Stores what `check_import` reads with these `options`, or raises and stores nothing."""
    checked = check_import(path, key, **options)
    return checked.report if dry_run else checked.store()


def check_import(
    path: PathLike | Sequence[PathLike] | Found | None,
    key: str = "",
    *,
    settings: Mapping[str, Any] | None = None,
    layout: Layout | None = None,
    update: bool = False,
    accept_proposal: bool = False,
    organizer: Organizer | None = None,
    progress: Progress | None = None,
) -> CheckedImport:
    """Reads a folder, a zip, or loose files, or raises InputError. It stores nothing.

    `path` may be None where `layout` names line-aligned files, or files already sorted out, as an
    upload's are. `settings` are keys of campaign.toml, and override that file. With an `organizer`,
    only the campaigns shared with them can be changed or used as background, and a new campaign is
    shared with them. With `accept_proposal`, a campaign that names no format is shown as Markdown
    if its texts look so.
    """
    layout = layout or Layout()
    check_encoding(layout.encoding or "utf-8")
    campaigns = Campaign.objects.all()
    if is_limited := bool(organizer and not organizer.is_superuser):
        campaigns = campaigns.filter(organizers=organizer)
    paths = [path] if isinstance(path, str | os.PathLike) else path or []
    with find_files(paths, layout) as found:
        campaign = _campaign(key or _default_key(paths, layout), campaigns, is_limited=is_limited)
        draft = Draft(campaign, STORED_KINDS, update=update, progress=progress)
        _warn_of_like_campaigns(draft, campaigns)
        file = found.settings.name if found.settings else ""
        asked = layout
        layout = replace(layout, encoding=layout.encoding or _written_encoding(found))
        if not isinstance(paths, Found):
            recognize(
                found, layout, campaign if campaign.pk else None, update=update, is_unseen=True
            )
            found.warnings += [*left_out(found), *_idle_options(found, asked)]
        settings = {
            name: value for name, value in (settings or {}).items() if value not in (None, "")
        }
        marked = _read_marked(found, layout, draft, found.written | settings)
        if campaign.pk is None:
            stated = {n: v for n, v in marked.settings.items() if n not in found.written}
            settings = stated | settings
        given = configure(found.settings, settings, draft, campaigns)
        baselines.declare_baselines(given.get("baselines") or [], file, draft)
        gathering = Gathering(found, layout, draft, marked.tables)
        gathering.run()
    if layout.columns:
        draft.problems[:0] = layout.columns.unused()
    if (
        campaign.pk is None
        and "source_label" not in given
        and are_prompts(gathering.source_headings)
    ):
        draft.campaign.source_label = "prompt"
    references = [*marked.references, *gathering.references]
    if found.source and campaign.pk is None and not given.get("source_language"):
        cause = _("The source is taken to be in the language of the outputs.")
        remedy = _("If they are translations, name its language with --source-language.")
        draft.warnings.append(Problem(cause, remedy, found.name_of(found.source)))
    settle_systems(given, references, file, draft)
    studies = check_studies(given.get("studies") or {}, file, draft)
    sample = propose_format(draft, accept=accept_proposal)
    report = replace(_finish(draft, file), markdown_sample=sample)
    return CheckedImport(report, draft, studies, file, organizer)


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


def _rebuild(
    campaign: Campaign,
    draft: Draft,
    settings: Mapping[str, Any] | None = None,
    *,
    dry_run: bool = False,
) -> ImportReport:
    settle_systems(settings or {}, [], "", draft)
    report = _finish(draft, "")
    if not dry_run:
        with storing(draft):
            campaign.revision = draft.campaign.revision
    return replace(report, campaign=campaign, dry_run=dry_run)


def _written_encoding(found: Found) -> str:
    """`configure` reports one that does not exist."""
    with suppress(InputError):
        check_encoding(encoding := str(found.written.get("encoding") or "utf-8"))
        return encoding
    return ""


def _read_marked(found: Found, layout: Layout, draft: Draft, given: Mapping[str, Any]) -> Marked:
    names = {path: found.name_of(path) for path in found.marked}
    if found.marked:
        try:
            return read_marked(
                names, layout, draft, {name: str(value) for name, value in given.items()}
            )
        except InputError as error:
            found.problems += error.problems
    return Marked({}, [], {})


def _idle_options(found: Found, layout: Layout) -> Iterator[Problem]:
    cause = _("The option %(option)s applies to none of these files.")
    if layout.wide and not found.holding("documents"):
        yield Problem(cause % {"option": "--wide"})
    has_lines = found.source or found.systems or found.references or found.marked
    endings = {plain_path(each.path).suffix.lower() for each in found.tables if each.table}
    if layout.encoding and not has_lines and endings <= {*WORKBOOK_SUFFIXES, ".parquet"}:
        yield Problem(cause % {"option": "--encoding"})


def _warn_of_like_campaigns(draft: Draft, campaigns: QuerySet[Campaign]) -> None:
    if draft.before.pk is None:
        alike = lookalikes([draft.before.key], campaigns.values_list("key", flat=True))
        draft.warnings += [problem for _key, problem in alike]


def _default_key(paths: Sequence[PathLike] | Found, layout: Layout) -> str:
    if isinstance(paths, Found) or not paths:
        return Path(layout.source).resolve().parent.name if layout.source else ""
    if len(paths) > 1:
        return ""
    # Not resolved if it has a name, so that a link keeps the name that the user gave.
    path = Path(paths[0]) if Path(paths[0]).name not in ("", "..") else Path(paths[0]).resolve()
    if path.is_dir():
        return path.name
    stem = plain_path(path).stem
    is_part = stem.lower() in TABLES or path.suffix.lower() == ".toml"
    return path.resolve().parent.name if is_part else stem


def check_campaign_key(key: str) -> str:
    key = parse_key(key)
    if not key.strip(".") or "/" in key or "\\" in key:
        cause = _("A campaign needs a key, without a slash.")
        raise InputError(Problem(cause, _("Choose another key.")))
    return key


def _campaign(key: str, campaigns: QuerySet[Campaign], *, is_limited: bool) -> Campaign:
    key = check_campaign_key(key)
    if campaign := campaigns.filter(key=key).first():
        return campaign
    if is_limited and Campaign.objects.filter(key=key).exists():
        cause = _("The key “%(key)s” belongs to a campaign that is not shared with you.")
        raise InputError(Problem(cause % {"key": key}, _("Choose another key.")))
    return Campaign(key=key, name=key)


def _finish(draft: Draft, file: str) -> ImportReport:
    """The slow work, once nothing is known to be wrong. Gives the report of a dry run."""
    jobs = {} if "limits" in draft.incomplete else baselines.plan_baselines(file, draft)
    draft.raise_problems()
    replacements = [*draft.replacements, *draft.replaced_cells()]
    finishing.split_sentences(draft)
    baselines.build_baselines(jobs, draft)
    corpus = finishing.as_corpus(draft)
    finishing.review_scores(draft, corpus)
    review_spans(draft)
    order = ["settings", *TABLES, "systems", "baselines", "studies"]
    return ImportReport(
        key=draft.campaign.key,
        campaign=draft.before if draft.before.pk else None,
        dry_run=True,
        counts={name: draft.counts[name] for name in order if draft.counts[name] != Counts()},
        warnings=_once_each(draft.warnings),
        cuts=corpus.cuts(),
        replacements=replacements,
    )


def _once_each(warnings: list[Problem]) -> list[Problem]:
    """The same remark on several whole files, as on each system's, names them together."""
    files: dict[Problem, dict[str, None]] = defaultdict(dict)
    for each in warnings:
        is_general = each.file and each.row is None and not each.column
        files[replace(each, file="*") if is_general else each][each.file] = None
    return [
        replace(warning, file=name)
        for warning, names in files.items()
        for name in (names if len(names) < 3 else [first_few(names, 3)])
    ]
