"""What an import would put in the place of what is stored, for the organizer to see first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from judging.services.importing.draft import Draft


class Replacement(NamedTuple):
    # One of the tables, "settings" or "studies".
    table: str
    key: str
    column: str
    before: Any
    after: Any


def replaced_cells(draft: "Draft") -> Iterator[Replacement]:
    """To be asked before the baselines are rebuilt, whose outputs only follow from the rest."""
    for name, kind in draft.kinds.items():
        columns = {each.field: each.name for each in kind.values if each.field != "origin"}
        if name == "systems":
            columns = {"is_reference": "reference", "baselines": "baselines"}
        for key, old in draft.stored[name].items():
            if (new := draft.rows[name].get(key, old)) is old:
                continue
            cells = [(column, old[field], new[field]) for field, column in columns.items()]
            cells += [
                (f, was, new["fields"].get(f, "")) for f, was in old.get("fields", {}).items()
            ]
            shown = " / ".join(filter(None, key))
            yield from (Replacement(name, shown, *cell) for cell in cells if cell[1] != cell[2])
