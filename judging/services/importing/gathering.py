"""Taking every file's rows into the draft, a table at a time, so that no fault hides another."""

from collections import defaultdict

from django.utils.translation import gettext as _

from judging.services.importing import aligned
from judging.services.importing.declarations import TableKind
from judging.services.importing.draft import Draft
from judging.services.importing.layout import Found, Layout
from judging.services.importing.merging import merge
from judging.services.importing.reading import long_tables, parse_rows, read_file
from judging.services.importing.report import tracked
from judging.services.importing.tables import DOCUMENTS, LIMITS, OUTPUTS, TABLES
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.shortening import first_few


def gather_tables(found: Found, layout: Layout, draft: Draft) -> list[str]:
    """Returns the systems that came as line-aligned references."""
    draft.problems += found.problems
    draft.warnings += found.warnings
    if found.problems:
        draft.incomplete |= set(draft.kinds)
    # The documents' file may bring outputs along, which wait here for their turn.
    waiting: dict[str, list[Table]] = defaultdict(list)
    for kind in tracked(TABLES.values(), _("Reading the tables"), draft.progress):
        count = len(draft.problems)
        _read(kind, found, layout, draft, waiting)
        if len(draft.problems) > count:
            draft.incomplete.add(kind.name)
            if kind is OUTPUTS or (kind is DOCUMENTS and (found.source or layout.wide)):
                draft.incomplete.add("systems")
        tables = waiting.pop(kind.name, [])
        rows = [row for table in tables for row in parse_rows(table, kind, draft)]
        if kind is LIMITS and len(draft.problems) > count:
            draft.incomplete.add(kind.name)
        merge(kind, rows, draft)
        if kind is DOCUMENTS and not draft.rows[kind.name]:
            if len(draft.problems) == count and not found.problems:
                draft.problems.append(_no_documents(found))
            draft.incomplete.add(kind.name)
    if "systems" in draft.incomplete:
        return []
    names = aligned.system_names(found)
    return [names[path] for path in found.references]


def _read(
    kind: TableKind, found: Found, layout: Layout, draft: Draft, waiting: dict[str, list[Table]]
) -> None:
    if kind.name in found.disputed:
        return
    for file in found.holding(kind.name):
        with draft.collecting():
            table = read_file(file, kind, layout)
            for name, each in long_tables(table, kind, layout):
                waiting[name].append(each)
            draft.warnings += table.warnings
    with draft.collecting():
        if kind is DOCUMENTS and found.source:
            table, outputs = aligned.read_with_source(found, found.source, layout.encoding)
            waiting[DOCUMENTS.name].append(table)
            waiting[OUTPUTS.name] += outputs
            draft.warnings += table.warnings
        elif kind is OUTPUTS and (found.systems or found.references) and not found.source:
            if DOCUMENTS.name in draft.incomplete:
                draft.incomplete.add("systems")
                return
            keys = [key for (key,) in draft.rows[DOCUMENTS.name]]
            waiting[OUTPUTS.name] += aligned.read_without_source(found, keys, layout.encoding)


def _no_documents(found: Found) -> Problem:
    labels = [each.label for each in found.holding("documents")]
    if found.source or labels:
        name = found.name_of(found.source) if found.source else labels[0]
        return Problem(_("There are no documents here."), _("Add at least one."), name)
    remedy = _(
        "Add a file or sheet called documents (.csv, .tsv, .xlsx or .jsonl) with the columns "
        "document and text, or name a line-aligned source with --source."
    )
    if others := first_few(each.label for each in found.holding("")):
        remedy += " " + _("These have none of the tables’ names: %(names)s.") % {"names": others}
    return Problem(_("The documents table is missing."), remedy)
