"""Answers from one file or several, with what other tables say of their judges and documents."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from metrics.errors import InputError, Problem
from metrics.formats.answers.screens import LANGUAGE_PAIR
from metrics.formats.decoding import PathLike
from metrics.formats.folders import require_whole
from metrics.human.answers import read_answer_file
from metrics.human.columns import as_plain
from metrics.human.people import EXPORTED, told_apart
from metrics.i18n import gettext as _


def read_answers(
    path: PathLike | Sequence[PathLike],
    protocol: str,
    format: str = "table",
    encoding: str | None = None,
    *,
    warnings: list[Problem] | None = None,
) -> pd.DataFrame:
    """The answers, ready for `analyze`. Doubts about the files are added to `warnings`.

    A participant's name that several files have becomes FILE:NAME, for they are different judges.
    """
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else list(map(Path, path))
    warnings = [] if warnings is None else warnings
    for each in paths:
        require_whole(each.parent)
    if len(paths) == 1:
        return read_answer_file(paths[0], protocol, format, encoding, warnings)
    files, problems = {}, []
    for label, each in _labelled(paths).items():
        try:
            files[label] = read_answer_file(each, protocol, format, encoding, warnings, label)
        except InputError as error:
            problems += error.problems
    if problems := problems + list(_repeated_answers(files)):
        raise InputError(*problems)
    warnings += _copies(files)
    answers = pd.concat(files.values(), ignore_index=True)
    texts = answers.select_dtypes(exclude=["number", "bool", "datetimetz"]).columns
    answers = answers.fillna(dict.fromkeys(texts, ""))
    # A reader makes conditions of language pairs only where it finds several.
    pairs = answers.get(LANGUAGE_PAIR) if format != "table" else None
    if pairs is not None and pairs[~answers["excluded"]].nunique() > 1:
        answers["condition"] = pairs
    source = pd.Series([label for label, each in files.items() for _row in range(len(each))])
    return as_plain(told_apart(answers, source))


def _labelled(paths: list[Path]) -> dict[str, Path]:
    """Each file under the shortest end of its path that tells all of them apart."""
    whole = [path.parent.resolve() / path.name for path in paths]
    places = [os.path.realpath(path) for path in paths]
    if twice := [path for n, path in enumerate(paths) if places[n] in places[:n]]:
        cause, remedy = _("This file is given twice."), _("Name each file once.")
        raise InputError(*(Problem(cause, remedy, str(path)) for path in twice))
    if not paths:
        raise InputError(_("No file of answers is given."))
    depth = 1
    while len(set(labels := [Path(*each.parts[-depth:]).as_posix() for each in whole])) < len(
        paths
    ):
        depth += 1
    return dict(zip(labels, paths, strict=True))


def _repeated_answers(files: dict[str, pd.DataFrame]) -> Iterator[Problem]:
    """Two exports of one study share answers, down to the millisecond at which each came."""
    seen: dict[tuple[str, ...], str] = {}
    for label, answers in files.items():
        if not all(name in answers for name in EXPORTED):
            continue
        real = answers[~answers["simulated"] & answers["answered_at"].notna()]
        real = real[real["answered_at"].astype(str) != ""]
        rows = real[["participant", "trial", "answered_at", "system", "criterion"]].astype(str)
        own = set(rows.itertuples(index=False, name=None))
        if shared := own & seen.keys():
            cause = _("This file repeats answers of %(file)s, whose judges would count twice.")
            remedy = _("Give only the latest export of each study.")
            yield Problem(cause % {"file": seen[min(shared)]}, remedy, label)
        seen |= dict.fromkeys(own, label)


def _copies(files: dict[str, pd.DataFrame]) -> Iterator[Problem]:
    labels = list(files)
    for place, label in enumerate(labels):
        for other in labels[:place]:
            if len(files[label]) and files[label].equals(files[other]):
                cause = _(
                    "This file has the very answers of %(file)s. They count as other judges’."
                )
                yield Problem(cause % {"file": other}, _("If it is a copy, leave it out."), label)
