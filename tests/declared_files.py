"""Holds an export to the declarations from which the manual describes it."""

import csv
import json
from fnmatch import fnmatchcase

from judging.protocols import all_protocols
from judging.services.results import contents as answers
from metrics.contents import COMMON, Contents, Measures
from metrics.correlation.contents import SCORES
from metrics.human import contents as analysis
from metrics.human.protocols import find_protocol
from metrics.report.contents import OVERVIEW, REPORT

OF_EVERY_STUDY = (
    *(*answers.RECORDS, *answers.TEXTS, *answers.MODELS),
    *(*analysis.RESULTS, *analysis.BREAKDOWNS, *analysis.MODELS, *SCORES, *REPORT),
)


def assert_as_declared(folder, fields=()):
    """`folder` holds a study's export or an overview. `fields` are those of its documents."""
    declared = OVERVIEW
    if (folder / "study.json").exists():
        protocol = json.loads((folder / "study.json").read_bytes())["protocol"]
        declared = of_protocol(protocol, fields)
    found = list(differences(folder, declared))
    assert not found, "\n".join(found)


def of_protocol(key, fields=()):
    own = find_protocol(all_protocols()[key].analysis).contents
    compares_systems = any(isinstance(each, Measures) for each in own)
    common = [each for each in OF_EVERY_STUDY if compares_systems or each is not analysis.SCORES]
    return [*common, *own, Contents("plan.csv", columns=dict.fromkeys(fields, "is a field."))]


def differences(folder, declared):
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("[!.]*.*")}
    files = [name for each in declared for name in each.files.split()]
    # A protocol's own table may be printed under its name.
    files += [f"tables/{name[:-4].replace('_', '-')}.tex?" for name in paths if name[-4:] == ".csv"]
    yield from _compared("file", paths, files)
    for name, path in paths.items():
        if header := _header(path):
            columns = [*_names(COMMON), *_columns(name, header, declared)]
            yield from _compared(f"column of {name}", header, columns)


def _compared(kind, found, declared):
    for name in found:
        if not any(fnmatchcase(name, each.rstrip("?")) for each in declared):
            yield f"undeclared {kind}: {name}"
    for each in declared:
        if each[-1] != "?" and not any(fnmatchcase(name, each) for name in found):
            yield f"missing {kind}: {each}"


def _header(path):
    if path.suffix not in (".csv", ".jsonl", ".json"):
        return []
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".csv":
            return next(csv.reader(file))
        return list(json.loads(file.read() if path.suffix == ".json" else file.readline() or "{}"))


def _names(contents):
    return [name for names in contents.columns for name in names.split()]


def _columns(file, header, declared):
    """Those declared for a file, with each MEASURE and NAME that its header has filled in."""
    measures = [name for each in declared if isinstance(each, Measures) for name in _names(each)]
    scores = [name for name in header if f"{name}_low" in header and "_adjusted" not in name]
    columns = list(_declared_for(file.replace("answers.jsonl", "answers.csv"), declared))
    if file == "item_scores.csv" or "MEASURE_low" in columns:
        columns += [name if file == "results.csv" else f"{name}?" for name in measures]
    for name in columns:
        if prefix := next((each for each in ("MEASURE", "NAME") if name.startswith(each)), ""):
            yield from (name.replace(prefix, score) for score in scores)
            yield from scores if prefix == "NAME" else ()
        else:
            yield name


def _declared_for(file, declared):
    for each in declared:
        if file in each.files.replace("?", "").split() and not isinstance(each, Measures):
            yield from _names(each)
            yield from _declared_for(each.like, declared)
