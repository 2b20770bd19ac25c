"""Results as DataFrames, which a notebook shows as the report's first lines and table."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import pandas as pd


class Printed(NamedTuple):
    """A table as a paper would print it."""

    title: str
    frame: pd.DataFrame
    note: str
    # The row and column of each bold cell.
    bold: frozenset[tuple[int, int]]

    def marked(self, plain: Callable[[str], str], strong: str) -> pd.DataFrame:
        """With every text made `plain`, and the bold ones put into the pattern `strong`."""
        frame = self.frame.map(plain).rename(columns=plain)
        for place in self.bold:
            frame.iat[place] = strong.format(frame.iat[place])
        return frame


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    findings: list[str]
    notes: list[str]
    # False while answers are awaited. Nothing is tested until then.
    final: bool
    simulated: bool
    printed: list[Printed]
    # By the name of its file in an export, without ".csv".
    tables: dict[str, pd.DataFrame]

    @classmethod
    def of(cls, reply: dict[str, Any]) -> "Results":
        printed = [
            Printed(
                each["title"],
                pd.DataFrame(each["rows"], columns=each["columns"]),
                each["note"],
                frozenset(map(tuple, each["bold"])),
            )
            for each in reply["printed"]
        ]
        tables = {name: as_frame(each) for name, each in reply["tables"].items()}
        plain = (reply[name] for name in ("findings", "notes", "final", "simulated"))
        return cls(*plain, printed, tables)  # type: ignore[call-arg]

    @property
    def results(self) -> pd.DataFrame:
        return self._table("results")

    @property
    def comparisons(self) -> pd.DataFrame:
        return self._table("comparisons")

    @property
    def agreement(self) -> pd.DataFrame:
        return self._table("agreement")

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise AttributeError(f"There is no table “{name}”. `tables` has {list(self.tables)}.")
        return self.tables[name]

    def __repr__(self) -> str:
        tables = (
            f"{each.title}\n{each.marked(str, '**{}**').to_string(index=False)}\n{each.note}"
            for each in self.printed
        )
        return "\n\n".join([*self._opening, *tables, *self.notes])

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(each)}</p>" for each in self._opening]
        for table in self.printed:
            cells = table.marked(escape, "<b>{}</b>").to_html(index=False, border=0, escape=False)
            parts += [f"<p><b>{escape(table.title)}</b></p>", cells]
            parts.append(f"<p><small>{escape(table.note)}</small></p>")
        parts += [f"<p><small>{escape(each)}</small></p>" for each in self.notes]
        # A system's name may hold dollar signs, which a notebook would take for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    @property
    def _opening(self) -> list[str]:
        return ["SIMULATED ANSWERS"] * self.simulated + self.findings


class Links(pd.DataFrame):
    """A DataFrame that shows every link whole, where pandas would cut rows and cells short."""

    def __repr__(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return pd.DataFrame(self).to_string()

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return self.to_html(render_links=True, border=0)


def as_frame(table: dict[str, Any]) -> pd.DataFrame:
    """A column that is blank throughout holds NaN, as it does when it is read from a file."""
    frame = pd.DataFrame(table["items"], columns=table["columns"])
    return frame.astype({name: float for name in frame if len(frame) and frame[name].isna().all()})
