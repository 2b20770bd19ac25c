"""Tables for a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text


def in_bold(text: str, *, is_terminal: bool) -> Text:
    """A file or a pipe has no bold type, and gets Markdown's."""
    return Text.assemble((text, "bold")) if is_terminal else Text(f"**{text}**")


def aligned(
    header: Sequence[str], rows: Iterable[Sequence[str | Text]], *, numbers: bool = False
) -> str:
    """In columns, however wide their characters. With `numbers`, all but the first sit right."""
    table = Table(box=None, pad_edge=False, header_style="")
    for place, heading in enumerate(header):
        table.add_column(Text(heading), justify="right" if numbers and place else "left")
    for row in rows:
        table.add_row(*(Text.assemble(each) for each in row))
    console = Console(width=10_000, color_system="standard", force_jupyter=False)
    with console.capture() as printed:
        console.print(table)
    return "".join(line.rstrip() + "\n" for line in printed.get().splitlines())
