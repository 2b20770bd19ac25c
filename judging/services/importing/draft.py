"""A campaign as it is stored and as it will be, in plain values.

All reading, checking and building happens here, so that the database is held only to write.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from judging.models import Campaign
from judging.services.importing.declarations import Key, TableKind, Values
from judging.services.importing.replacements import Replacement
from judging.services.importing.report import Counts, Progress
from metrics.errors import InputError, Problem
from metrics.text import Passage, get_language
from metrics.text.conversations import spans_by_turn

_BYTES_OF_A_ROW = 1000


def stored_rows(campaign: Campaign, kind: TableKind) -> Iterator[tuple[int, Key, Values]]:
    """Each row's id, key and values, in the model's order."""
    if campaign.pk is None:
        return
    keys = [f"{each.field}__key" if each.refers_to else each.field for each in kind.key]
    rows = kind.model._default_manager.filter(**{kind.campaign_path: campaign})
    for pk, *cells in rows.values_list("pk", *keys, *kind.value_fields).iterator():
        key = tuple([cell or "" for cell in cells[: len(keys)]])
        yield pk, key, dict(zip(kind.value_fields, cells[len(keys) :], strict=True))


class Draft:
    def __init__(
        self,
        campaign: Campaign,
        kinds: Iterable[TableKind],
        *,
        update: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.before = campaign
        self.campaign = copy(campaign)
        self.kinds = {kind.name: kind for kind in kinds}
        self.update = update
        self.progress = progress
        self.ids: dict[str, dict[Key, int]] = {name: {} for name in self.kinds}
        self.stored: dict[str, dict[Key, Values]] = {name: {} for name in self.kinds}
        for name, kind in self.kinds.items():
            for pk, key, values in stored_rows(campaign, kind):
                self.ids[name][key] = pk
                self.stored[name][key] = values
        # These share their values with `stored`, so `put` replaces them and never edits them.
        self.rows = {name: dict(rows) for name, rows in self.stored.items()}
        # The keys that the files hold, for each table.
        self.given: dict[str, set[Key]] = defaultdict(set)
        # Tables with keys that could not be read. Finding a key missing there proves nothing.
        self.incomplete: set[str] = set()
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        # Of settings and studies. Those of the tables can be read from `rows` and `stored`.
        self.replacements: list[Replacement] = []
        self.counts: dict[str, Counts] = defaultdict(Counts)
        self._passages: dict[str, Passage] = {}

    def put(self, table: str, key: Key, **values: Any) -> None:
        self.rows[table][key] = self.rows[table].get(key, {}) | values

    def add_system(self, key: str) -> None:
        self.rows["systems"].setdefault(
            (key,), {"is_reference": False, "baselines": [], "origin": {}}
        )

    def baselines(self) -> dict[str, list[dict[str, Any]]]:
        systems = self.rows["systems"].items()
        return {key: values["baselines"] for (key,), values in systems if values["baselines"]}

    def rough_bytes(self) -> int:
        """The memory that it takes up, at two bytes a character."""
        tables = (*self.rows.values(), *self.stored.values())
        rows = (values for table in tables for values in table.values())
        return sum(_BYTES_OF_A_ROW + 2 * len(values.get("text") or "") for values in rows)

    def setting_changed(self, *names: str) -> bool:
        return any(getattr(self.campaign, name) != getattr(self.before, name) for name in names)

    def row_changed(self, table: str, key: Key, *fields: str) -> bool:
        """Whether the row is new, or differs from the stored one in any of these fields."""
        old, new = self.stored[table].get(key), self.rows[table][key]
        return old is None or any(old[field] != new[field] for field in fields)

    def replaced_cells(self) -> Iterator[Replacement]:
        """To be asked before the baselines are rebuilt, whose outputs only follow from the rest."""
        for name, kind in self.kinds.items():
            columns = {each.field: each.name for each in kind.values if each.field != "origin"}
            if name == "outputs":
                columns["earlier"] = "earlier"
            elif name == "systems":
                columns = {"is_reference": "reference", "baselines": "baselines"}
            for key, old in self.stored[name].items():
                if (new := self.rows[name].get(key, old)) is old:
                    continue
                cells = [(column, old[field], new[field]) for field, column in columns.items()]
                cells += [
                    (f, was, new["fields"].get(f, "")) for f, was in old.get("fields", {}).items()
                ]
                shown = " / ".join(filter(None, key))
                yield from (Replacement(name, shown, *cell) for cell in cells if cell[1] != cell[2])

    def can_split(self, document: str) -> bool:
        text = self.rows["documents"].get((document,), {}).get("text")
        # A text that could not be read is empty too.
        is_sound = bool(text) or (text is not None and not self.problems)
        return is_sound and bool(self.campaign.source_language)

    def passage(self, document: str) -> Passage:
        """A document with its sentences. Stored ones stand until the text or the rules change."""
        if document not in self._passages:
            key = (document,)
            values = self.rows["documents"][key]
            resplit = self.setting_changed("source_language", "sentences")
            if resplit or self.row_changed("documents", key, "text"):
                spans = self.split(values["text"], self.campaign.source_language)
            else:
                spans = values["sentence_spans"]
            self._passages[document] = Passage(values["text"], spans, values["title"])
        return self._passages[document]

    def split(self, text: str, language: str) -> list[tuple[int, int]]:
        by_lines = self.campaign.sentences == Campaign.Splitting.LINES
        return spans_by_turn(
            text, partial(get_language(language).sentence_spans, by_lines=by_lines)
        )

    @staticmethod
    def update_remedy() -> str:
        return _("To replace what is stored, ask to update (--update).")

    @contextmanager
    def collecting(self, file: str = "", within: str = "") -> Iterator[None]:
        """Notes the block's problems and carries on. `within` names a part of campaign.toml."""
        try:
            yield
        except InputError as error:
            place = ", ".join(filter(None, (file, within)))
            self.problems += [replace(each, file=each.file or place) for each in error.problems]

    def raise_problems(self) -> None:
        if self.problems:
            raise InputError(*dict.fromkeys(self.problems))
