"""Importing a shared task: a campaign for each language pair, called TASK-PAIR."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.models import Campaign
from judging.services.importing import ImportReport, Layout
from judging.services.importing.running import CheckedImport, check_campaign_key, check_import
from judging.services.shared_tasks.splitting import PairFolder, split_by_pair
from metrics.errors import InputError, Problem
from metrics.progress import Progress

# So much of what was checked waits in memory to be stored. The other pairs are read again.
_KEPT_BYTES = 256 << 20


def import_task(
    paths: Sequence[Path],
    key: str,
    *,
    settings: Mapping[str, Any] | None = None,
    layout: Layout | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> list[ImportReport]:
    """Checks every pair before it stores any. The `options` are those of `check_import`."""
    key, layout = check_campaign_key(key), layout or Layout()
    if Campaign.objects.filter(key=key).exists():
        cause = _("There is already a campaign with the key “%(key)s”.") % {"key": key}
        raise InputError(Problem(cause, _("Choose another key.")))

    def check(folder: PairFolder) -> CheckedImport:
        source, target = pair = folder.pair
        checked = check_import(
            folder.path,
            f"{key}-{pair}",
            settings={**(settings or {}), "task": key}
            | {"source_language": source, "language": target},
            layout=replace(layout, pair=pair),
            progress=progress and (lambda stage, *counts: progress(f"{pair}: {stage}", *counts)),
            **options,
        )
        warnings = [_located(each, folder) for each in checked.report.warnings]
        return replace(checked, report=replace(checked.report, warnings=warnings))

    with tempfile.TemporaryDirectory(prefix="hantei-") as scratch:
        folders, reports, problems = split_by_pair(paths, Path(scratch), layout), [], []
        kept, room = {}, 0 if dry_run else _KEPT_BYTES
        for folder in folders:
            try:
                checked = check(folder)
            except InputError as error:
                problems += [(each, folder) for each in dict.fromkeys(error.problems)]
                continue
            reports.append(checked.report)
            if (room := room - checked.draft.rough_bytes()) > 0:
                kept[folder.pair] = checked
            # Or it would stay in memory while the next is built.
            del checked
        if problems:
            # What is wrong for every pair, as in the common campaign.toml, is said once.
            uses = Counter(each for each, _folder in problems)
            common = {each for each, count in uses.items() if count == len(folders) > 1}
            told = (each if each in common else _located(each, at) for each, at in problems)
            raise InputError(*dict.fromkeys(told))
        if dry_run:
            return reports
        return [(kept.pop(each.pair, None) or check(each)).store() for each in folders]


def _located(problem: Problem, folder: PairFolder) -> Problem:
    """With the file's name as its owner knows it, and with the pair where that does not tell."""
    file, pair = folder.names.get(problem.file, problem.file), str(folder.pair)
    return replace(problem, file=file if pair in file else ", ".join(filter(None, (pair, file))))
