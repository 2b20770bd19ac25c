"""The tables about judges: how far all agree, and each against the rest."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from metrics.human.columns import codes, names
from metrics.human.contents import AGREEMENT, JUDGES
from metrics.human.protocol import Summary
from metrics.stats.agreement import Agreement, against_rest, cohen_kappa, fleiss_kappa
from metrics.stats.estimate import Blank, Codes, Floats, cross

# A scale from 0 to 10 is the longest whose points are taken as categories.
MOST_CATEGORIES = 11


def arrays(judged: pd.DataFrame) -> tuple[Floats, Codes, Codes]:
    """The values, items and judges, as the agreement statistics take them."""
    return (
        judged["value"].to_numpy(),
        cross(judged["item"].to_numpy()),
        codes(judged, "participant"),
    )


def kappas(values: Floats, item: Codes, judge: Codes, *, points: int) -> dict[str, Agreement]:
    """`points` is the number of different values that the scale has."""
    if points > MOST_CATEGORIES:
        blank = Agreement(np.nan, 0, Blank.CONTINUOUS_SCALE.value)
        return {"cohen_kappa": blank, "fleiss_kappa": blank}
    return {
        "cohen_kappa": cohen_kappa(values, item, judge),
        "fleiss_kappa": fleiss_kappa(values, item),
    }


def agreement_table(
    judged: pd.DataFrame, statistics: Callable[[pd.DataFrame], dict[str, Agreement]]
) -> pd.DataFrame:
    rows = [
        (criterion, name, *found)
        for criterion, answers in judged.groupby("criterion", observed=True)
        for name, found in statistics(answers).items()
    ]
    return pd.DataFrame(rows, columns=AGREEMENT.header)


def judges_table(summary: Summary) -> pd.DataFrame:
    parts = []
    for criterion, judged in summary.judged.groupby("criterion", observed=True):
        values, item, judge = arrays(judged)
        by_judge = judged.groupby(judge)
        columns = [
            criterion,
            names(judged["participant"]),
            np.bincount(judge),
            by_judge["value"].mean(),
            by_judge["seconds"].median(),
            *against_rest(values, item, judge),
        ]
        parts.append(pd.DataFrame(dict(zip(JUDGES.header, columns, strict=True))))
        # Its values are only codes, which can be equal but have no mean.
        if "is_nominal" in judged and judged["is_nominal"].all():
            parts[-1][["mean", "rest_correlation", "rest_difference"]] = np.nan
    table = pd.concat(parts) if parts else pd.DataFrame(columns=JUDGES.header)
    if summary.judge_columns is not None:
        more = summary.judge_columns.reindex(table["participant"].tolist())
        table = table.assign(**{name: column.to_numpy() for name, column in more.items()})
    return table
