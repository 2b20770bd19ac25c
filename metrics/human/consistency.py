"""Checking that rows about one thing say the same of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metrics.errors import Problem
from metrics.formats.tables import Table, abridged
from metrics.human.columns import codes
from metrics.i18n import gettext as _


def contradictions(
    table: Table, answers: pd.DataFrame, keys: Sequence[str], column: str, remedy: str
) -> list[Problem]:
    """The rows whose number in `column` differs from that of the first row with the same keys."""
    thing = codes(answers, *keys)
    first = np.unique(thing, return_index=True)[1][thing]
    values, rows = answers[column].to_numpy(float), answers.index
    same = (values == values[first]) | (np.isnan(values) & np.isnan(values[first]))

    def describe(place: int) -> Problem:
        cause = _("This value differs from the one in row %(row)d.") % {"row": rows[first[place]]}
        return table.problem(cause, remedy, rows[place], column)

    return abridged(np.flatnonzero(~same).tolist(), describe)
