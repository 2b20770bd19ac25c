"""A stored campaign as the files that import it again, and templates for a new one."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w
from django.utils.translation import gettext as _

from judging.models import Campaign
from judging.services.importing import TABLES
from judging.services.importing.configuration import STORED_SETTINGS
from judging.services.importing.declarations import TableKind
from judging.services.importing.draft import stored_rows
from judging.services.importing.layout import SETTINGS_FILE
from judging.services.studies import study_table
from metrics.errors import InputError, Problem
from metrics.formats.writing import csv_bytes, write_workbook

_TEMPLATE_SETTINGS = """\
# The texts in these tables are model-written examples. Replace them with your own, and delete the
# tables that you do not need: only documents is required.
name = "My campaign"
language = "en"
# references = ["human"]

[[baselines]]
system = "lead"
method = "lead"
unit = "sentence"
rate = 0.2
"""


def campaign_files(campaign: Campaign) -> dict[str, bytes]:
    """The content of each file, by name. A baseline is given by its settings, not its outputs."""
    while True:
        campaign = Campaign.objects.get(pk=campaign.pk)
        files = dict(_files(campaign))
        # Reading again after an import that came between is kinder to judges than a lock.
        if Campaign.objects.filter(pk=campaign.pk, revision=campaign.revision).exists():
            return files


def campaign_zip(campaign: Campaign) -> bytes:
    return _zipped(campaign_files(campaign))


def export_campaign(campaign: Campaign, out: Path) -> list[Path]:
    """Writes a folder, or a zip if `out` ends in .zip. It overwrites nothing."""
    if out.suffix.lower() == ".zip":
        files, taken = {out: campaign_zip(campaign)}, [out] * out.exists()
    else:
        files = {out / name: content for name, content in campaign_files(campaign).items()}
        # Any table left from before would be imported along with the new ones.
        taken = [path for path in out.glob("*") if path.stem.lower() in (*TABLES, "campaign")]
    if taken:
        remedy = _("Export to a new place, or remove what is there.")
        raise InputError(Problem(_("This file is there already."), remedy, str(min(taken))))
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return list(files)


def template_files(*, examples: bool = True) -> dict[str, bytes]:
    """campaign.toml and a CSV file for each table. Together they import as they are."""
    tables = {f"{name}.csv": csv_bytes(_template(kind, examples)) for name, kind in TABLES.items()}
    return {SETTINGS_FILE: _TEMPLATE_SETTINGS.encode()} | tables


def template_zip(*, examples: bool = True) -> bytes:
    return _zipped(template_files(examples=examples))


def template_workbook(*, examples: bool = True) -> bytes:
    """A sheet for each table, formatted so that Excel keeps keys and texts as they are typed."""
    columns = [column for kind in TABLES.values() for column in kind.columns]
    stream = io.BytesIO()
    write_workbook(
        {name: _template(kind, examples) for name, kind in TABLES.items()},
        stream,
        text_columns=[column.name for column in columns if column.parse is not float],
    )
    return stream.getvalue()


def _template(kind: TableKind, examples: bool) -> list[tuple[str, ...]]:
    return [tuple(column.name for column in kind.columns), *(kind.examples if examples else ())]


def _files(campaign: Campaign) -> Iterator[tuple[str, bytes]]:
    systems = list(campaign.systems.all())
    baselines = [system.key for system in systems if system.baselines]
    submitters: list[str] = []
    for name, kind in TABLES.items():
        rows = [
            [*key, *(column.write(values[column.field]) for column in kind.values)]
            for _id, key, values in stored_rows(campaign, kind)
            if name != "outputs" or key[0] not in baselines
        ]
        if name == "outputs":
            submitters = list(dict.fromkeys(row[0] for row in rows))
        if rows or name == "documents":
            yield f"{name}.csv", csv_bytes(_without_unused_columns(kind, rows))

    systems = [each for each in systems if each.key in baselines or each.key in submitters]
    keys = [system.key for system in systems]
    settings = {name: getattr(campaign, name) for name in STORED_SETTINGS} | {
        "background": campaign.background and campaign.background.key,
        "references": [system.key for system in systems if system.is_reference],
        "systems": keys if keys != submitters + baselines else [],
        "baselines": [{"system": each.key} | entry for each in systems for entry in each.baselines],
    }
    settings = {name: value for name, value in settings.items() if value}
    if studies := campaign.studies.filter(simulated=False):
        settings["studies"] = {study.key: study_table(study) for study in studies}
    yield SETTINGS_FILE, tomli_w.dumps(_without_nulls(settings)).encode()


def _without_unused_columns(kind: TableKind, rows: list[list[Any]]) -> Iterator[list[Any]]:
    places = [
        place
        for place, column in enumerate(kind.columns)
        if column.required or column.name == "text" or any(r[place] != column.default for r in rows)
    ]
    yield [kind.columns[place].name for place in places]
    yield from ([row[place] for place in places] for row in rows)


def _without_nulls(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _zipped(files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()
