"""Files of answers, Hantei's or another tool's, as one long table of text.

To add a format, write a module with a `read` function and list it in FORMATS. A reader drops no
answer: a skipped one is a row with no value, and an unwanted one is `excluded`, with its
`exclusion_reason`, so that the analysis can count both. A tutorial or a replaced answer also has no
value, so that it stays out of the second analysis, with the excluded.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from metrics.errors import InputError, Problem, suggest
from metrics.formats.answers import appraise_esa, appraise_ranking, pearmut, wmt_ranking
from metrics.formats.decoding import PathLike
from metrics.formats.tables import Table, read_table
from metrics.i18n import gettext as _


class Format(NamedTuple):
    read: Callable[[PathLike, str | None], Table]
    protocols: tuple[str, ...]


FORMATS = {
    "appraise-ranking": Format(appraise_ranking.read, ("ranking", "pairwise")),
    "appraise-esa": Format(appraise_esa.read, ("spans", "rating")),
    "wmt-ranking": Format(wmt_ranking.read, ("ranking", "pairwise")),
    "pearmut": Format(pearmut.read, ("spans", "rating")),
}


def format_names() -> list[str]:
    return ["table", *FORMATS]


def read_answer_table(
    path: PathLike,
    format: str,
    protocol: str,
    required: Sequence[str],
    optional: Sequence[str],
    encoding: str | None = None,
) -> Table:
    """`required` and `optional` are the protocol's columns, which a plain table names itself."""
    if format == "table":
        return _read_plain(path, protocol, required, optional, encoding)
    if format not in FORMATS:
        cause = _("No format is called “%(name)s”.") % {"name": format}
        raise InputError(Problem(cause, suggest(format, format_names())))
    read, protocols = FORMATS[format]
    if protocol not in protocols:
        cause = _("The format %(format)s holds no answers of the protocol %(protocol)s.")
        names = {"format": format, "protocol": protocol}
        remedy = _("Choose from: %(names)s.") % {"names": ", ".join(protocols)}
        raise InputError(Problem(cause % names, remedy))
    return read(path, encoding)


def _read_plain(
    path: PathLike,
    protocol: str,
    required: Sequence[str],
    optional: Sequence[str],
    encoding: str | None,
) -> Table:
    if str(path).lower().endswith(".xml"):
        cause = _("The file is XML, not a table.")
        remedy = _("For Appraise's rankings, use --format appraise-ranking.")
        raise InputError(Problem(cause, remedy, Path(path).name))
    others = [name for name in optional if name not in required]
    try:
        return read_table(path, required=required, optional=others, encoding=encoding)
    except InputError as error:
        formats = [name for name, each in FORMATS.items() if protocol in each.protocols]
        faulty = {problem.column for problem in error.problems}.intersection(required)
        if not formats or len(faulty) <= len(required) / 2:
            raise
        hint = _("If another tool wrote the file, name it with --format: %(names)s.")
        raise InputError(*error.problems, hint % {"names": ", ".join(formats)}) from error
