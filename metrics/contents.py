"""How an exported file is declared. The manual is made from these, and tests hold exports to them.

Each text is Markdown for a page in docs/reference, and goes on from the names that it explains.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

# In place of the meaning of a column that is a key, or that the manual has explained already.
AS_USUAL = ""


@dataclass(frozen=True)
class Contents:
    """What some files hold. One with no `about` adds columns to files that are declared elsewhere.

    Several names are parted by spaces. A name that ends in `?` is there only where it applies, and
    a `*` in one stands for any text.
    """

    files: str
    about: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    # A file whose columns these files have too.
    like: str = ""

    @property
    def header(self) -> list[str]:
        """The columns that are always there, in their order."""
        return [name for names in self.columns for name in names.split() if name[-1] != "?"]


class Measures(Contents):
    """A protocol's measures, each of which has several columns in results.csv."""

    def __init__(self, definitions: Mapping[str, str]) -> None:
        super().__init__("results.csv", columns=definitions)


COMMON = Contents(
    "",
    columns={
        "topic? document? parent? condition? system?": "are your keys.",
        "participant?": "is the judge's pseudonym.",
        "criterion?": "is what was asked.",
        "simulated?": "is 1 in a dry run.",
        "exploratory?": "is 1 if a wave was added after a verdict was seen.",
    },
)
