"""Runs and relevance grades, in TREC's formats or as tables.

A TREC run has lines of `topic Q0 document rank score tag`; qrels have `topic 0 document grade`.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from metrics.errors import InputError, Problem, suggest
from metrics.formats import limits
from metrics.formats.cells import parse_grade, shorten
from metrics.formats.decoding import PathLike, encoding_remedy, read_text
from metrics.formats.tables import Table, abridged, column_name, read_table
from metrics.formats.tables.header import SEARCHED_ROWS
from metrics.i18n import gettext as _

# Each topic's documents, best first.
Run = dict[str, list[str]]
# Each topic's documents, with their grades: A, B or C.
Grades = dict[str, dict[str, str]]

GAINS = {"A": 2, "B": 1, "C": 0}

_RUN_FIELDS = ("topic", "Q0", "document", "rank", "score", "tag")
_QRELS_FIELDS = ("topic", "0", "document", "grade")
_ALWAYS_TABLES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers", ".jsonl", ".ndjson")
_FIELD = re.compile(r"[^ \t]+")
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,9}")


def read_run(
    path: PathLike,
    encoding: str | None = None,
    *,
    run: str | None = None,
    name: str = "",
    warnings: list[Problem] | None = None,
) -> Run:
    """A table `topic, document, rank`, or a TREC run, which is ordered as trec_eval orders it.

    `run` chooses among several in one file. `name` is what messages call the file.
    """
    warnings = [] if warnings is None else warnings
    table, is_trec = _read(path, encoding, name, _RUN_FIELDS, "rank", "run")
    table = _part(table, "tag" if is_trec else "run", run, warnings)
    problems: list[Problem] = []
    topics, documents = table.keys("topic", problems), table.keys("document", problems)
    ranks = table.numbers("rank", problems)
    scores = table.parse("score", _parse_score, problems) if is_trec else -ranks
    found: dict[str, dict[str, tuple[float, float]]] = {}
    repeats = []
    for row, topic, document, score, rank in zip(
        table.frame.index, topics, documents, scores, ranks, strict=True
    ):
        if topic and document in found.setdefault(topic, {}):
            repeats.append(row)
        elif topic and document:
            found[topic][document] = score, rank
    cause = _("An earlier row ranks this document for the same topic.")
    if problems := problems + table.flag(repeats, "document", cause, _("Keep one of the rows.")):
        raise InputError(*problems)
    ordered = {topic: _order(entries, is_trec) for topic, entries in found.items()}
    ranks_in_order = ([found[topic][each][1] for each in ordered[topic]] for topic in found)
    if any(each != sorted(each) for each in ranks_in_order):
        cause = _("The ranks disagree with the scores. As in trec_eval, the scores decide.")
        warnings.append(table.problem(cause))
    return ordered


def read_qrels(
    path: PathLike,
    encoding: str | None = None,
    *,
    set_name: str | None = None,
    a_from: int = 2,
    name: str = "",
    warnings: list[Problem] | None = None,
) -> Grades:
    """A table `topic, document, grade`, or TREC qrels.

    In TREC qrels, `a_from` and above is A, any other number above 0 is B, and the rest is C.
    `set_name` chooses among several sets in a table.
    """
    if a_from < 1:
        raise InputError(_("The lowest number that means A must be at least 1."))
    warnings = [] if warnings is None else warnings
    table, is_trec = _read(path, encoding, name, _QRELS_FIELDS, "grade", "set")
    table = _part(table, "set", set_name, warnings)
    problems: list[Problem] = []
    topics, documents = table.keys("topic", problems), table.keys("document", problems)
    letters = table.parse("grade", _trec_grade(a_from) if is_trec else parse_grade, problems)
    grades: Grades = {}
    clashes = [
        row
        for row, topic, document, grade in zip(
            table.frame.index, topics, documents, letters, strict=True
        )
        if topic and document and grade
        if grades.setdefault(topic, {}).setdefault(document, grade) != grade
    ]
    cause = _("An earlier row gives this document another grade for the same topic.")
    if problems := problems + table.flag(clashes, "grade", cause, _("Keep one of the rows.")):
        raise InputError(*problems)
    if is_trec and set(letters) in ({"B"}, {"B", "C"}):
        cause = _("No grade reaches %(number)d, so no text is A.") % {"number": a_from}
        remedy = _("If 1 means relevant, make 1 the lowest number for A (--a-from 1).")
        warnings.append(table.problem(cause, remedy))
    return grades


def qrels_text(grades: Mapping[str, Mapping[str, str]]) -> str:
    """TREC qrels, with A, B and C as 2, 1 and 0."""
    _check_keys([*grades, *(document for each in grades.values() for document in each)])
    return "".join(
        f"{topic} 0 {document} {GAINS[grade]}\n"
        for topic, graded in grades.items()
        for document, grade in graded.items()
    )


def run_text(run: Mapping[str, Sequence[str]], tag: str = "hantei") -> str:
    """A TREC run. The scores count down to 1, so that every tool reads the same order."""
    _check_keys([*run, *(document for each in run.values() for document in each)])
    tag = "_".join(tag.split()) or "hantei"
    return "".join(
        f"{topic} Q0 {document} {rank} {len(ranked) - rank + 1} {tag}\n"
        for topic, ranked in run.items()
        for rank, document in enumerate(ranked, 1)
    )


def _check_keys(keys: Iterable[str]) -> None:
    cause = _("The key “%(key)s” has white space, which TREC's formats cannot hold.")
    remedy = _("Rename it, or export the campaign as tables.")
    if spaced := [key for key in dict.fromkeys(keys) if key.split() != [key]]:
        raise InputError(
            *abridged(spaced, lambda key: Problem(cause % {"key": shorten(key)}, remedy))
        )


def _order(entries: Mapping[str, tuple[float, float]], is_trec: bool) -> list[str]:
    # Of equal scores trec_eval puts the later key first. Equal ranks keep their table's order.
    documents = sorted(entries, reverse=True) if is_trec else list(entries)
    return sorted(documents, key=lambda document: -entries[document][0])


def _parse_score(text: str) -> float:
    try:
        if not math.isnan(score := float(text)):
            return score
    except ValueError:
        pass
    cause = _("“%(text)s” is not a number.") % {"text": shorten(text)}
    raise InputError(Problem(cause, _("Write a plain number, such as 12 or -0.5.")))


def _trec_grade(a_from: int) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not _WHOLE_NUMBER.fullmatch(text):
            return parse_grade(text)
        return "A" if int(text) >= a_from else "B" if int(text) > 0 else "C"

    return parse


def _part(table: Table, column: str, wanted: str | None, warnings: list[Problem]) -> Table:
    """The rows of one run or set, where the file may hold several."""
    warnings += table.warnings
    if table.frame.empty:
        raise InputError(table.problem(_("The file has no rows.")))
    if column not in table.frame:
        return table
    labels = table.keys(column, [], allow_blank=True).replace("", "default")
    known = list(labels.unique())
    if len(known) == 1 and wanted is None:
        return table
    chosen = wanted or "default"
    if chosen not in known:
        cause = (
            _("No row belongs to “%(name)s”.") % {"name": shorten(chosen)}
            if wanted
            else _("The file holds several runs or sets, and none was chosen.")
        )
        raise InputError(table.problem(cause, suggest(chosen, known), column=column))
    if wanted is None:
        cause = _("The file holds several runs or sets. Only “default” is read.")
        warnings.append(table.problem(cause, column=column))
    return Table(table.name, table.frame[labels == chosen], [], table.headings)


def _read(
    path: PathLike, encoding: str | None, name: str, fields: Sequence[str], value: str, label: str
) -> tuple[Table, bool]:
    """The file's rows, and whether it is in TREC's format. The content tells, not the name."""
    name, suffix = name or Path(path).name, Path(path).suffix.lower()

    def table(file: PathLike, encoding: str | None) -> Table:
        required = ("topic", "document", value)
        return read_table(file, required=required, optional=[label], encoding=encoding, name=name)

    if suffix in _ALWAYS_TABLES:
        return table(path, encoding), False
    text = read_text(path, encoding=encoding, name=name)
    if not _is_table(text, len(fields)):
        return _trec_table(text, name, fields), True
    if Path(path).is_file():
        return table(path, encoding), False
    # A pipe can be read only once.
    with TemporaryDirectory() as folder:
        copy = Path(folder, "table" + suffix)
        copy.write_text(text, encoding="utf-8", newline="")
        return table(copy, None), False


def _is_table(text: str, width: int) -> bool:
    lines = [line for line in text[:100_000].splitlines() if line.strip()][:SEARCHED_ROWS]
    for line in lines:
        if {"topic", "document"} <= set(map(column_name, re.split(r'[\s,;|"]+', line))):
            return True
    if any(len(_FIELD.findall(line)) == width for line in lines):
        return False
    return any(mark in line for line in lines for mark in ",;")


def _trec_table(text: str, name: str, fields: Sequence[str]) -> Table:
    import pandas as pd

    if "\0" in text:
        cause = _("The file holds NUL characters, so it is not plain text in this encoding.")
        raise InputError(Problem(cause, encoding_remedy(), name))
    limits.check_shape(name, rows=max(text.count("\n"), text.count("\r")))
    numbers, rows, faults = [], [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if len(line) > limits.MAX_CELL_LENGTH:
            raise InputError(limits.too_long(name, number))
        # Files joined end to end bring their BOMs along.
        cells = _FIELD.findall(line.removeprefix("\ufeff"))
        if not line.strip() or cells[:1] in ([], ["#"]):
            continue
        if len(cells) == len(fields):
            numbers.append(number)
            rows.append(cells)
        elif not cells[0].startswith("#"):
            faults.append((number, len(cells)))
    if faults:
        cause = _("TREC's format has %(expected)d fields on a line, and this line has %(count)d.")
        remedy = _("Write “%(fields)s”, or give a table with a row of column names.") % {
            "fields": " ".join(fields)
        }

        def describe(fault: tuple[int, int]) -> Problem:
            counts = {"expected": len(fields), "count": fault[1]}
            return Problem(cause % counts, remedy, name, fault[0])

        raise InputError(*abridged(faults, describe))
    return Table(name, pd.DataFrame(rows, numbers, list(fields), dtype=object))
