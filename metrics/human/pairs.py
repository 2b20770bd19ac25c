"""The measures that only rankings of two have, and why a system may lack a Bradley–Terry score."""

from collections.abc import Iterator, Sequence

import numpy as np

from metrics.contents import Contents, Measures
from metrics.human import wording
from metrics.human.analysis import Measure
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.bradley_terry import BradleyTerry

WIN_RATE = Measure("win_rate", gettext_noop("Win rate"), True, minimum=0, maximum=1)
BRADLEY_TERRY = Measure(
    "bradley_terry", gettext_noop("Bradley–Terry score"), True, gettext_noop("log-odds")
)


def without_scores(model: BradleyTerry, names: Sequence[str]) -> Iterator[str]:
    """Sentences on the systems that have no Bradley–Terry score."""
    systems = np.array(names, dtype=object)
    unbounded = model.linked & ~model.scored
    unbeaten, winless = (unbounded & (model.wins.sum(axis=axis) == 0) for axis in (0, 1))
    for sentence, chosen in (
        (_("%(names)s won every comparison, so no finite Bradley–Terry score fits."), unbeaten),
        (_("%(names)s lost every comparison, so no finite Bradley–Terry score fits."), winless),
        (
            _("For %(names)s, every link to the other systems runs one way: only wins or losses."),
            unbounded & ~unbeaten & ~winless,
        ),
        (
            _("No chain of comparisons links %(names)s to the others, so they share no scale."),
            ~model.linked,
        ),
    ):
        if chosen.any():
            yield sentence % {"names": wording.names(systems[chosen])}
    if model.scored.any() and not model.scored.all():
        yield _("The other systems' scores rest on their comparisons with each other.")


# What pairs add to the files of a ranking.
PAIRS = (
    Measures(
        {
            "win_rate?": (
                "counts a tie as half a win. `win_rate_adjusted` allows for the opponents that "
                "a system met, and orders the table."
            ),
            "bradley_terry?": (
                "is a [strength in log-odds](../explanation/statistics.md#bradley-terry). A "
                "difference of 0.41 means winning 60% of the time. Multiply by 173.7 for Elo "
                "points."
            ),
            "preference?": "is the mean degree, in a study with `degrees`.",
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "preference?": "is the degree, above 0 for the winner and below for the loser.",
            "both_bad?": "is 1 in a tie of two bad outputs.",
            "reason?": "is the judge's own, and names outputs by the letters in `slot`.",
        },
    ),
    Contents(
        "preference_counts.csv?",
        "counts each system's degrees.",
        {"value n": "say which and how often."},
    ),
    Contents(
        "both_bad.csv?",
        "has a row for each system.",
        {"n": "counts its comparisons.", "both_bad share": "say how many were such ties."},
    ),
)
