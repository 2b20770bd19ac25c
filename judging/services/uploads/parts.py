"""An upload's files and sheets, each with the table and the columns that it is read as."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from judging.models import Campaign
from judging.services.importing import TABLES, Layout, TablePreview, preview_import
from judging.services.importing.fields import MARK
from judging.services.importing.layout import TABLE_LIKE, Found, TableFile
from judging.services.uploads import guessing
from judging.services.uploads.guessing import FIELD_COLUMN, LINE_ROLES, SYSTEM_COLUMN
from judging.services.uploads.lifecycle import plain_name
from judging.services.uploads.staging import MAX_PARTS, Stage, Staged, too_many_parts
from metrics.errors import InputError
from metrics.formats.archives import is_litter
from metrics.formats.tables import clean_key, column_name, sheet_names


@dataclass
class Part:
    label: str
    file: Staged
    sheet: str | None
    # One of TABLES or LINE_ROLES, or "" to leave it out.
    role: str
    is_chosen: bool = False
    is_wide: bool = False
    preview: TablePreview | None = None
    # For each of the preview's headings: a column, SYSTEM_COLUMN or "".
    columns: list[str] = field(default_factory=list)
    # The headings that are left out without the uploader's having said so.
    unused: list[str] = field(default_factory=list)
    # For outputs with no column that says whose they are: the system, or "" until it is named.
    system: str | None = None

    @property
    def is_workbook(self) -> bool:
        return self.file.path.suffix in (".xlsx", ".xlsm")

    @property
    def is_table_like(self) -> bool:
        return self.file.path.suffix in TABLE_LIKE

    @property
    def headings(self) -> list[str]:
        return self.preview.headings if self.preview else []

    @property
    def missing(self) -> list[str]:
        if self.role not in TABLES or not self.headings:
            return []
        required = TABLES[self.role].required
        if self.role == "outputs" and "sentences" not in self.columns:
            is_wide = SYSTEM_COLUMN in self.columns and {"system", "text"}.isdisjoint(self.columns)
            required = ["document"] if is_wide else [*required, "text"]
        given = self.columns + ["system"] * (self.system is not None)
        return [name for name in required if name not in given]


def heading_key(heading: str) -> str:
    """What a choice about a column is kept under."""
    return plain_name(heading[:200])


def sort_out(
    stage: Stage, choices: Mapping[str, Any], encoding: str, campaign: Campaign | None
) -> list[Part]:
    """The uploader's choices come first, then the files' names, then their headings."""
    parts = [part for file in stage.files.values() for part in _parts_of(file)]
    if len(parts) > MAX_PARTS:
        raise too_many_parts()
    for part in parts:
        if part.label in choices.get("roles", {}):
            part.role, part.is_chosen = choices["roles"][part.label], True
    named = {part.role for part in parts}
    tables = [part for part in parts if part.is_table_like]
    for part in tables:
        part.preview = _preview(part, encoding)
        if not part.role and not part.is_chosen:
            role = guessing.table_with(part.headings)
            if role in ("", "documents") and campaign and _are_summaries(part, campaign):
                role = "outputs"
            # Beside a file that has the table's name, this is more likely an old copy.
            if role and role not in named and (role != "documents" or "source" not in named):
                part.role = role
                part.preview = _preview(part, encoding)
    spare = [part for part in tables if not part.role and not part.is_chosen]
    is_sourceless = all(part.role not in ("documents", "source") for part in parts)
    if len(spare) == 1 and (
        len(parts) == 1 or (not campaign and is_sourceless and tables == parts)
    ):
        spare[0].role = "documents"
    has_documents = any(part.role == "documents" for part in parts)
    for part in parts:
        if not part.is_table_like:
            if not part.is_chosen and part.role not in TABLES:
                part.role = _line_role(part.file, has_documents)
            part.preview = _preview(part, encoding) if part.role else None
        if part.role in TABLES:
            _match_columns(part, choices)
        part.system = _system_of(part, choices)
    return parts


def as_found(parts: list[Part], stage: Stage, encoding: str) -> tuple[Found, Layout]:
    """The parts as the importer takes them."""
    found = _found(parts)
    found.settings = stage.settings
    wide = any(part.role == "documents" and SYSTEM_COLUMN in part.columns for part in parts)
    renames = {
        part.label: {
            heading: _renamed(heading, column, place, wide=wide)
            for place, (heading, column) in enumerate(zip(part.headings, part.columns, strict=True))
        }
        for part in parts
        if part.role in TABLES
    }
    system_of = {part.label: part.system for part in parts if part.system}
    return found, Layout(encoding=encoding, renames=renames, wide=wide, system_of=system_of)


def _renamed(heading: str, column: str, place: int, *, wide: bool) -> str:
    if column == SYSTEM_COLUMN:
        # A system is named by its heading, so its column's name need only be unlike the rest.
        return f"system {place}"
    if column == FIELD_COLUMN:
        is_taken = column_name(heading) in guessing.column_choices("documents", wide=False)
        return MARK * (wide or is_taken) + heading
    return column


def _are_summaries(part: Part, campaign: Campaign) -> bool:
    """Whether its first rows give stored documents other texts, as a late system's file does."""
    columns = guessing.matched_columns("outputs", part.headings)
    described = {"title", "parent"} & {*guessing.matched_columns("documents", part.headings)}
    if not part.preview or described or "document" not in columns:
        return False
    rows = {plain_name(clean_key(row[columns.index("document")])): row for row in part.preview.rows}
    stored = dict(campaign.documents.filter(key__in=rows).values_list("key", "text"))
    if "text" not in columns:
        return bool(stored) and "sentences" in columns
    alike = [_is_preview_of(text, rows[key][columns.index("text")]) for key, text in stored.items()]
    return 2 * sum(alike) < len(alike)


def _is_preview_of(text: str, shown: str) -> bool:
    return text == shown or (shown.endswith("…") and text.startswith(shown[:-1]))


def _system_of(part: Part, choices: Mapping[str, Any]) -> str | None:
    if part.role in ("system", "reference"):
        return choices.get("systems", {}).get(part.label) or None
    has_texts = not {"text", "sentences"}.isdisjoint(part.columns)
    if part.role != "outputs" or "system" in part.columns or not has_texts:
        return None
    name = part.sheet or PurePosixPath(part.file.name).stem
    usual = "" if guessing.table_named(name) else plain_name(name)
    return str(choices.get("systems", {}).get(part.label, usual))


def _parts_of(file: Staged) -> Iterator[Part]:
    name = PurePosixPath(file.name)
    whole = Part(file.name, file, None, "")
    if name.parent.name and not whole.is_workbook:
        whole.role = guessing.role_named(file.name)
    elif whole.is_table_like:
        whole.role = guessing.table_named(name.stem)
    elif name.suffix.lower() == ".txt" and column_name(name.stem) in TABLES:
        # Excel gives its tab-separated files this ending.
        whole.role = column_name(name.stem)
    titles = []
    if whole.is_workbook:
        # The preview says what is wrong with a workbook that cannot be opened.
        with suppress(InputError):
            titles = sheet_names(file.path)
    if len(titles) > 1:
        for title in titles:
            yield Part(
                f"{file.name} [{plain_name(title)}]", file, title, guessing.table_named(title)
            )
    else:
        yield replace(whole, role=whole.role or guessing.table_named("".join(titles)))


def _line_role(file: Staged, has_documents: bool) -> str:
    name = PurePosixPath(file.name)
    if is_litter(name.name) or column_name(name.stem) in ("readme", "license"):
        return ""
    role = guessing.role_named(file.name)
    if has_documents:
        return "" if file.is_zipped or role in ("source", "parents") else role
    return role or "system" * (not file.is_zipped)


def _preview(part: Part, encoding: str) -> TablePreview:
    found = _found([part])
    if not part.role:
        found.tables.append(TableFile(part.label, part.file.path, part.sheet, ""))
    return preview_import(found, Layout(encoding=encoding))[0]


def _found(parts: list[Part]) -> Found:
    # By name, as in a folder: a plan's seed draws on the order of the systems.
    by_name = sorted(parts, key=lambda part: part.file.name)
    lines = {role: [each.file.path for each in by_name if each.role == role] for role in LINE_ROLES}
    return Found(
        tables=[
            TableFile(part.label, part.file.path, part.sheet, part.role)
            for part in parts
            if part.role in TABLES
        ],
        source=next(iter(lines["source"]), None),
        references=lines["reference"],
        systems=lines["system"],
        parents=next(iter(lines["parents"]), None),
        names={part.file.path: part.file.name for part in parts},
        system_of={part.file.path: part.system for part in parts if part.system},
    )


def _match_columns(part: Part, choices: Mapping[str, Any]) -> None:
    part.is_wide = part.role == "documents" and choices.get("wide", {}).get(part.label, False)
    guesses = guessing.matched_columns(part.role, part.headings, wide=part.is_wide)
    own = choices.get("columns", {}).get(part.label, {})
    chosen = [own.get(heading_key(heading)) for heading in part.headings]
    many = (SYSTEM_COLUMN, FIELD_COLUMN)
    part.columns = [
        # A guess gives way to a column that the uploader has matched.
        choice if choice is not None else guess * (guess in many or guess not in chosen)
        for guess, choice in zip(guesses, chosen, strict=True)
    ]
    part.unused = [
        heading
        for heading, column, choice in zip(part.headings, part.columns, chosen, strict=True)
        if not column and choice is None
    ]
